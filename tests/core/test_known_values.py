"""The index of known values, and matches that are a typo or a plural away."""

import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fstag.core.values import NearValues, ValueIndex
from fstag.core.words import split_words

MENU = ["pepperoni", "medium", "extra large", "mushrooms", "anchovy", "peach", "coke", "ham", "Rome", "Ireland"]
MENU += ["Café Müller", "sixteen 16", "SUMMER24", "Marian", "Marion", "pepperoni pizza", "Петербург", "Maria"]
ORDINARY = {"iceland", "mediums", "larger", "two", "with"}


def index_of(spellings):
    index = ValueIndex()
    for spelling in spellings:
        index.add(spelling, spelling)
    return index


@pytest.fixture(scope="module")
def near():
    return NearValues(index_of(MENU), ORDINARY.__contains__)


@pytest.mark.parametrize(
    "typed, value",
    [(typo, "pepperoni") for typo in ("peperoni", "pepperonni", "pepporoni", "PEPPERNOI")]
    + [("mediums", "medium"), ("mushroom", "mushrooms"), ("anchovies", "anchovy"), ("peaches", "peach")]
    + [("cokes", "coke"), ("extra lrage", "extra large"), ("café muller", "Café Müller"), ("Питербург", "Петербург")],
)
def test_a_typo_or_a_plural_gives_the_value_and_is_no_exact_match(near, typed, value):
    assert list(near.meanings(typed)) == [value] and not index_of(MENU).meanings(typed)


@pytest.mark.parametrize(
    "typed",
    ["hams", "jam", "Romme", "cocke", "Marta"]  # too short
    + ["sixteen 17", "sixten 16", "SUMER24", "SUMMER25"]  # numbers
    + ["Iceland", "extra larger", "tedium"]  # other words
    + ["peperonni", "exrta lrage", "Marien", "Marian", "pepperoni"],  # two typos, two values, or none needed
)
def test_what_is_never_near(near, typed):
    assert not near.meanings(typed)


def test_an_exact_match_keeps_its_words(near):
    text = "two mediums with peperoni pizza and pepperoni pizzas"
    words = split_words(text)
    found = [(text[words[at.start][0] : words[at.stop - 1][1]], *meanings) for at, meanings in near.find(text, words)]
    assert found == [("mediums", "medium"), ("peperoni pizza", "pepperoni pizza")]


def edit_distance(one, other):
    """By the textbook's table, with a swap of neighbours as one edit."""
    table = [[row + column for column in range(len(other) + 1)] for row in range(len(one) + 1)]
    for row in range(1, len(one) + 1):
        for column in range(1, len(other) + 1):
            costs = [table[row - 1][column] + 1, table[row][column - 1] + 1]
            costs.append(table[row - 1][column - 1] + (one[row - 1] != other[column - 1]))
            if min(row, column) > 1 and one[row - 2 : row] == other[column - 2 : column][::-1]:
                costs.append(table[row - 2][column - 2] + 1)
            table[row][column] = min(costs)
    return table[-1][-1]


@given(st.sets(st.text("ab", min_size=5, max_size=6), max_size=6), st.text("abc", min_size=4, max_size=7))
def test_a_typo_is_one_edit_from_exactly_one_value(endings, typed):
    values = [f"x{ending}" for ending in endings]
    close = [f"x{ending}" for ending in endings if edit_distance(ending, typed) == 1]
    wanted = close if len(close) == 1 and typed not in endings else []
    assert list(NearValues(index_of(values), lambda word: False).meanings(f"x{typed}")) == wanted


def test_many_values_with_one_spelling_are_not_compared_with_each_other():
    class Meaning:
        def __eq__(self, other):
            pytest.fail("two meanings were compared")

    index = ValueIndex()
    for _ in range(20_000):
        index.add("Springfield", Meaning())
    assert len(index.meanings("springfield")) == 20_000


def test_a_long_word_costs_no_more_than_its_length():
    near = NearValues(index_of([string.ascii_lowercase]), lambda word: False)
    assert not near.meanings("a" * 1_000_000)
