"""From scored spans to fields, records and reasons for review, with the scores written out in place of a model's."""

import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fstag.core.errors import InputError
from fstag.core.examples import Span
from fstag.core.labels import to_labels
from fstag.core.markup import parse_markup
from fstag.core.schema import Schema
from fstag.jobs import records

THRESHOLD = 0.2
ONE = {"many": False}
ITEM = {"product": {"record": "item"}, "quantity": {"record": "item"}, "price": {"record": "item"}}
PIZZA = {"count": {"record": "pizza"}, "size": {"record": "pizza"}, "topping": {"record": "pizza", "many": True}}


def fields_of(labels, examples=()):
    schema = Schema(map(parse_markup, examples), to_labels(labels))
    return records.Fields(schema, dict.fromkeys(schema.tag_set.labels, THRESHOLD), order=list(labels))


def select(candidates):
    chosen = []
    for span, score in sorted(candidates, key=lambda found: -found[1]):
        if score > THRESHOLD and all(span.end <= other.start or other.end <= span.start for other, _ in chosen):
            chosen.append((span, score))
    return chosen


def scored(text, *entries):
    """Candidates from (words, label, score). The words must occur once."""
    assert all(text.count(words) == 1 for words, _, _ in entries)
    return [(Span(text.index(words), text.index(words) + len(words), label), score) for words, label, score in entries]


def extract(labels, text, *entries, examples=()):
    fields, document = fields_of(labels, examples), records.Document(text)
    candidates = records.reweigh(fields, document, scored(text, *entries))
    return records.extract(fields, document, select(candidates), candidates)


def extract_marked(labels, markup):
    example = parse_markup(markup)
    return records.extract(fields_of(labels), records.Document(example.text), [(span, 0.9) for span in example.spans])


def reasons(extraction):
    return [(reason["label"], reason["reason"]) for reason in extraction["review"]]


def test_fields_come_in_the_order_given_and_a_missing_one_is_empty():
    labels = {"to": ONE, "due": {"type": "date", **ONE}, "cc": None, "note": ONE, **ITEM}
    found = extract(
        labels, "To Ana or Bo by 2026-03-14", ("Ana", "to", 0.9), ("Bo", "to", 0.3), ("2026-03-14", "due", 0.9)
    )
    assert list(found["data"].items()) == [
        ("to", "Ana"),
        ("due", "2026-03-14"),
        ("cc", []),
        ("note", None),
        ("item", []),
    ]
    assert [entity["word"] for entity in found["entities"]] == ["Ana", "2026-03-14"]
    assert found["review"] == []


def test_a_plain_call_keeps_every_span_with_values_and_groups():
    example = parse_markup("[Ana](to), [Bo](to): [2](quantity) [lamps](product), [many](quantity) [pens](product)")
    fields = fields_of({"to": ONE, **ITEM, "quantity": {"record": "item", "type": "number"}})
    entities = records.finish(fields, records.Document(example.text), [(span, 0.9) for span in example.spans])
    assert [{key: entity[key] for key in ("value", "group") if key in entity} for entity in entities] == [
        *({}, {}),
        *({"value": 2, "group": 0}, {"group": 0}),
        *({"value": None, "group": 1}, {"group": 1}),
    ]


def test_a_role_has_the_type_of_its_label_and_a_records_key_drops_the_records_name():
    labels = {"n": {"type": "number"}, "n.least": ONE, "item.name": {"record": "item"}}
    found = extract_marked(labels, "[3](n.least) [pens](item.name)")["data"]
    assert (found["n.least"], found["item"]) == (3, [{"name": "pens"}])


@pytest.mark.parametrize(
    ("labels", "markup"),
    [
        (
            PIZZA,
            "{[two](count) [large](size) with [ham](topping) and [olives](topping)} and {[a](count) [small](size)}",
        ),
        (PIZZA, "{[one](count) [large](size), and add [ham](topping)} {[two](count) [small](size) [egg](topping)}"),
        (PIZZA, "{a [ham](topping) pizza, [large](size)}, and {a [tuna](topping) one, [small](size)}"),
        (PIZZA, "{[large](size) with [ham](topping)} and {[two](count) [small](size) ones}"),
        (ITEM, "{[toner](product)}, {[6](quantity) reams of [paper](product)} and {[2](quantity) [pens](product)}"),
        (ITEM, "{[6](quantity) [toners](product)}, {[paper](product)} and {[2](quantity) [pens](product)}"),
        (ITEM, "{[Lamp](product) | [4.00](price)}\n{[2](quantity) | [Desk](product) | [9.00](price)}"),
        (ITEM, "{[Lamp](product)\n[2](quantity) | [4.00](price)}\n{[Desk](product)\n[1](quantity) | [9.00](price)}"),
        (ITEM, "{[Lamp](product) | [4.00](price)} | {[Desk](product) | [9.00](price)}"),
        (ITEM, "{[Lamp](product) | [2](quantity) | [4.00](price) | [8.00](price)}\n{[Desk](product) | [9](price)}"),
        (ITEM, "{Item: [Lamp](product)\nPrice: [4](price)}\n\n{Count: [2](quantity)\nItem: [Desk](product)}"),
        (
            ITEM,
            "As we agreed on the phone last week, please send {[toner](product)} and {[3](quantity)\n[pens](product)}",
        ),
        ({"name": {"record": "team", "many": True}}, "{[Ana](name), [Bo](name)}\n{[Cy](name)}"),
    ],
)
def test_records_are_what_the_braces_hold(labels, markup):
    example = parse_markup(re.sub("[{}]", "", markup))
    wanted = [number for number, held in enumerate(re.findall("{[^}]*}", markup)) for _ in re.findall(r"\]\(", held)]
    entities = records.finish(fields_of(labels), records.Document(example.text), [(span, 1) for span in example.spans])
    assert [entity["group"] for entity in entities] == wanted


@given(st.lists(st.tuples(st.sampled_from(list(PIZZA)), st.sampled_from([" ", ", ", " and ", ". ", "\n"]))))
def test_prose_has_as_few_records_as_cutting_at_each_repeat_and_loses_no_span(marks):
    fewest, held = min(1, len(marks)), set()
    for label in (label for label, _ in marks if label != "topping"):
        fewest, held = (fewest + 1, {label}) if label in held else (fewest, held | {label})
    found = extract_marked(PIZZA, "".join(f"[x]({label}){gap}" for label, gap in marks))
    assert len(found["data"]["pizza"]) == fewest and len(found["entities"]) == len(marks)
    assert all(after["group"] - before["group"] in (0, 1) for before, after in pairwise(found["entities"]))


def test_a_span_that_loses_its_field_takes_its_second_label():
    entries = ("Ana", "buyer", 0.95), ("Bo", "buyer", 0.8), ("Bo", "seller", 0.15)
    assert extract({"buyer": ONE, "seller": ONE}, "Ana and Bo", *entries)["data"] == {"buyer": "Ana", "seller": "Bo"}


@pytest.mark.parametrize(("required", "value"), [(True, "Ana"), (False, None)])
def test_only_a_required_field_takes_a_span_below_the_threshold(required, value):
    found = extract({"to": {"required": required, **ONE}}, "for Ana", ("Ana", "to", 0.15))
    assert found["data"] == {"to": value} and reasons(found) == [("to", "low score")]


NUMBER, SHOWN = {"n": {"type": "number", **ONE}}, ["take [4](n)"]


@pytest.mark.parametrize(
    "entries",
    [
        [("12.5 lamps", "n", 0.7), ("12.5", "n", 0.1)],
        [("12.5 lamps", "n", 0.6)],
        [("5", "n", 0.8)],
        [("Send", "n", 0.9), ("12.5", "n", 0.4)],
    ],
)
def test_a_whole_value_beats_a_part_of_it_and_what_cannot_be_read(entries):
    assert extract(NUMBER, "Send 12.5 lamps", *entries, examples=SHOWN)["data"] == {"n": 12.5}


def test_a_typed_label_needs_no_example_but_takes_nothing_from_another_label():
    labels = {"due": {"type": "date", **ONE}, "code": ONE}
    assert extract(labels, "by 2026-03-14")["data"] == {"due": "2026-03-14", "code": None}
    entries = ("2026-03-14", "code", 0.6), ("2026-03-14", "due", 0.3)
    assert extract(labels, "lot 2026-03-14", *entries)["data"] == {"due": None, "code": "2026-03-14"}


def test_certain_spans_and_marked_texts_are_left_as_they_are():
    candidates = scored("take 4 or 17", ("4 or", "n", 1.0))
    assert records.reweigh(fields_of(NUMBER, SHOWN), records.Document("take 4 or 17"), candidates) == candidates
    assert records.reweigh(fields_of(NUMBER, ["room 4"]), records.Document("room 4"), []) == []


def test_no_new_span_splits_a_callers_token():
    document = records.Document("pay (17)", tokens=[(0, 3), (4, 8)])
    assert [span for span, _ in records.reweigh(fields_of(NUMBER), document, [(Span(4, 8, "n"), 0.9)])] == [(4, 8, "n")]


@pytest.mark.parametrize(
    ("labels", "entries", "wanted"),
    [
        ({"to": {"required": True}}, [], "to: missing"),
        ({"to": ONE}, [("Ana", "to", 0.9), ("Bo", "to", 0.7)], "to: rival value (Bo)"),
        ({"to": ONE}, [("Ana", "to", 0.9), ("ANA", "to", 0.9)], ""),
        ({"to": ONE, "cc": ONE}, [("Ana", "to", 0.7), ("Bo", "cc", 0.9), ("Bo", "to", 0.1)], ""),
        ({"to": None}, [("Ana", "to", 0.9), ("Bo", "to", 0.7)], ""),
        ({"to": ONE}, [("Ana", "to", 0.3)], "to: low score"),
        (NUMBER, [("Bo", "n", 0.9)], "n: unreadable (Bo)"),
        (
            ITEM,
            [("Ana", "product", 0.9), ("Bo", "price", 0.9), ("ANA", "product", 0.9)],
            "price 2: incomplete record",
        ),
    ],
)
def test_reasons_for_review(labels, entries, wanted):
    assert records.describe(extract(labels, "Ana Bo, ANA", *entries)["review"]) == wanted


def test_doubt_grows_as_scores_fall():
    doubts = [extract({"to": ONE}, "Ana", ("Ana", "to", score))["doubt"] for score in (1.0, 0.9, 0.5, 0.3)]
    assert doubts[0] == 0 and all(less < more for less, more in pairwise(doubts))


def test_a_marked_text_is_not_doubted():
    found = extract({"to": ONE}, "Ana, Bo", ("Ana", "to", 1.0), ("Bo", "to", 1.0), examples=["[Ana](to), [Bo](to)"])
    assert (found["data"], found["review"], found["doubt"]) == ({"to": "Ana"}, [], 0)


def test_a_now_for_each_text():
    assert next(records.each_now("2026-03-02")) == "2026-03-02"
    with pytest.raises(InputError, match="more texts than values of now"):
        list(records.each_now(["2026-03-02", None]))
