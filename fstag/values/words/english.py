"""English."""

from fractions import Fraction

from fstag.values.words.common import UNKNOWN_CURRENCY
from fstag.values.words.tables import Feast, Table, number_words, numbered, with_endings

_COUNTS = (
    numbered("zero/nought/naught/nil one two three four five six seven eight nine", 0)
    | numbered("ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 10)
    | numbered("twenty thirty forty/fourty fifty sixty seventy eighty ninety", 20, step=10)
)
_RANKS = (
    numbered("first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth", 1)
    | with_endings({value: _COUNTS[value] for value in range(13, 20)}, "th")
    | numbered("twentieth thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth", 20, step=10)
)
_SCALES = {100: "hundred", 10**3: "thousand", 10**5: "lakh", 10**6: "million", 10**7: "crore"} | {
    10**9: "billion",
    10**12: "trillion",
}
_CONTAINERS = "unit pack package packet carton case crate pallet bag bottle can jar roll sheet ream set pair slice"

WORDS: Table = {
    # Small words
    "a": "a, an",
    "the": "the",
    "of": "of, day of",
    "and": "and, &",
    "or": "or",
    "from": "from",
    "to": "to, until, till, til, up to",
    "through": "through, thru",
    "starting": "starting, starting on, starting from, beginning on",
    "between": "between",
    "about": "about, around, approximately, approx, approx., roughly, circa, exactly, just, only",
    "on": "on, by, for, due, until, till",
    "at": "at, around, at about, at around",
    "by": "by",
    "in": "in",
    "for": "for",
    # Numbers
    "NUMBER_WORD": number_words(_COUNTS)
    | number_words(_RANKS, "rank")
    | number_words(with_endings({value: word for value, word in _RANKS.items() if value != 2}, "s"), "part")
    | number_words({2: "half, halves", 4: "quarter, quarters, fourths"}, "part")
    | number_words(_SCALES, multiplies=True)
    | number_words(with_endings(_SCALES, "s"), multiplies=True, plural=True)
    | number_words(with_endings(_SCALES, "th"), "rank", multiplies=True)
    | number_words(with_endings(_SCALES, "ths"), "part", multiplies=True),
    "FRACTION_WORD": {Fraction(1, 2): "half", Fraction(1, 4): "quarter"},
    "COUNT_WORD": {1: "single, a single", 2: "a couple, a couple of, couple of, a pair, a pair of", 12: "dozen"},
    "DOZEN": {12: "dozen, dozens, doz, dozs"},
    "SHORT_SCALE": {
        10**5: "lacs",
        10**6: "mn, mln, mil, mio",
        10**9: "bn, bln, bil",
        10**12: "tn, trn, tln",
    },
    "TIMES_WORD": {2: "twice", 3: "thrice"},
    "rank_ending": "st, nd, rd, th",
    "point": "point, dot",
    "oh": "oh, o, zero",
    "over": "over, out of",
    "minus": "minus, negative",
    "times": "times",
    "pieces": "piece, pieces, unit, units, ea, ea.",
    "percent": "percent, per cent, percents, pct, percentage, percentage point, percentage points",
    # Money
    "CURRENCY": {
        UNKNOWN_CURRENCY: "dollar, dollars, buck, bucks, peso, pesos, franc, francs, rupee, rupees, krona, kronor, "
        "krone, kroner, dinar, dinars, dirham, dirhams, shilling, shillings, lira, won",
        "USD": "u.s. dollar, u.s. dollars, american dollars, united states dollars",
        "GBP": "pound, pounds, quid, sterling, pound sterling, pounds sterling",
        "RUB": "ruble, rubles, rouble, roubles",
        "ZAR": "rand",
        "BRL": "reais",
        "NGN": "naira",
        "ILS": "shekel, shekels",
    },
    "CENT": {"GBP": "p, pence", UNKNOWN_CURRENCY: "c, penny, pennies"},
    "only": "only, each, net, gross",
    # Measures
    "MEASURE": {
        "meter": "metre, metres",
        "kilometer": "kilometre, kilometres",
        "centimeter": "centimetre, centimetres",
        "millimeter": "millimetre, millimetres",
        "liter": "litre, litres",
        "milliliter": "millilitre, millilitres",
        "gram": "gramme, grammes, gm, gms",
        "kilogram": "kilogramme, kilogrammes",
        "milligram": "milligramme, milligrammes",
        "microgram": "microgramme, microgrammes",
        "metric ton": "tonne, tonnes",
        "pound": "lbs",
        "yard": "yds",
        "square foot": "sqft",
        "square meter": "sqm",
        "tablespoon": "tbs, tbsps",
        "ampere": "amp, amps",
        "celsius": "celsius, centigrade, degrees centigrade, degrees c",
        "fahrenheit": "fahrenheit, degrees f",
        "piece": "piece, pieces, ea, item, items",
        "box": "box, boxes",
    }
    | {container: f"{container}, {container}s" for container in _CONTAINERS.split()},
    "square": "square, sq, sq.",
    "cubic": "cubic, cu, cu.",
    "per": "per, an, a",
    # Lengths of time
    "TIME_UNIT": {
        "second": "secs",
        "day": "calendar day, calendar days, night, nights",
        "working day": "business day, business days, working day, working days, workday, workdays",
        "week": "w, wk, wks",
        "fortnight": "fortnight, fortnights",
        "month": "mo, mos",
        "year": "y, yr, yrs",
        "decade": "decade, decades",
        "century": "century, centuries",
    },
    "whole": "all, the whole, a whole, a full, the entire, another",
    "more": "more, extra, additional, full, whole",
    "long": "long, old, net",
    "net": "net",
    "within": "within, after",
    "LATER": {1: "later, hence, from now", -1: "ago, earlier, back"},
    "AFTER": {1: "after, from", -1: "before, prior to"},
    "time_ending": "time, ' time, 's time",
    # Days
    "MONTH": {9: "sept"},
    "WEEKDAY": {1: "tues", 2: "weds", 3: "thur, thurs"},
    "DAYS_AHEAD": {
        0: "today, later today, earlier today",
        1: "tomorrow, tmrw, tmr, tomorow, tommorow, tommorrow",
        2: "day after tomorrow",
        -1: "yesterday",
        -2: "day before yesterday",
    },
    "DAY_AND_PART": {
        (0, "morning"): "this morning",
        (0, "afternoon"): "this afternoon",
        (0, "evening"): "this evening",
        (0, "night"): "tonight, tonite",
        (-1, "night"): "last night",
    },
    "now": "now, right now, at the moment, at present, at the present time, immediately",
    "WHICH": {"this": "this, current", "next": "next, following", "coming": "coming, this coming, upcoming"}
    | {"after next": "after next", "last": "last, previous, past, this past"},
    "CALENDAR_UNIT": {"day": "day", "week": "week", "weekend": "weekend", "month": "month", "quarter": "quarter"}
    | {"year": "year"},
    "EDGE": {"first": "start, beginning, first day", "last": "end, last day"},
    "last": "last",
    "week_number": "week, calendar week, cw, wk",
    "quarter_number": "q",
    "HOLIDAY": {
        (1, 1): "new year's day, new years day, new year's, new year",
        (2, 14): "valentine's day, valentines day",
        (3, 17): "st patrick's day, st. patrick's day, saint patrick's day",
        (10, 31): "halloween",
        (12, 24): "christmas eve",
        (12, 25): "christmas, christmas day, xmas",
        (12, 26): "boxing day",
        (12, 31): "new year's eve, new years eve",
        Feast(-46): "ash wednesday",
        Feast(-7): "palm sunday",
        Feast(-2): "good friday",
        Feast(0): "easter, easter sunday",
        Feast(1): "easter monday",
    },
    # Times of day
    "DAY_PART": {
        "am": "in the am",
        "pm": "in the pm",
        "morning": "morning, in the morning, early morning, late morning",
        "afternoon": "afternoon, in the afternoon, early afternoon, late afternoon",
        "evening": "evening, in the evening, early evening, late evening",
        "night": "night, at night, in the night",
        "noon": "noon, midday",
        "midnight": "midnight",
    },
    "NAMED_HOUR": {12: "noon, midday, noonish", 24: "midnight"},
    "oclock": "o'clock, oclock, o clock, o\"clock, o’ clock",
    "hours": "h",
    "hours_of_day": "hrs, hours",
    "sharp": "sharp, ish, -ish",
    "minutes": "minute, minutes, min, mins",
    "MINUTES_WORD": {15: "quarter, a quarter", 30: "half"},
    "past_hour": "past, after",
    "before_hour": "before",
    "to_hour": "to, till, til, of",
    "HOUR_PREFIX": {30: "half"},  # "half eight" is 8:30
    "end_of_day": "eod, end of day, end of the day",
}
