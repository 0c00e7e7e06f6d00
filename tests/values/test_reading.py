"""Each type as documents, mails and spoken commands write it."""

import subprocess
import sys
from datetime import date, datetime, timedelta, timezone

import pytest

from fstag.core.errors import InputError, InputTypeError
from fstag.values import TYPES, Reading, make_context, read, read_value

NOW = datetime(2026, 3, 2, 10)  # a Monday


def between(first, last):
    return {"from": first, "to": last}


def money(amount, currency=None):
    return {"amount": amount, "currency": currency}


def quantity(amount, unit=None):
    return {"amount": amount, "unit": unit}


# For each type, a value and texts for it, with "|" between them.
CASES = {
    "date": [
        ("2026-03-14", "2026-03-14|14.03.2026|3/14/26|14MAR26|14-Mar-26|Mar 14 '26|March 14th, 2026|Sat, 14 Mar 2026"),
        (
            "2026-03-14",
            "the 14th|March fourteenth|den 14. März 2026|14. Maerz|catorce de marzo|14 mars 2026|2026年3月14日",
        ),
        ("2026-03-14", "14. Ma\u0308rz 2026|March\xa014,\n2026|\u200e3/14/2026|2026-03-14T10:00:00Z"),
        ("2026-03-06", "Friday|this Friday|Fri 3/6|in 4 days|in four business days|am Freitag|el viernes"),
        ("2026-03-04", "the day after tomorrow|übermorgen|pasado mañana|two days from today"),
        ("2026-02-27", "last Friday|three days ago|vor drei Tagen|hace 3 días|1 working day ago"),
        ("2026-03-31", "end of the month|Ende März|fin de mes|last Tuesday of March"),
        ("2026-04-06", "first Monday of April|Easter Monday|the 6th of next month"),
        ("2028-02-29", "Feb 29"),
        ("1986-01-25", "twenty five January nineteen eighty six|25.01.86"),
        (between("2026-03-03", "2026-03-05"), "March 3-5, 2026|3-5 March|vom 3. bis 5. März|del 3 al 5 de marzo"),
        (between("2026-12-28", "2027-01-03"), "Dec 28 - Jan 3, 2027|between December 28 and January 3"),
        (between("2026-03-09", "2026-03-15"), "next week|nächste Woche|la semana que viene|KW 11"),
        (between("2026-04-01", "2026-06-30"), "Q2 2026|next quarter|April through June"),
        (None, "7|2026|at 7|30 February 2026|13/13/2026|1.2.3|mid March|March 14 or so|in two hours"),
    ],
    "time": [
        ("19:30:00", "19:30|7:30 p.m.|7.30pm|730pm|1930 hrs|half past seven in the evening|evening 7:30|7:30 tonight"),
        ("19:30:00", "19.30 Uhr|19 Uhr 30|halb acht abends|las siete y media de la tarde|19h30"),
        ("12:45:00", "quarter to one pm|viertel vor eins mittags|la una menos cuarto de la tarde"),
        ("11:45:00", "quarter to 12 pm|a quarter to noon|quarter to 12 in the morning"),
        ("00:00:00", "midnight|12 am|24:00|12 at night"),
        ("12:00:00", "noon|12 pm|las doce de la mañana"),
        ("15:00:00-05:00", "3pm EST|15:00 UTC-5"),
        (between("09:00:00", "17:00:00"), "nine to five|9am-5pm|09:00-17:00|von 9 bis 17 Uhr"),
        (between("11:00:00", "13:00:00"), "11-1pm"),
        (between("08:00:00", "22:00:00"), "8:00-22:00|8am to 10pm"),
        (None, "25:00|7:60|morning|3 hours|14:00 am"),
    ],
    "datetime": [
        ("2026-03-03T19:00:00", "tomorrow at 7pm|7 tomorrow evening|morgen Abend um 7|mañana a las 7 de la tarde"),
        ("2026-03-14T09:00:00-05:00", "2026-03-14T09:00-05:00|Sat, 14 Mar 2026 09:00:00 -0500 (EST)"),
        ("2026-03-14T10:30:00", "14 March 10:30|14 March 2026 - 10:30|14.03.2026, 10:30 Uhr|Sat Mar 14 10:30:00 2026"),
        ("2026-03-02T12:00:00", "in two hours|at noon"),
        ("2026-03-03T01:00:00", "tonight at 1|Monday night at 1 am"),
        ("2026-07-01T15:00:00-04:00", "July 1 at 3pm ET"),
        ("2026-03-06T20:00:00", "Freitagabend um 8|Friday by 8pm"),
        ("2026-03-14", "March 14 2026|14 March 26"),
        (between("2026-03-06T14:00:00", "2026-03-06T16:00:00"), "Friday 2-4pm|from 2 to 4 pm on Friday"),
        (between("2026-03-06T22:00:00", "2026-03-07T02:00:00"), "March 6, 10pm-2am"),
    ],
    "duration": [
        (5400, "90 minutes|1h30|1h 30m|PT1H30M|an hour and a half"),
        (5400, "1,5 Std.|anderthalb Stunden|eineinhalb Stunden|hora y media"),
        (900, "a quarter of an hour|eine Viertelstunde|un cuarto de hora|00:15:00"),
        (2700, "eine dreiviertel Stunde|three quarters of an hour"),
        (30 * 86400, "net 30|thirty (30) days|a month|30 Tage netto"),
        (between(3600, 7200), "1-2 hours|one or two hours|one hour to two hours"),
        (None, "5|a few days|1 hour 2 days"),
    ],
    "number": [
        (1234.5, "1,234.5|1.234,5|1'234.50|1 234,5"),
        (123456, "1,23,456|one hundred and twenty-three thousand, four hundred fifty-six"),
        (123456, "hundertdreiundzwanzigtausendvierhundertsechsundfünfzig"),
        (123456, "ciento veintitrés mil cuatrocientos cincuenta y seis"),
        (1_500_000, "1.5M|a million and a half|anderthalb Millionen|un millón y medio|1,5 Mio."),
        (10**9, "a billion|eine Milliarde|mil millones"),
        (10**12, "eine Billion|un billón"),
        (1.5, "1 1/2|1½|one and a half|one point five|eins komma fünf"),
        (12, "a dozen|12x|12 pcs|twelfth|١٢"),
        (2_500_000, "two point five million|2 million 500 thousand|2.5m|2.5 x 10^6|zweieinhalb Millionen"),
        (0.375, "three eighths|dreiachtel|tres octavos|doce treintaidosavos|point three seven five"),
        (2_600_000, "two million and three fifths"),
        (26, "ciento treinta quintos|one hundred thirty fifths"),
        (200.54, "two hundred and fifty-four hundredths"),
        (-5, "-5|−5|minus five"),
        (between(5_000_000, 10_000_000), "5 to 10 million|between five and ten million"),
        (between(200, 300), "between two hundred and three hundred|200-300"),
        (None, "one two three|12,34,5|millions|once|2 3|2026-03-14|$5|1/0|1e999|9999.5^99|"),
    ],
    "percent": [
        (12.5, "12.5%|12,5 %|twelve and a half percent|12,5 Prozent|doce coma cinco por ciento|12.5"),
        (between(5, 10), "5-10%|5% to 10%"),
    ],
    "money": [
        (money(48_200_000), "$48.2 million|$48.2m|48.2 million dollars"),
        (money(-20), "-$20|$-20|minus twenty dollars"),
        (money(20, "USD"), "$20 USD|US$ 20|USD20|twenty US dollars"),
        (money(20.5, "EUR"), "€20.50|20,50 €|20 Euro 50|twenty euros and fifty cents|veinte euros con cincuenta"),
        (money(20, "EUR"), "20,- €"),
        (money(0.5, "GBP"), "50p|£.50"),
        (money(1234.5), "1,234.50|¥1,234.50|1.234,50 kr"),
        (between(money(5_000_000), money(10_000_000)), "$5 to $10 million|$5-10m"),
        (None, "€20 USD|20 apples|20%|two fifty"),
    ],
    "quantity": [
        (quantity(10.5, "mile"), "10 1/2 miles|ten and a half miles"),
        (quantity(2.5, "kilogram"), "2.5kg|2,5 Kilo|dos kilos y medio|2 kg 500 g"),
        (quantity(5.5, "foot"), "5'6\"|5 ft 6 in"),
        (quantity(20, "square meter"), "20 m²|20 qm|20 metros cuadrados"),
        (quantity(100, "megabit"), "100 Mb"),
        (quantity(100, "megabyte"), "100 MB"),
        (quantity(12), "12|a dozen"),
        (between(quantity(5, "box"), quantity(10, "box")), "5-10 boxes"),
        (None, "12 lamps|2 x 5 kg"),
    ],
    "phone": [
        ("+14155550132", "(415) 555-0132|415-555-0132 x12|+1 415 555 0132"),
        ("+442079460958", "+44 (0)20 7946 0958|0044 20 7946 0958"),
        (None, "020 7946 0958|2026-03-14|12345|+1 415|call +1 415 555 0132"),
    ],
}


@pytest.mark.parametrize(
    ("type", "text", "wanted"),
    [(type, text, value) for type, cases in CASES.items() for value, texts in cases for text in texts.split("|")],
)
def test_a_value(type, text, wanted):
    assert read_value(text, type, NOW) == wanted


@pytest.mark.parametrize(
    ("text", "type", "locale", "wanted"),
    [
        ("05/06/2026", "date", "en_US", "2026-05-06"),
        ("05/06/2026", "date", "en-GB", "2026-06-05"),
        ("26/03/14", "date", "ja_JP", "2026-03-14"),
        ("14. März 2026", "date", "en_GB", "2026-03-14"),
        ("1.234", "number", "de_DE.UTF-8", 1234),
        ("1.234", "number", "es_MX", 1.234),
        ("once", "number", "es", 11),
        ("1 billion", "number", "en_GB", 10**9),
        ("1 Billion", "number", "de", 10**12),
        ("7:30", "time", "de", "07:30:00"),
        ("500 kr", "money", "sv_SE", money(500, "SEK")),
        ("020 7946 0958", "phone", "en_GB", "+442079460958"),
    ],
)
def test_a_locale_leaves_no_doubt(text, type, locale, wanted):
    assert read(text, type, make_context(NOW, locale)) == Reading(wanted)


@pytest.mark.parametrize(
    ("text", "type", "value", "rival"),
    [
        ("05/06/2026", "date", "2026-05-06", "2026-06-05"),
        ("05.06.2026", "date", "2026-06-05", "2026-05-06"),
        ("next Friday", "date", "2026-03-13", "2026-03-06"),
        ("Feb 27", "date", "2027-02-27", "2026-02-27"),
        ("Friday, 14 March 2026", "date", "2026-03-14", "2026-03-13"),
        ("May to July", "date", between("2026-05-01", "2026-07-01"), between("2026-05-01", "2026-07-31")),
        ("at 7", "time", "07:00:00", "19:00:00"),
        ("half past three", "time", "15:30:00", "03:30:00"),
        ("1:30", "duration", 5400, 90),
        ("1.234", "number", 1.234, 1234),
        ("€1.234", "money", money(1234, "EUR"), money(1.234, "EUR")),
        ("($20.00)", "money", money(-20), money(20)),
        ("$1,234", "money", money(1234), None),
        ("05/05/2026", "date", "2026-05-05", None),
    ],
)
def test_a_text_that_reads_in_two_ways(text, type, value, rival):
    reading = read(text, type, make_context(NOW, document=text))
    assert (reading.value, reading.rival, reading.ambiguous) == (value, rival, rival is not None)


@pytest.mark.parametrize(
    ("text", "type", "document", "locale", "wanted"),
    [
        ("05/06/2026", "date", "sent 25/05/2026", None, Reading("2026-06-05")),
        ("05/06/2026", "date", "sent 04/25/2026", None, Reading("2026-05-06")),
        ("05/06/2026", "date", "25/05/2026 04/25/2026", None, Reading("2026-05-06", "2026-06-05")),
        ("05/06/2026", "date", "sent 25 May 2026", None, Reading("2026-06-05", "2026-05-06")),
        ("05/06/2026", "date", "sent 25/05/2026", "en_US", Reading("2026-05-06", "2026-06-05")),
        ("05.06.2026", "date", "Rechnung für Sie", None, Reading("2026-06-05")),
        ("1.234", "number", "19,50 on 14.03.2026", None, Reading(1234)),
        ("1.234", "number", "1,019.50", None, Reading(1.234)),
        ("1.234", "number", "19,50", "en_US", Reading(1.234, 1234)),
    ],
)
def test_the_rest_of_the_document_is_evidence(text, type, document, locale, wanted):
    assert read(text, type, make_context(NOW, locale, f"{document} {text}")) == wanted


@pytest.mark.parametrize(
    "now", [date(2026, 1, 31), "2026-01-31", datetime(2026, 1, 31, 23, tzinfo=timezone(timedelta(hours=-8)))]
)
def test_now_is_the_writers_own_day(now):
    assert (read_value("tomorrow", "date", now), read_value("in a month", "date", now)) == ("2026-02-01", "2026-02-28")


def test_now_is_the_present_by_default():
    before = date.today().isoformat()
    assert read_value("today", "date") in (before, date.today().isoformat())


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (("5", "integer"), InputError, "type must be one of 'date'"),
        ((5, "number"), InputTypeError, "a string as the text"),
        (("5", "date", "March"), InputError, "now must be like"),
        (("5", "date", 2026), InputTypeError, "for now"),
        (("5", "date", None, "xx_YY"), InputError, "'xx_YY' is not a known locale"),
        (("5", "date", None, "../en"), InputError, "not a known locale"),
    ],
)
def test_bad_arguments(arguments, error, message):
    with pytest.raises(error, match=message):
        read_value(*arguments)


def test_every_type_has_cases():
    assert set(CASES) == set(TYPES)


def test_importing_loads_no_locale_data():
    code = "import sys, fstag.values; sys.exit('babel' in sys.modules or 'phonenumbers' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
