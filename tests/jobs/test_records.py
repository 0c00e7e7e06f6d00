"""From scored spans to fields, records and reasons for review, with the scores written out in place of a model's."""

import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fstag.core.errors import InputError
from fstag.core.examples import ScoredSpan, Span, likeliest_apart
from fstag.core.labels import to_labels
from fstag.core.markup import parse_markup
from fstag.core.schema import Schema
from fstag.core.words import split_words
from fstag.jobs import records
from fstag.jobs.records.layout import Layout

THRESHOLD = 0.2
ONE = {"many": False}
ITEM = {"product": {"record": "item"}, "quantity": {"record": "item"}, "price": {"record": "item"}}
PIZZA = {"count": {"record": "pizza"}, "size": {"record": "pizza"}, "topping": {"record": "pizza", "many": True}}


def fields_of(labels, examples=(), **settings):
    schema = Schema(map(parse_markup, examples), to_labels(labels))
    return records.Fields(
        schema, dict.fromkeys(schema.tag_set.labels, THRESHOLD), records.RecordSettings(**settings), order=list(labels)
    )


def select(candidates):
    spans = likeliest_apart(map(ScoredSpan._make, candidates), max((span.end for span, _ in candidates), default=0))
    return [found for found in spans if found.score > THRESHOLD]


def scored(text, *entries):
    """Candidates from (words, label, score). The words must occur once."""
    assert all(text.count(words) == 1 for words, _, _ in entries)
    return [(Span(text.index(words), text.index(words) + len(words), label), score) for words, label, score in entries]


def extract(labels, text, *entries, examples=(), **settings):
    fields, document = fields_of(labels, examples, **settings), records.Document(text)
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
        labels, "For Ana or Bo by 2026-03-14", ("Ana", "to", 0.9), ("Bo", "to", 0.3), ("2026-03-14", "due", 0.9)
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
def test_prose_is_cut_only_where_a_label_would_repeat_and_loses_no_span(marks):
    found = extract_marked(PIZZA, "".join(f"[x]({label}){gap}" for label, gap in marks))
    assert len(found["entities"]) == len(marks)
    for before, after in pairwise(found["data"]["pizza"]):
        assert any(before[label] and after[label] for label in ("count", "size"))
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


@pytest.mark.parametrize("examples", [SHOWN, []])
def test_a_span_that_reads_as_the_whole_value_keeps_its_edges(examples):
    found = extract(NUMBER, "Send 30 x lamps", ("30", "n", 0.7), ("30 x", "n", 0.2), examples=examples)
    assert [(entity["word"], entity["score"] > 0.8) for entity in found["entities"]] == [("30", True)]


def test_a_span_that_stops_short_of_its_value_is_extended():
    assert extract(NUMBER, "it is about 3 million", ("about 3", "n", 0.9), examples=SHOWN)["data"] == {"n": 3_000_000}


def test_a_span_that_says_more_than_the_value_that_it_overlaps_stays():
    labels, entry = {"when": {"type": "time", **ONE}}, ("half past seven tonight", "when", 0.9)
    assert extract(labels, "come at half past seven tonight", entry)["data"] == {"when": "19:30:00"}


def test_a_typed_label_needs_no_example_but_takes_nothing_from_another_label():
    labels = {"due": {"type": "date", **ONE}, "code": ONE}
    assert extract(labels, "by 2026-03-14")["data"] == {"due": "2026-03-14", "code": None}
    entries = ("2026-03-14", "code", 0.6), ("2026-03-14", "due", 0.3)
    assert extract(labels, "lot 2026-03-14", *entries)["data"] == {"due": None, "code": "2026-03-14"}


def test_certain_spans_and_marked_texts_are_left_as_they_are():
    candidates = scored("take 4 or 17", ("4 or", "n", 1.0))
    assert select(records.reweigh(fields_of(NUMBER, SHOWN), records.Document("take 4 or 17"), candidates)) == candidates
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
        ({"to": {"required": True, "patterns": [r"\d+"], **ONE}}, [("Ana", "to", 0.08)], "to: missing"),
        ({"to": {"required": True, "record": "item"}}, [], "to: missing"),
        (ITEM, [("Bo", "product", 0.15)], "product: low score (left out: Bo)"),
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


def test_a_date_that_reads_in_two_ways_is_sent_for_review():
    found = extract({"due": {"type": "date", **ONE}}, "by 05/06/2026", ("05/06/2026", "due", 0.9))
    assert found["data"] == {"due": "2026-05-06"}
    assert found["review"] == [{"label": "due", "reason": "reads in two ways", "detail": "or 2026-06-05"}]


def test_the_ends_of_a_range_may_be_two_fields():
    labels = {"first": {"type": "date", **ONE}, "last": {"type": "date", **ONE}}
    entries = ("3 May 2026", "first", 0.8), ("9 May 2026", "last", 0.8)
    found = extract(labels, "from 3 May 2026 to 9 May 2026", *entries)
    assert found["data"] == {"first": "2026-05-03", "last": "2026-05-09"}


DUE = {"due_date": {"type": "date", **ONE}}


@pytest.mark.parametrize("usual_share, price", [(1.0, None), (0.25, "65")])
def test_a_record_takes_a_weak_span_only_for_a_field_that_the_others_have(usual_share, price):
    entries = ("lamps", "product", 0.9), ("24", "price", 0.9), ("desks", "product", 0.9)
    weak = ("65", "price", 0.1), ("more", "quantity", 0.1)
    found = extract(ITEM, "lamps at 24, and more desks at 65", *entries, *weak, usual_share=usual_share)
    assert found["data"]["item"][1] == {"product": "desks", "quantity": None, "price": price}
    assert {"price"} <= {reason["label"] for reason in found["review"]}


TWO_DATES = ("2026-03-03", "due_date", 0.7), ("2026-04-02", "due_date", 0.1)


@pytest.mark.parametrize(
    "form",
    [
        "Sent: 2026-03-03\n{}: 2026-04-02",
        "Sent: 2026-03-03 | {}: 2026-04-02",
        "Acme Ltd | Sent | 2026-03-03\n1 Dock Road | {} | 2026-04-02",
        "Sent\t{}\n2026-03-03\t2026-04-02",
        "Sent\n2026-03-03\n\n{}\n2026-04-02",
        "Sent 2026-03-03\r\n{} 2026-04-02\r\n",
    ],
)
def test_a_caption_that_is_the_labels_name_or_was_marked_decides(form):
    assert extract(DUE, form.format("Due date"), *TWO_DATES)["data"] == {"due_date": "2026-04-02"}
    unknown = form.format("Settle before")
    assert extract(DUE, unknown, *TWO_DATES)["data"] == {"due_date": "2026-03-03"}
    marked = ["Settle before: [2025-01-09](due_date)"]
    assert extract(DUE, unknown, *TWO_DATES, examples=marked)["data"] == {"due_date": "2026-04-02"}


def test_a_caption_may_itself_be_a_value():
    found = extract(ITEM, "- Toner: 6", ("Toner", "product", 0.6), ("6", "quantity", 0.6))
    assert found["data"]["item"] == [{"product": "Toner", "quantity": "6", "price": None}]


TABLE = """215 Vine St
Product | Count | Each | Sum
Lamp | 4 | 7.50 | 30.00
Oak desk | 6 | 8.25 | 49.50

Page two
Chair | 9 | 1.75 | 15.75
Subtotal | 95.25"""
IN_TABLE = [
    *(("215", "quantity", 0.6), ("Product", "product", 0.6), ("95.25", "price", 0.6)),
    *(("Lamp", "product", 0.9), ("Oak desk", "product", 0.9)),
    *(("7.50", "price", 0.9), ("8.25", "price", 0.9), ("1.75", "price", 0.3), ("15.75", "price", 0.6)),
    ("6", "quantity", 0.9),
]


@pytest.mark.parametrize("gap", [" | ", "\t", "    ", " "])
def test_a_column_has_one_label_and_headings_and_stray_numbers_make_no_records(gap):
    rows = [list(item.values()) for item in extract(ITEM, TABLE.replace(" | ", gap), *IN_TABLE)["data"]["item"]]
    assert rows == [["Lamp", "4", "7.50"], ["Oak desk", "6", "8.25"], ["Chair", "9", "1.75"]]


def test_a_record_in_prose_beside_a_table_is_kept():
    entries = ("two", "quantity", 0.8), ("rugs", "product", 0.8)
    items = extract(ITEM, TABLE.replace("Page two", "") + "\nAdd two rugs.", *IN_TABLE, *entries)["data"]["item"]
    assert len(items) == 4 and items[-1] == {"product": "rugs", "quantity": "two", "price": None}


def test_a_row_with_an_empty_cell_keeps_to_its_columns():
    layout = Layout("Test | Value | Flag | Unit\nUrea | 9.1 | H | mmol/L\nAlbumin | 4 | g/L")
    columns = [[layout.text[cell.start : cell.end] for cell in column] for column in layout.tables[0].columns]
    assert columns == [["Urea", "Albumin"], ["9.1", "4"], ["H"], ["mmol/L", "g/L"]]


PIECES = ["Product", "Price:", "due date", "lamp", "12", "3 May", "$4.50", " | ", " | ", "\t", "\n", "\n", ": ", " "]


@given(st.lists(st.sampled_from(PIECES), max_size=30), st.data())
def test_any_page_gives_probabilities_and_entities_that_lie_apart(pieces, data):
    labels = {**DUE, **ITEM, "price": {"record": "item", "type": "money", "required": True}, "note": None}
    fields, document = fields_of(labels), records.Document("".join(pieces))
    words = split_words(document.text)
    spans = [Span(first[0], last[1], name) for first, last in pairwise([*words[:1], *words]) for name in labels]
    given_scores = data.draw(st.dictionaries(st.sampled_from(spans), st.floats(0.01, 1))) if spans else {}
    candidates = records.reweigh(fields, document, given_scores.items())
    assert all(type(score) is float and 0 <= score <= 1 for _, score in candidates)
    entities = records.extract(fields, document, select(candidates), candidates)["entities"]
    assert all(before["end"] <= after["start"] for before, after in pairwise(entities))
