"""Finding values in running text and in the rows of a table."""

import pytest

from fstag.values import find_values, make_context, read

NOW = "2026-03-02"
MAIL = (
    "Order PO-2291 of March 2, 2026: a dozen lamps at $48.50 and 25 kg of paper come next Friday between 9 and 11 am. "
    "Pay $1,204.00, with 19% tax, by 14 April. I may wait a second in the sun until 6 p.m. Call +1 415 555 0132."
)


def found(text, type, locale=None):
    return [text[each.start : each.end] for each in find_values(text, type, NOW, locale)]


@pytest.mark.parametrize(
    ("type", "wanted"),
    [
        ("date", ["March 2, 2026", "next Friday", "14 April"]),
        ("time", ["between 9 and 11 am", "6 p.m."]),
        ("datetime", ["next Friday between 9 and 11 am"]),
        ("duration", []),
        ("percent", ["19%"]),
        ("money", ["$48.50", "$1,204.00"]),
        ("quantity", ["25 kg"]),
        ("phone", ["+1 415 555 0132"]),
    ],
)
def test_the_values_of_a_mail(type, wanted):
    assert found(MAIL, type) == wanted
    for each in find_values(MAIL, type, NOW):
        assert each.reading == read(MAIL[each.start : each.end], type, make_context(NOW, document=MAIL))


@pytest.mark.parametrize(
    ("text", "type", "wanted"),
    [
        ("Lamp 2 $20.00 $40.00", "money", ["$20.00", "$40.00"]),
        ("Desk 3 EUR 100.00 EUR 300.00", "money", ["EUR 100.00", "EUR 300.00"]),
        ("Stuhl 2 20,00 € 40,00 €", "money", ["20,00 €", "40,00 €"]),
        ("Desk 2 150.00 300.00", "money", ["150.00", "300.00"]),
        ("Desk 2 150.00 and 40 000 more", "number", ["2", "150.00", "40 000"]),
        ("INV-2026-001 v1.2.3 A12, once\n- 5 lamps", "number", ["5"]),
        ("2\t€\t5\n€ 7", "money", ["€ 7"]),
        ("due March 14,\r\n2026 or March 15\r\n2000 units", "date", ["March 14,\r\n2026", "March 15"]),
        ("Lieferung am Freitag, den 13. März 2026.", "date", ["Freitag, den 13. März 2026"]),
        ("请在2026年3月14日付款", "date", ["2026年3月14日"]),
        ("8 Mill Lane, 9 Grand Avenue, 5 Bio Äpfel, 2 grand", "number", ["8", "9", "5", "2 grand"]),
        ("", "date", []),
    ],
)
def test_a_value_keeps_out_of_its_neighbours(text, type, wanted):
    assert found(text, type) == wanted


def test_blanks_group_digits_where_the_locale_has_them():
    assert found("Total 1 234,56 €", "money", "fr_FR") == ["1 234,56 €"]
