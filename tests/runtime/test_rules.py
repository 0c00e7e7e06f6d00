"""Patterns and values."""

import json
import re
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import pipeline

import fstag
from fstag.core.labels import to_labels
from fstag.core.patterns import Pattern
from fstag.core.values import ValueIndex
from fstag.core.words import split_words
from fstag.runtime.rules import Rules
from tests.tiny import SUPPORT, spans_of

BOOKING = {"booking": {"patterns": [r"[A-Z]{2}\d{4}"], "threshold": 0.9}}
WITH_BOOKING = [*SUPPORT, "code [x](booking)"]


def values(entities, label):
    return [entity["word"] for entity in entities if entity["entity_group"] == label]


@pytest.fixture(scope="module", params=["path", "marginals"])
def tagger(make_tagger, request):
    return make_tagger(settings={"span_choice": request.param}, support=WITH_BOOKING, labels=BOOKING)


@given(parts=st.lists(st.sampled_from(["AB1234", "AB", "1234", "5", "x", " ", " ", "-", "\n", "订", "to "])))
def test_a_match_that_cuts_no_run_is_always_a_span_and_no_other_is_certain(tagger, parts):
    text = "".join(parts)
    wanted = [(*found.span(), "booking") for found in re.finditer(r"(?<![A-Za-z\d])[A-Z]{2}\d{4}(?![A-Za-z\d])", text)]
    assert spans_of([entity for entity in tagger(text) if entity["score"] == 1]) == wanted


def test_the_model_picks_the_role_of_a_match(make_tagger):
    support = ["from [a](city.from) to [b](city.to)"]
    labels = {"city": {"patterns": ["Z[a-z]+ ?"]}}
    tagger = make_tagger(settings={"span_choice": "marginals"}, support=support, labels=labels, threshold=0.99)
    (entity,) = tagger("go Zug now")
    assert tagger.labels == ["city.from", "city.to"] and entity["word"] == "Zug" and entity["entity_group"] != "city"


def test_a_runaway_pattern_is_stopped_and_named(tagger):
    with pytest.raises(fstag.InputError, match=r"label 'booking': the pattern '\(a\|aa\)\+\$' ran for over"):
        tagger("a" * 80 + "!", labels={"booking": {"patterns": ["(a|aa)+$"]}})


def test_values_are_strong_evidence_and_no_rule(base):
    labels = {"city": {"values": {"New York": ["NYC", "the big apple"], "Nice": []}}}
    texts = ["two seats for The Big Apple", "that would be very nice of you", "fly to nice", "fly to Lima"]
    found = base(texts, support=SUPPORT, labels=labels)
    assert [[(entity["word"], entity.get("value")) for entity in spans] for spans in found] == [
        [("The Big Apple", "New York")],
        [],
        [("nice", "Nice")],
        [("Lima", None)],
    ]
    assert "value" not in found[3][0]


def test_rules_are_saved_with_the_support_and_only_with_it(make_tagger, tmp_path):
    labels = BOOKING | {"city": {"description": "a town", "values": {"Secretville": ["sv"]}}}
    tagger = make_tagger(support=WITH_BOOKING, labels=labels)
    tagger.save_pretrained(tmp_path / "with")
    loaded = pipeline("few-shot-tagging", model=str(tmp_path / "with"))
    assert loaded.schema == tagger.schema and loaded("sv AB1234") == tagger("sv AB1234")
    tagger.save_pretrained(tmp_path / "without", include_support=False)
    stored = (tmp_path / "without" / "tagger.json").read_text()
    assert json.loads(stored)["labels"] == {"booking": {"threshold": 0.9}, "city": {"description": "a town"}}
    assert "Secretville" not in stored


@pytest.mark.parametrize(
    "pattern, text, wanted",
    [
        ("cat|category", "a category of cats", ["category"]),
        (r"\d{3} \d{3}", "1234 567 890", ["567 890"]),
        (r"\d{4}( \d\d)?", "1234 567 or 1234 56", ["1234", "1234 56"]),
        (r"\d{4}(-\d\d)?", "1234-567 or 1234-56", ["1234-56"]),
        (r"(?i)ab\d", "AB1, ab2x, éab3, 订ab4号", ["AB1", "ab4"]),
        (r"(?x) \d+  # digits", "a 12 b3", ["12"]),
        (r"(?a)\w+", "éa bc", ["bc"]),
        (r"(\w)\1", "aa aaa ab", ["aa"]),
        (r"\d*\s*", "a  12 b", ["12"]),
    ],
)
def test_a_pattern_backtracks_to_a_match_that_cuts_no_run(pattern, text, wanted):
    assert [text[start:end] for start, end in Pattern(pattern).find(text)] == wanted


@pytest.mark.parametrize(
    "pattern, cause",
    [
        ("[a-", "not a regular expression"),
        ("a)(b", "not a regular expression"),
        ("(?a)(?u)b", "not a regular expression"),
        ("a{999999999999}", "repeats past the limit"),
        ("((a{100}b){100}c){100}", "repeats past the limit"),
        ("(?x) (a{1000}) {1000}", "repeats past the limit"),
        ("\bAB\b", "holds a backspace"),
    ],
)
def test_a_bad_pattern_is_refused_by_name(pattern, cause):
    with pytest.raises(fstag.InputError, match=f"label 'id': the pattern '.+' .*{cause}"):
        to_labels({"id": {"patterns": [pattern]}})


def test_repeats_that_do_not_nest_are_not_multiplied():
    ids = "|".join(rf"{prefix}(?:-[\d(]{{4}}){{3}}" for prefix in string.ascii_uppercase)
    assert Pattern(ids).find("see Q-1234-5678-9012") == [(4, 20)]


@given(st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=3), min_size=1), st.lists(st.sampled_from("abC")))
def test_values_match_as_the_longest_alternative_of_a_regular_expression(spellings, words):
    text, known = " ".join(words), sorted(map(" ".join, spellings), key=len, reverse=True)
    offsets = split_words(text)
    found = Rules(to_labels({"x": {"values": known}}), ["x"]).likely(text, offsets)
    wanted = [match.span() for match in re.finditer("|".join(known), text, re.IGNORECASE)]
    assert [(offsets[match.start][0], offsets[match.end - 1][1]) for match in found] == wanted


@pytest.mark.parametrize(
    "spelling, typed",
    [("Straße", "STRASSE"), ("İzmir", "izmir"), ("Café", "cafe\u0301"), ("NYC", "ＮＹＣ"), ("O'Hare", "o’hare")],
)
def test_a_value_is_known_however_it_is_typed(spelling, typed):
    rules = Rules(to_labels({"x": {"values": {"it": [spelling]}}}), ["x"])
    assert rules.canonical(typed, fstag.Span(0, len(typed), "x")) == "it"


def test_a_roles_own_value_comes_before_its_labels():
    labels = to_labels({"city": {"values": {"Paris": ["par"]}}, "city.to": {"values": {"CDG": ["par"]}}})
    rules = Rules(labels, ["city.from", "city.to", "citywide"])
    found = [rules.canonical("par", fstag.Span(0, 3, label)) for label in ("city.from", "city.to", "citywide")]
    assert found == ["Paris", "CDG", None]


def test_bound_values_are_indexed_once_for_all_supports(make_tagger, monkeypatch):
    tagger = make_tagger(support=SUPPORT, labels={"city": {"values": ["Zug"]}}, backend="torch")
    tagger("go")
    monkeypatch.setattr(ValueIndex, "add", lambda *arguments: pytest.fail("they were indexed again"))
    assert values(tagger("Zug", support=["[Zug](city)", "[a](other)"]), "city") == ["Zug"]


def test_redact_takes_a_calls_shapes_and_options(tagger):
    options = {"threshold": 1}  # only the pattern finds anything
    assert tagger.redact("AB1234 go AB1234", **options) == "<booking> go <booking>"
    assert tagger.redact(["go", ""], **options) == list(tagger.redact(iter(["go", ""]), **options)) == ["go", ""]


def test_a_pattern_also_holds_in_a_text_of_the_support_beside_its_own_spans(make_tagger):
    support = ["fly to [Oslo 1](city) with AB12", "my code is [CD34](code)"]
    tagger = make_tagger(support=support, labels={"code": {"patterns": [r"[A-Z]{2}\d\d", r"\d"]}})
    assert tagger.redact("fly to Oslo 1 with AB12") == "fly to <city> with <code>"


@pytest.mark.parametrize("bonus, wanted", [(None, []), (50.0, [("peperoni", "pepperoni"), ("mediums", "medium")])])
def test_a_value_with_a_typo_or_a_plural_counts_only_where_the_checkpoint_says_so(make_tagger, bonus, wanted):
    settings = {"near_value_bonus": bonus, "threshold": 0.99}
    tagger = make_tagger("evidence", settings=settings, labels={"food": {"values": {"pepperoni": [], "medium": []}}})
    found = [span for spans in tagger(["go peperoni", "la mediums"]) for span in spans]
    assert [(span["word"], span["value"]) for span in found if "value" in span] == wanted
