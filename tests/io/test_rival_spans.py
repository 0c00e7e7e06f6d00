"""Files that hold more than one opinion of a text's spans, or only a part of one."""

import json
import warnings

import pandas
import pytest

from fstag import InputError
from fstag.core.markup import to_markup
from fstag.io.formats.source import ReadOptions
from fstag.io.reading import load_schema

TEXT, LIMA, FLY = {"id": 1, "text": "fly to Lima"}, "fly to [Lima](city)", "[fly](city) to Lima"
RIGHT, WRONG = {"start": 7, "end": 11, "label": "city"}, {"start": 0, "end": 3, "label": "city"}
IMPORTED = {
    "fstag": {"entities": [{"entity_group": "city", "score": 0.6, "word": "fly", "start": 0, "end": 3}]},
    "rows": {"spans": [WRONG]},
    "tags": {"tokens": ["fly", "to", "Lima"], "ner_tags": ["B-city", "O", "O"]},
    "prodigy": {"spans": [WRONG], "answer": "reject"},
    "doccano": {"label": [[0, 3, "city"]], "Comments": []},
    "spacy": {"ents": [WRONG]},
}
REGION = {"start": 7, "end": 11, "text": "Lima", "labels": ["city"]}
EXPORTED = {
    "doccano": {"label": [[7, 11, "city"]], "Comments": []},
    "doccano with relations": {
        "entities": [{"id": 4, "label": "city", "start_offset": 7, "end_offset": 11}],
        "relations": [],
        "Comments": [],
    },
    "doccano with intents": {"cats": ["go"], "entities": [[7, 11, "city"]], "Comments": []},
    "prodigy": {"spans": [RIGHT], "_view_id": "ner_manual", "answer": "accept"},
    "label-studio": {"ner": [REGION], "annotator": 1, "annotation_id": 5},
}


def marked(source, *label_columns):
    return [to_markup(example) for example in load_schema(source, ReadOptions(label_columns=label_columns)).examples]


@pytest.fixture
def lines(tmp_path):
    def write(*records):
        (tmp_path / "export.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
        return tmp_path / "export.jsonl"

    return write


@pytest.mark.parametrize("imported", IMPORTED)
@pytest.mark.parametrize("tool", EXPORTED)
def test_corrections_win_over_the_spans_that_a_tool_imported(lines, tool, imported):
    record = TEXT | IMPORTED[imported] | EXPORTED[tool]
    assert marked(lines(record)) == marked(pandas.DataFrame([record])) == [LIMA]


def test_a_span_that_was_removed_stays_removed(lines):
    kept = {"text": "go to Rome", "entities": [], "label": [[6, 10, "city"]], "Comments": []}
    removed = TEXT | IMPORTED["fstag"] | {"label": [], "Comments": []}
    assert marked(lines(kept, removed)) == ["go to [Rome](city)", "fly to Lima"]


def test_doccanos_intent_wins_over_the_one_that_it_imported(lines):
    record = TEXT | {"intent": {"name": "greet", "confidence": 0.4}} | EXPORTED["doccano with intents"]
    assert load_schema(lines(record)).intents == ("go",)


@pytest.mark.parametrize(
    "keys, old, new",
    [
        (IMPORTED["fstag"] | {"label": [[7, 11, "city"]]}, "entities", "label"),
        (IMPORTED["fstag"] | {"spans": [RIGHT]}, "entities", "spans"),
        (IMPORTED["rows"] | {"labels": [[7, 11, "city"]]}, "spans", "labels"),
        (IMPORTED["tags"] | {"spans": [RIGHT]}, "ner_tags", "spans"),
        (IMPORTED["tags"] | {"labels": ["O", "O", "B-city"]}, "ner_tags", "labels"),
        (IMPORTED["spacy"] | {"spans": {"sc": [RIGHT]}}, "ents", "spans"),
        (EXPORTED["doccano"] | IMPORTED["fstag"], "entities", "label"),
        ({"Comments": [], "answer": "accept", "id": 1, "label": [[7, 11, "city"]], "spans": [WRONG]}, "spans", "label"),
    ],
)
def test_two_keys_that_disagree_are_both_named_and_either_can_be_chosen(lines, keys, old, new):
    record = keys | TEXT  # the last case has its keys sorted, so their order tells nothing
    with pytest.raises(InputError, match=f"line 1: (?=.*'{old}')(?=.*'{new}').*--label-column"):
        marked(lines(record))
    with pytest.raises(InputError, match=f"example 0: (?=.*'{old}')(?=.*'{new}')"):
        marked([record])
    assert [marked(lines(record), key) for key in (old, new)] == [[FLY], [LIMA]]


def test_keys_that_agree_or_hold_no_spans_are_no_rivals(lines):
    tags = {"tokens": ["fly", "to", "Lima"], "ner_tags": ["O", "O", "B-city"], "tags": ["VB", "TO", "NNP"]}
    assert marked(lines(TEXT | tags | {"spans": [RIGHT], "label": [[6, 11, "city"]]})) == [LIMA]
    assert (
        marked([TEXT | {"label": [[7, 11, "city"]], "spans": [RIGHT]}, tags | {"spans": [[2, 3, "city"]]}])
        == [LIMA] * 2
    )
    topics = [TEXT | {"spans": [RIGHT], "label": names, "Comments": []} for names in (["travel"], [])]
    assert marked(lines(*topics)) == [LIMA, LIMA]


def task(text, *regions, **data):
    results = [{"type": "labels", "value": region} for region in regions]
    return {"data": {"text": text, **data}, "annotations": [{"result": results}]}


@pytest.mark.parametrize(
    "address",
    ["s3://bucket/folder/one.txt", "https://example.org/t?id=4", "/data/upload/3/a1-note.txt", "gs://b/My notes.txt"],
)
def test_a_label_studio_task_whose_text_is_at_an_address_is_refused(lines, address):
    bare = {"start": 7, "end": 11, "labels": ["city"]}
    for record in (
        task(address, bare),
        task(address, REGION),
        task(address),
        task(address, bare | {"end": 40}, note="a note that is longer than the address is"),
        {"text": address, "label": [bare], "annotator": 1, "annotation_id": 5},
    ):
        with pytest.raises(InputError, match="line 1: .*is the address of the text"):
            marked(lines(record))


def test_a_text_may_be_a_link(lines):
    host = {"start": 8, "end": 19, "text": "example.org", "labels": ["host"]}
    found = marked(lines(task("https://example.org/a", host), task("https://example.com")))
    assert found == ["https://[example.org](host)/a", "https://example.com"]


def answer(*spans, view="ner", answer="accept", **more):
    return TEXT | {"spans": spans, "answer": answer, "_view_id": view, **more}


def test_prodigys_binary_answers_are_said_to_be_partial(lines):
    with pytest.warns(UserWarning, match="1 of the 1 texts .* only in part"):
        assert marked(lines(answer(RIGHT), answer(WRONG, answer="reject"))) == [LIMA]
    with warnings.catch_warnings(action="error"):
        assert marked(lines(answer(RIGHT, no_missing=True))) == [LIMA]
        assert marked(lines(answer(RIGHT, WRONG | {"answer": "reject"}, view="ner_manual"))) == [LIMA]
    with pytest.raises(InputError, match="line 2: .*'Lima'.* accepted .* rejected"):
        marked(lines(answer(RIGHT), answer(RIGHT, answer="reject")))


@pytest.mark.parametrize("view", ["blocks", "review", "ner_manual", "relations", None])
def test_two_peoples_spans_are_never_united(lines, view):
    verb = WRONG | {"label": "verb"}
    with pytest.raises(InputError, match="labelled in two ways.*line 1.*line 2"):
        marked(lines(answer(RIGHT, view=view, _annotator_id="a"), answer(verb, view=view, _annotator_id="b")))


def test_one_persons_passes_are_united_only_if_each_has_its_own_labels(lines):
    first = answer(RIGHT, view="ner_manual")
    assert marked(lines(first, answer(WRONG | {"label": "verb"}, view="ner_manual"))) == ["[fly](verb) to [Lima](city)"]
    with pytest.raises(InputError, match="labelled in two ways"):
        marked(lines(first, answer(WRONG, view="ner_manual")))


@pytest.fixture
def document():
    tokens = pytest.importorskip("spacy.tokens")
    from spacy.vocab import Vocab

    def make(city, tags=None, **groups):
        made = tokens.Doc(Vocab(), ["fly", "to", city], [True, True, False], ents=tags)
        for name, word in groups.items():
            made.spans[name] = [tokens.Span(made, word, word + 1, "city")]
        return made

    return make


@pytest.fixture
def doc_bin(tmp_path):
    def write(*documents):
        pytest.importorskip("spacy.tokens").DocBin(docs=documents).to_disk(tmp_path / "train.spacy")
        return tmp_path / "train.spacy"

    return write


def test_spacys_negative_spans_are_never_read_as_right(document, doc_bin, lines):
    right, outside = document("Lima", ["O", "O", "B-city"]), document("it", ["O"] * 3, incorrect_spans=0)
    assert marked(doc_bin(right, outside)) == marked(lines(right.to_json(), outside.to_json())) == [LIMA, "fly to it"]
    with pytest.warns(UserWarning, match="1 of the 2 texts .* only in part"):
        assert marked(doc_bin(right, document("Rome", incorrect_spans=0))) == [LIMA]
    assert marked(doc_bin(document("Lima", sc=2, incorrect_spans=0))) == [LIMA]


def test_a_span_group_that_disagrees_with_the_entities_is_named(document, doc_bin):
    path = doc_bin(document("Lima", ["O", "O", "B-city"]), document("it", ["O"] * 3, mistakes=0))
    with pytest.raises(InputError, match="'ents'.*'mistakes'.*--label-column"):
        marked(path)
    assert marked(path, "ents") == [LIMA, "fly to it"]
    assert marked(doc_bin(document("Lima", ["O", "O", "B-city"], sc=2))) == [LIMA]
