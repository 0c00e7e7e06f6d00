"""Other tools' files: each is read rightly, or refused with the cause and the way on."""

import csv
import json
import warnings
from pathlib import Path

import datasets
import openpyxl
import pandas
import pytest

import fstag
from fstag import InputError, Label, Value
from fstag.core.markup import has_span_mark, parse_markup, to_markup
from fstag.core.words import split_words
from fstag.io.formats.source import ReadOptions
from fstag.io.reading import load_examples, load_labels, load_schema
from tests.io.pipes import pipe_with

SAMPLES = Path(__file__).parent / "samples"
OSLO, ANA = "fly to [Oslo](city)", "[Ana](PER) left [New York](LOC)"
READ = {
    "brat": [ANA + "."],
    "brat/a.txt": [ANA + "."],
    "chinese.bmes": ["[安小雨](NAME)在[北京东城新开发区](LOC)"],
    "dialogflow": [OSLO],
    "label-studio-min.json": [OSLO],
    "label-studio-ner.csv": [OSLO],
    "label-studio.csv": [OSLO],
    "layers.tsv": [ANA],
    "ner-annotator.json": ["fly to [Oslo](CITY)"],
    "nested-layers.tsv": ["[Ana](PER) joined [Leeds United](ORG)"],
    "rasa/nlu.md": ["fly to [NYC](city)", "go to [Oslo](city)"],
    "spacy-utf16.json": ["🎉🎉 fly to [Oslo](CITY) now"],
    "tag-in-the-middle.iob2": [ANA],
    "word-table-indexed.csv": ["[Ana](PER) left", "Hello"],
    "word-table-io.csv": ["[Ana](PER) left [Oslo](LOC)", "Hello"],
    "word-table.csv": ["[Ana](per) left [New York](geo)", "Hello"],
}
SAVES = {
    "plain": str.encode,
    "Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "Unicode text": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
}


def marked(source, **options):
    return [to_markup(example) for example in load_schema(source, ReadOptions(**options)).examples]


def json_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.fixture
def file(tmp_path):
    def write(content, name="file"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return write


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize("name", READ)
def test_a_sample_however_saved(tmp_path, name, save):
    for path in SAMPLES.rglob("*.*"):
        copy = tmp_path / path.relative_to(SAMPLES)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(SAVES[save](path.read_text("utf-8")))
    assert marked(tmp_path / name) == READ[name]


@pytest.mark.parametrize("name", ["word-table.csv", "word-table-io.csv", "label-studio.csv"])
def test_a_table_as_a_workbook_and_with_semicolons(file, workbook, name):
    rows = list(csv.reader((SAMPLES / name).read_text().splitlines()))
    rows.insert(2, [""] * len(rows[0]))
    assert marked(workbook(Sheet=rows)) == READ[name]
    with file("", "semicolons.csv").open("w", newline="") as stream:
        csv.writer(stream, delimiter=";").writerows(rows)
    assert marked(stream.name) == READ[name]


@pytest.mark.parametrize(
    "name, format",
    [("webanno.tsv", "WebAnno"), ("dataturks.json", "Dataturks"), ("luis.json", "LUIS"), ("travel.lu", "LUIS")]
    + [("wit.json", "Wit.ai")],
)
def test_a_rare_format_is_refused_by_name(name, format):
    with pytest.raises(InputError, match=f"{format}.*does not read; "):
        load_examples(SAMPLES / name)


@pytest.mark.parametrize(
    "content, name, wanted",
    [
        ("B-PER Ana\nO left\n", "f", ["[Ana](PER) left"]),
        ("# global.columns = ID FORM UPOS NER\n1\tAna\tPROPN\tB-PER\n2\tleft\tVERB\tO\n", "f", ["[Ana](PER) left"]),
        ("Ana NNP B-NP B-PER\nleft VBD B-VP O\n", "f", ["[Ana](PER) left"]),
        ("Oslo LOC\n\nfly O\nto O\nRome LOC\n", "f", ["[Oslo](LOC)", "fly to [Rome](LOC)"]),
        ("#Oslo: B-LOC\nnow O\n", "f", ["[#Oslo:](LOC) now"]),
        ("2 B-N\n0 E-N\n年 O\n\nvisit O\n北京 S-LOC\n", "f", ["[20](N)年", "visit [北京](LOC)"]),
        ('text,spans\n"  fly to Oslo now","[[9,13,""city""]]"\n', "f.csv", ["  fly to [Oslo](city) now"]),
        ('text,spans\r\n"hi\r\nto Oslo now","[[7,11,""city""]]"\r\n', "f.csv", ["hi\r\nto [Oslo](city) now"]),
        ('text,spans\r\n"hi\r\nto Oslo now","[[6,10,""city""]]"\r\n', "f.csv", ["hi\r\nto [Oslo](city) now"]),
        ("text,spans\nfly to Oslo,\"[(7.0, 11.0, 'city')]\"\n", "f.csv", [OSLO]),
        (f"tags,text\ntravel,{OSLO}\nurgent mail,thanks all\n", "f.csv", [OSLO, "thanks all"]),
        (f'id\ttext\n1\t"Best trip\n2\t{OSLO}\n3\ta 22"\n', "f.tsv", ['"Best trip', OSLO, 'a 22"']),
        ('id\ttext\n1\t"two\nlines to [Oslo](city)"\n', "f.tsv", ["two\nlines to [Oslo](city)"]),
        (f"id,type,message\n1,image,hi\n2,text,{OSLO}\n", "f.csv", ["hi", OSLO]),
        (f"see [24200] and {OSLO}\n", "f", [f"see \\[24200\\] and {OSLO}"]),
        (f"\uf0b7 🩷 {OSLO}", "f", [f"\uf0b7 🩷 {OSLO}"]),
        ("text\r\n[£5](price)\r\n", "f.csv", ["[£5](price)"]),
    ],
)
def test_layouts_that_mislead(file, content, name, wanted):
    with warnings.catch_warnings(action="error"):
        assert marked(file(content, name)) == wanted


@pytest.mark.parametrize(
    "content, name, message",
    [
        (f"{OSLO}\ngo to [Rome](City)\n", "f", r"'city' \(line 1\) and 'City' \(line 2\)"),
        ("to _\nOslo B-city\nnow O\n", "f", "line 1: the tag '_'"),
        ("to -\nOslo B-city\nnow O\n", "f", "line 1: the tag '-' is spaCy's"),
        (f"{OSLO}\nfly [to Oslo](city)\n", "f", "labelled in two ways.*line 1.*line 2"),
        ("nlu:\n- intent: a\n  examples: |\n    - to [Oslo] (city)\n", "f.yml", "line 4: a blank parts"),
        ("to [Oslo] (city)\n", "f", "line 1: broken markup"),
        ("Oslo LOC\n\nfly O\nto O\nRome B-LOC\n", "f", "line 1: the tag 'LOC' lacks the prefix"),
        ("Lima\nRome\n", "f.txt", "no span and no intent"),
        ("id,text\n1,hello\n", "f.csv", "no cell under 'text' marks a span"),
        ("text,city\nto Oslo,Oslo\n", "f.csv", "--support-format values"),
        (f"{OSLO}\n\0\n", "f", "line 2 holds a NUL"),
        (b"\xd0\xcf\x11\xe0 old", "f.xls", "save it as .xlsx"),
        (b"PK\x03\x04 cut", "f.xlsx", "damaged workbook"),
    ],
)
def test_a_slip_is_named(file, content, name, message):
    with pytest.raises(InputError, match=message):
        load_schema(file(content, name))


def test_another_column_of_tags_is_read_on_request():
    assert marked(SAMPLES / "nested-layers.tsv", label_columns=("4",)) == ["Ana joined [Leeds](LOC) United"]


def test_other_code_pages(file):
    with pytest.warns(UserWarning, match="read as Windows-1252.*--encoding"):
        assert marked(file("[£5](price)".encode("cp1252"))) == ["[£5](price)"]
    for encoding in ("cp1251", "shift_jis", "iso2022_jp", "utf-16-le"):
        assert marked(file("в [Омск](city)".encode(encoding)), encoding=encoding) == ["в [Омск](city)"]
    assert marked(file("в [Омск](city)"), encoding="cp1251") == ["в [Омск](city)"]
    with pytest.raises(InputError, match="no encoding 'klingon'"):
        marked(file(OSLO), encoding="klingon")


def test_an_export_that_is_mostly_unopened(file):
    labelled = [{"text": f"to Oslo {number}", "label": [[3, 7, "city"]]} for number in range(30)]
    path = file(json_lines(*labelled, *({"text": f"to Rome {number}", "label": []} for number in range(270))))
    with pytest.raises(InputError, match="270 of the 300.*--unlabelled skip.*--unlabelled keep"):
        load_schema(path)
    assert [len(marked(path, unlabelled=choice)) for choice in ("skip", "keep")] == [30, 300]


def test_prodigys_binary_tasks_on_one_text_are_merged(file):
    spans = [(0, 3, "who", "accept"), (4, 8, "who", "reject"), (9, 13, "city", "accept")]
    tasks = [
        {"text": "Ana left Oslo", "spans": [{"start": start, "end": end, "label": label}], "answer": answer}
        for start, end, label, answer in spans
    ]
    assert marked(file(json_lines(*tasks))) == ["[Ana](who) left [Oslo](city)"]


def test_label_studios_text_key_is_chosen_once_and_no_region_vanishes(file):
    def task(body, kind=None):
        regions = [{"type": kind, "value": {"start": 7, "end": 11, "text": "Oslo", kind: ["city"]}}] if kind else []
        return {"data": {"source": "a much longer note", "body": body}, "annotations": [{"result": regions}]}

    assert marked(file(json.dumps([task("thanks"), task("fly to Oslo", "labels")]))) == ["thanks", OSLO]
    with pytest.raises(InputError, match="'taxonomy' cannot be read"):
        marked(file(json.dumps([task("fly to Oslo", "taxonomy")])))


def test_a_folder_reads_every_name_and_reports_strays(file, tmp_path):
    file("plate [AB 123](plate)", "project/license_plates.txt")
    file("a [loan](product)", "project/requirements_intents.txt")
    file("torch\n", "project/requirements.txt")
    with warnings.catch_warnings(action="error"):
        assert marked(tmp_path / "project") == ["plate [AB 123](plate)", "a [loan](product)"]
    with pytest.warns(UserWarning, match="not read as examples: cities.txt"):
        assert marked(SAMPLES / "mixed") == [OSLO]


def test_a_workbook_of_examples(workbook):
    path = workbook(Notes=[["Read me"]], Data=[["Trips"], [], ["id", "Text", "intent"], [1, OSLO, "go"], [2, 42, None]])
    assert marked(path) == [OSLO, "42"] and load_schema(path).intents == ("go",)
    path = workbook(A=[["text"], [OSLO]], B=[["text"], [ANA]])
    with pytest.raises(InputError, match="--support-sheet"):
        marked(path)
    assert marked(path, sheet="B") == [ANA]


def test_a_column_of_values_per_label(file):
    path = file(
        "id,text,city,who\n1,Ana left oslo for Rome,Oslo; Rome,Ana\n2,thanks,,\n3,Romeo in Rome,Rome,\n", "f.csv"
    )
    wanted = ["[Ana](who) left [oslo](city) for [Rome](city)", "thanks", "Romeo in [Rome](city)"]
    assert marked(path, format="values") == wanted
    assert marked(pandas.read_csv(path), format="values") == wanted
    assert marked(path, format="values", label_columns=("who",))[0] == "[Ana](who) left oslo for Rome"
    with pytest.raises(InputError, match="line 3: the value 'Lima' under 'city' is not in the text 'to Rome'"):
        marked(file("text,city\nto Oslo,Oslo\nto Rome,Lima\n", "f.csv"), format="values")


RASA = r"""nlu:
- intent: travel
  examples: |
    - from [NYC]{"entity": "city", "role": "from", "value": "New York"} on [AB12](flight)
- intent: greet
- synonym: New York
  examples: |
    - big apple
- lookup: city
  examples: |
    - Lima
- regex: flight
  examples: |
    - [a-z]{2}\d+
- regex: help
  examples: |
    - \bhelp\b
"""


def test_rasas_rules_become_values_and_patterns(file):
    with pytest.warns(UserWarning, match="not used: the rules of 'help'"):
        schema = load_schema(file(RASA, "nlu.yml"))
    city, _, flight = schema.labels
    assert schema.tag_set.labels == ("city.from", "flight") and schema.intents == ("greet", "travel")
    assert set(city.values) == {Value("Lima"), *(Value(name, "New York") for name in ("New York", "NYC", "big apple"))}
    assert flight.patterns == (r"(?i)[a-z]{2}\d+",) and schema.examples[0].intent == "travel"


def test_a_rasa_lookup_in_another_file_of_the_project(file, tmp_path):
    file(f"## intent:go\n- {OSLO}\n\n## lookup:city\ndata/cities.lst\n", "data/nlu.md")
    file("Lima\nRome\n", "data/cities.lst")
    assert load_schema(tmp_path / "data/nlu.md").labels == (Label("city", values=(Value("Lima"), Value("Rome"))),)


def test_snips_and_dialogflow_entities_become_values(file, tmp_path):
    wanted = (Label("to", values=(Value("Lima"), Value("New York", "New York"), Value("NYC", "New York"))),)
    yaml = "type: intent\nname: go\nutterances:\n- to [to:place](Oslo)\n---\ntype: entity\nname: place\n"
    assert load_schema(file(yaml + "values:\n- Lima\n- [New York, NYC]\n")).labels == wanted
    entries = [{"value": "Lima", "synonyms": []}, {"value": "New York", "synonyms": ["NYC"]}]
    chunk = {"text": "Oslo", "entity": "place", "slot_name": "to", "alias": "to", "meta": "@place"}
    snips = {"intents": {"go": {"utterances": [{"data": [chunk]}]}}, "entities": {"place": {"data": entries}}}
    assert load_schema(file(json.dumps(snips))).labels == wanted
    file(json.dumps([{"data": [chunk], "isTemplate": False}]), "intents/go_usersays_en.json")
    file(json.dumps(entries), "entities/place_entries_en.json")
    (tmp_path / "file").unlink()
    with warnings.catch_warnings(action="error"):
        schema = load_schema(tmp_path)
    assert schema.labels == wanted and schema.intents == ("go",)


def test_a_file_of_labels_keeps_values_as_written(file):
    yaml = "country:\n  values: [no, 007]\n  threshold: 0.5\ncity: a town\ndate:\n"
    wanted = (Label("country", None, 0.5, (Value("no"), Value("007"))), Label("city", "a town"), Label("date"))
    assert load_labels(file(yaml, "labels.yml")) == wanted
    assert load_labels(file('["city"]', "labels.json")) == (Label("city"),)
    with pytest.raises(InputError, match="labels.yml: label 'city': unknown option 'value'"):
        load_labels(file("city: {value: [Oslo]}", "labels.yml"))


def test_examples_from_python_objects():
    span = {"start": 7, "end": 11, "label": "city"}
    row = {"text": "fly to Oslo", "spans": [span]}
    for source in (
        pandas.DataFrame({"text": [OSLO]}),
        pandas.DataFrame([row]),
        [{"text": "fly to Oslo", "spans": {key: [value] for key, value in span.items()}}],
        datasets.Dataset.from_list([row]).to_iterable_dataset(),
        [{"text": "fly to Oslo", "ents": [span], "tokens": [{"id": 0, "start": 0, "end": 3}]}],
    ):
        assert marked(source) == [OSLO]


def test_files_that_spacy_writes(file):
    tokens = pytest.importorskip("spacy.tokens")
    from spacy.vocab import Vocab

    document = tokens.Doc(Vocab(), ["fly", "to", "Oslo"], [True, True, False], ents=["O", "O", "B-city"])
    assert marked(file(tokens.DocBin(docs=[document]).to_bytes(), "train.spacy")) == [OSLO]
    assert marked(file(json.dumps([document.to_json()]))) == [OSLO]


def test_a_pipe_is_read_once(tmp_path):
    with pipe_with(tmp_path, OSLO.encode()) as pipe:
        assert load_examples(pipe) == [parse_markup(OSLO)]


def test_a_long_cell_leaves_csvs_own_limit_alone(file):
    limit = csv.field_size_limit()
    assert len(load_examples(file(f"text\n{OSLO} {'a' * limit}\n", "f.csv"))[0].text) > limit
    assert csv.field_size_limit() == limit <= 2**17


def test_runs_that_invite_backtracking(file):
    """At this length, work that grows with the square would take hours."""
    count = 200_000
    assert len(split_words("🇳🇴" * count)) == count
    assert not has_span_mark("](" * count)
    assert marked(file(f"text,note\n{OSLO},{'](' * count}\n", "f.csv")) == [OSLO]
    assert marked(file(f"{'id ' * count}\n{OSLO}\n"))[1] == OSLO


def test_tokens_of_an_unspaced_script_survive_a_dataset():
    (example,) = load_examples(fstag.read_examples(SAMPLES / "chinese.bmes"))
    assert (
        [example.text[start:end] for start, end in example.token_offsets] == list(example.tokens) == list(example.text)
    )
