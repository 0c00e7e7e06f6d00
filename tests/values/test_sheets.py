"""A sheet of values whose cells are typed, or shared between labels."""

import csv

import pytest

from fstag.core.errors import InputError
from fstag.core.markup import to_markup
from fstag.io.formats.source import ReadOptions
from fstag.io.reading import load_examples


@pytest.fixture
def marked(tmp_path):
    def read(*rows):
        with open(tmp_path / "values.csv", "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
        return list(map(to_markup, load_examples(tmp_path / "values.csv", ReadOptions("values"))))

    return read


@pytest.mark.parametrize(
    ("cell", "wanted"),
    [
        ("2026-03-14", "sent March 2, 2026, due [March 14, 2026](x)."),
        ("2026-03-14", "fällig am [14. März](x)"),
        ("2026-06-05", "due [05/06/2026](x)"),
        ("14/03/2026", "due [March 14, 2026](x)"),
        ("2026-03-14", "[March 14](x), yes, [14 March 2026](x)"),
        ("2026-03-03 to 2026-03-05", "stay [March 3-5](x)"),
        ("19:30:00", "come [7:30 pm](x)"),
        ("2026-03-14 19:30:00", "on [March 14 at 7:30 pm](x)"),
        ("1204.5", "total $[1,204.50](x)"),
        ("20", "not 20.50 but [20.00](x)"),
        ("12", "[a dozen](x) lamps"),
        ("1800", "takes [half an hour](x)"),
        ("$20", "pay [20 dollars](x)"),
        ("+14155550132", "call [(415) 555-0132](x)"),
    ],
)
def test_a_typed_cell_finds_the_words_that_read_as_it(marked, cell, wanted):
    text = wanted.replace("[", "").replace("](x)", "")
    assert marked(["text", "x"], [text, cell]) == [wanted]


@pytest.mark.parametrize(
    ("text", "cell"),
    [("due March 15", "2026-03-14"), ("due tomorrow", "2026-03-14"), ("due today", "2026-03-14"), ("£20", "€20")],
)
def test_a_typed_cell_that_the_text_lacks_is_refused(marked, text, cell):
    with pytest.raises(InputError, match="line 2: .* is not in the text"):
        marked(["text", "x"], [text, cell])


def test_the_columns_that_tagging_adds_are_no_labels(marked):
    header = ["sender", "subject", "date", "text", "date_tagged", "total", "total_currency", "size", "size_unit"]
    mail = ["ana@example.com", "Order", "2026-03-13 09:00:00", "2.5 kg for €1,788.00 tomorrow"]
    rows = [*header, "review", "doubt"], [*mail, "2026-03-14", "1788", "EUR", "2.5", "kilogram", "low score", "0.4"]
    assert marked(*rows) == ["[2.5 kg](size) for [€1,788.00](total) [tomorrow](date)"]


def test_a_value_under_two_labels_goes_where_each_is_named(marked):
    rows = ["text", "price", "total"], ["Total: $20. Price: $20.", "$20", "$20"], ["a total of $20", "$20", "$20"]
    assert marked(*rows) == ["Total: [$20](total). Price: [$20](price).", "a total of [$20](total)"]


def test_or_else_in_the_order_of_other_rows_or_of_the_columns(marked):
    header, tied = ["text", "price", "total"], ["$20 in all, at $20 each", "$20", "$20"]
    assert marked(header, tied, ["$30 in all, at $10 each", "$10", "$30"])[0] == (
        "[$20](total) in all, at [$20](price) each"
    )
    assert marked(header, ["1 at $20 is $20", "$20", "$20"]) == ["1 at [$20](price) is [$20](total)"]


def test_a_number_that_stands_more_often_than_it_is_listed_is_refused(marked):
    with pytest.raises(InputError, match="stands 3 times"):
        marked(["text", "price", "total"], ["$20, $20, $20", "$20", "$20"])
