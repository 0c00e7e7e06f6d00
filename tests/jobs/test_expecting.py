import pytest

import fstag
from fstag.core.examples import ScoredSpan, Span, likeliest_apart
from fstag.core.labels import Label
from fstag.core.markup import parse_markup
from fstag.jobs import records
from fstag.jobs.intents import Ranking, as_answer, check_expected, favour

LABELS = [Label("time", type="time"), *map(Label, ("people", "name", "city.to", "city.from"))]
SCHEMA = fstag.Schema(labels=LABELS, intents=["book", "cancel"])
THRESHOLD = 0.2


def found(text, scores, expected):
    candidates = [
        ScoredSpan(Span(text.index(words), text.index(words) + len(words), label), score)
        for words, label, score in scores
    ]
    favoured = favour(
        records.Fields(SCHEMA, {}, records.RecordSettings()), records.Document(text), candidates, expected
    )
    spans = [span for span, score in likeliest_apart(favoured, len(text)) if score > THRESHOLD]
    return [(text[start:end], label) for start, end, label in spans]


@pytest.mark.parametrize("text", ["7", "7.", "um, make it 7 please"])
@pytest.mark.parametrize("scores", [[], [("7", "people", 0.9)], [("7", "people", 1.0)]])
def test_a_bare_value_is_of_the_type_that_was_asked_for(text, scores):
    assert found(text, scores, "time") == [("7", "time")]


@pytest.mark.parametrize(
    ("text", "scores", "expected", "wanted"),
    [
        ("7 am", [], "time", [("7 am", "time")]),
        ("7 suits me", [("7", "people", 0.6)], "time", [("7", "time")]),
        ("Paris", [("Paris", "city.to", 0.8), ("Paris", "name", 0.05)], "name", [("Paris", "name")]),
        ("Paris", [("Paris", "city.to", 1.0)], "city.from", [("Paris", "city.from")]),
        ("Ebo", [("Ebo", "name", 0.1)], "name", [("Ebo", "name")]),
    ],
)
def test_the_question_settles_what_is_in_doubt(text, scores, expected, wanted):
    assert found(text, scores, expected) == wanted


@pytest.mark.parametrize(
    ("text", "scores", "expected", "wanted"),
    [
        ("cancel", [], "time", []),
        ("", [], "time", []),
        ("wait", [("wait", "time", 0.1)], "time", []),
        ("dunno", [("dunno", "name", 0.02)], "name", []),
        ("Maria", [("Maria", "name", 0.9)], "people", [("Maria", "name")]),
        ("4 adults", [("4", "people", 1.0)], "time", [("4", "people")]),
        ("4 at 7", [("4", "people", 0.6), ("7", "time", 0.9)], "time", [("4", "people"), ("7", "time")]),
    ],
)
def test_the_question_makes_nothing_up(text, scores, expected, wanted):
    assert found(text, scores, expected) == wanted


def test_a_bare_answer_has_no_intent_unless_the_support_gives_it_one():
    ranking = Ranking.of([{"name": "book", "confidence": 0.8}, {"name": "cancel", "confidence": 0.1}], 0.1)
    entities = [{"entity_group": "time", "start": 3, "end": 4, "score": 0.9}]
    answer = as_answer(ranking, "at 7 please", entities, "time", SCHEMA)
    assert answer.best == {"name": None, "confidence": pytest.approx(0.91)}
    assert [intent["confidence"] for intent in answer.all] == pytest.approx([0.08, 0.01])
    assert as_answer(ranking, "at 7 book it", entities, "time", SCHEMA) == ranking
    assert as_answer(ranking, "at 7", entities, "people", SCHEMA) == ranking
    bare = parse_markup("[noon](time) please")
    informing = SCHEMA.with_examples([fstag.Example(bare.text, bare.spans, intent="book")])
    assert as_answer(ranking, "at 7", entities, "time", informing) == ranking


@pytest.mark.slow
@pytest.mark.parametrize("labels", [None, {"time": {"type": "time"}}])
def test_parse_reads_an_answer_as_the_label_that_was_asked_for(labels):
    shown = {
        "book a table for [two](people) at [7 pm](time)": "book_table",
        "can [four](people) of us come at [half past eight](time)": "book_table",
        "cancel my booking": "cancel",
    }
    support = [{"text": text, "intent": intent} for text, intent in shown.items()]
    tagger = fstag.load("small", support=support, labels=labels)

    def parse(text, expect):
        parsed = tagger.parse(text, expect=expect)
        return parsed["intent"]["name"], [(entity["entity_group"], entity["word"]) for entity in parsed["entities"]]

    assert parse("7", "time") == (None, [("time", "7")]) and parse("7", "people") == (None, [("people", "7")])
    assert parse("cancel it", "time") == ("cancel", [])
    with pytest.raises(fstag.InputError, match="the labels are people, time"):
        tagger.parse(iter(["7"]), expect="hour")


@pytest.mark.parametrize(("label", "message"), [("tiem", "the labels are city.from"), (["time"], "a label's name")])
def test_only_a_label_can_be_expected(label, message):
    with pytest.raises(fstag.InputError, match=message):
        check_expected(label, SCHEMA)
