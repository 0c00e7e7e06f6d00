"""From an input's rows to an output's. A stand-in takes the model's place, so that the right cells are known."""

import csv
import datetime
import gzip
import json
import os
from pathlib import Path

import openpyxl
import pandas
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fstag import InputError, Label, Value
from fstag.cli import progress
from fstag.core.markup import to_markup
from fstag.io import lines
from fstag.io.formats.source import ReadOptions
from fstag.io.reading import load_examples
from fstag.io.texts import read_texts
from fstag.views.frames import tag_table
from fstag.views.outputs import Output
from fstag.views.tagged import Heading, tag_rows
from tests.cli.tagging import MESSAGES, StandIn, cells_of, records
from tests.io.pipes import pipe_into, pipe_with


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.csv.gz", "out.xlsx"])
def test_each_table_in_each_kind_of_file(run, name):
    formula = "=1+1" if name == "out.xlsx" else "'=1+1"
    wanted = {
        "table": [
            ["id", "text", "city", "city_tagged", "price", "review", "doubt"],
            ["007", "Oslo to NYC for 20", "home", "Oslo; New York", "20", "", "0"],
            [*[""] * 6, "0"],
            ["9", "thanks", formula, "", "", "", "0"],
        ],
        "spans": [
            ["id", "city", "row", "label", "value", "word", "start", "end", "score"],
            ["007", "home", "1", "city", "Oslo", "Oslo", "0", "4", "0.5"],
            ["007", "home", "1", "city", "New York", "NYC", "8", "11", "0.5"],
            ["007", "home", "1", "price", "20", "20", "16", "18", "0.5"],
        ],
        "redacted": [
            ["id", "text", "city"],
            ["007", "<city> to <city> for <price>", "home"],
            [""] * 3,
            ["9", "thanks", formula],
        ],
    }
    for format, cells in wanted.items():
        run(f"--input in.csv --format {format} --output {name} --force")
        assert cells_of(name) == cells


def test_a_workbook_keeps_text_as_text_and_numbers_and_dates_as_they_are(run):
    book, day = openpyxl.Workbook(), datetime.datetime(2024, 3, 1)
    for row in (["Export"], [], ["id", "zip", "day", "sum", "message"], ["007", 42, day, -12.5, "=Oslo 007"]):
        book.active.append(row)
    book.active["B4"].number_format, book.active["E4"].data_type = "00000", "s"
    book.save("in.xlsx")
    assert "left out as a title above the header: 'Export'" in run("--input in.xlsx --output out.xlsx").stderr
    cells = openpyxl.load_workbook("out.xlsx").active[2]
    assert [cell.value for cell in cells] == ["007", 42, day, -12.5, "=Oslo 007", "Oslo", "007", None, 0]
    assert "".join(cell.data_type for cell in cells) == "sndnsssnn" and cells[1].number_format == "00000"


def test_numbers_are_unchanged_and_formulas_defused(run):
    Path("in.csv").write_text("text,a,b,c,d\nhi,-12.50,+4712345678,-1+cmd|x,@SUM(A1)\n")
    run("--input in.csv --output out.csv")
    assert cells_of("out.csv")[1] == ["hi", "-12.50", "+4712345678", "'-1+cmd|x", "'@SUM(A1)"]


def test_every_column_comes_through_under_a_name_of_its_own(run):
    Path("in.csv").write_text(",text,english,note,note\n0,hola,  to Oslo,a,b\n")
    run("--input in.csv --column english --output out.csv")
    assert cells_of("out.csv") == [
        ["column_1", "text", "english", "note", "note_5"],
        ["0", "hola", "  to [Oslo](city)", "a", "b"],
    ]
    run("--input in.csv --column english --output out.jsonl")
    (record,) = records(Path("out.jsonl").read_text())
    assert (record["text"], record["entities"][0]["start"]) == ("hola", 5)
    for name in ("out.csv", "out.jsonl"):
        assert [to_markup(example).strip() for example in load_examples(name)] == ["to [Oslo](city)"]


def test_a_table_with_its_own_name_for_the_text_reads_back(run):
    Path("in.csv").write_text("id,body\n1,hello\n2,to Oslo\n")
    run("--input in.csv --column body --output out.csv")
    with pytest.warns(UserWarning, match="so 'body' is read"):
        assert list(map(to_markup, load_examples("out.csv"))) == ["hello", "to [Oslo](city)"]


def test_a_table_of_values_reads_back(run):
    run("--output out.xlsx", "Oslo for 20 or 30", "thanks")
    examples = load_examples("out.xlsx", ReadOptions("values"))
    assert list(map(to_markup, examples)) == ["[Oslo](city) for [20](price) or [30](price)", "thanks"]


def test_the_first_line_that_names_a_text_column_is_the_header(run):
    Path("in.csv").write_text("id,type,message\n1,image,hi\n2,text,fly to Oslo\n")
    assert run("--input in.csv").stdout == "hi\nfly to [Oslo](city)\n"


@pytest.mark.parametrize("content", ["id,body\n1,hi\n2,text\n", "id,body\n\n2,text\n", "body\nhi\nmessage\nbye\n"])
def test_a_row_of_data_is_never_the_header(run, content):
    Path("in.csv").write_text(content)
    assert "no column is called 'text'" in run("--input in.csv", code=2).stderr


def test_every_key_of_a_record_comes_through(run):
    given = [{"id": 7, "text": None}, {"id": 8, "text": "Oslo", "meta": {"a": [1]}, "entities": "old"}]
    Path("in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in given))
    run("--input in.jsonl --output out.json")
    first, second = json.loads(Path("out.json").read_text())
    assert first == {"id": 7, "text": None, "entities": []}
    assert list(second) == ["id", "text", "meta", "input_entities", "entities"] and second["meta"] == {"a": [1]}
    piped = run("--input-format jsonl --format table", input=Path("in.jsonl").read_text()).stdout
    assert piped == 'id,text,meta,entities,city,price,review,doubt\n7,,,,,,,0\n8,Oslo,"{""a"": [1]}",old,Oslo,,,0\n'


PIECES = [*'ab ,;|\t"\n\r[]()\\=-é北🎉\x1b\u2028', "\r\n", "Oslo", "007", "text", "_x0041_"]
CELLS = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".jsonl", ".json"])
@settings(max_examples=25, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(rows=st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4))
def test_rows_columns_and_text_survive_each_round_trip(tmp_path, suffix, rows):
    wanted = [{"id": str(number), "text": text, "note": note} for number, (text, note) in enumerate(rows)]
    with (tmp_path / "in.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([["id", "text", "note"], *(row.values() for row in wanted)])
    texts, path = read_texts(tmp_path / "in.csv"), tmp_path / f"out{suffix}"
    Output.to(path, "table").write(Heading(texts, StandIn.schema), tag_rows(StandIn(), list(texts)))
    back = read_texts(path)
    assert back.columns == ("id", "text", "note", "city", "price", "review", "doubt")
    assert [{name: row.cells[name] or "" for name in texts.columns} for row in back] == wanted


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize(
    "name, content, message",
    [
        ("in.csv", b"id,text\n" + b"1,hi\n" * 1600 + b"2,a, b\n", "in.csv: line 1602: 3 cells under 2 columns"),
        ("in.jsonl", b'{"text": "hi"}\n' * 1600 + b'{"text": ["a"]}\n', "in.jsonl: line 1601: expected a text"),
        ("in.txt.gz", gzip.compress(b"hi\n" * 1600)[:-6], "in.txt.gz: broken gzip"),
    ],
    ids=["csv", "jsonl", "gzip"],
)
def test_a_file_is_checked_through_before_a_model_loads(run, loads, monkeypatch, name, content, message, streamed):
    if streamed:
        monkeypatch.setattr(lines, "WHOLE_FILE_BYTES", 10)
    Path(name).write_bytes(content)
    assert message in run(f"--input {name}", code=2).stderr and not loads


@pytest.mark.parametrize(
    "command, message",
    [
        ("--input in.csv --output out.parquet", "does not write .parquet"),
        ("--input in.csv --output out.csv --json", "cannot hold the format jsonl"),
        ("--input in.csv --output out.html --format redacted", "cannot hold the format redacted"),
        ("--input long.txt --output out.xlsx", "cell holds 32,767 characters"),
        ("--input in.csv --output nowhere/out.csv", "no folder nowhere"),
        ("--input support --format redacted --output in.csv/clean", "in.csv/clean cannot be written"),
        ("--input support --format redacted --output support/clean", "overlap"),
        ("--support support --output support/a.txt --force hi", "also an input"),
        ("--support support --output link.txt --force hi", "also an input"),
        ("--input in.csv --output new/", "names a folder"),
        ("--input in.csv --format records", "needs labels that have a record"),
        ("--input in.csv --now-column sent", "no column 'sent'"),
        ("--input in.csv --now-column city", "line 2, column 'city': 'home' is no date"),
        ("--input empty.csv", "empty.csv: it is empty"),
        ("order.pdf", "put --input before it"),
        ("in.csv", "put --input before it"),
        ("mesages.csv", "put --input before it"),
        ("--label a,b hi", "repeat it"),
        ("--labels city hi", "write --label NAME"),
        ("--support support --label City hi", "differ only in spelling"),
        ("--support support --intents hi", "needs examples with intents"),
        ("--intents --format markup hi", "no place for --intents"),
    ],
)
def test_a_mistake_is_found_before_a_model_loads(run, loads, command, message):
    Path("long.txt").write_text("a" * 40_000)
    Path("empty.csv").write_text("\n,,\n")
    Path("support").mkdir()
    Path("support/a.txt").write_text("to [Oslo](city)")
    Path("link.txt").symlink_to("support/a.txt")
    before = sorted(Path().rglob("*"))
    assert message in run(command, code=2).stderr
    assert not loads and sorted(Path().rglob("*")) == before and Path("link.txt").read_text() == "to [Oslo](city)"


@pytest.mark.parametrize("model", ["", "--model small"])
def test_with_nothing_to_tag_no_model_loads(run, loads, model):
    assert "--label NAME" in run("hello", task=model, code=2).stderr and not loads


def test_labels_examples_and_rules_reach_the_model(run, loads):
    Path("labels.yml").write_text("code: {patterns: ['\\d+']}")
    Path("nlu.md").write_text("## intent:go\n- to [Oslo](city)\n## lookup:city\n- Lima\n")
    run(
        "--support nlu.md --labels labels.yml --device cpu -e [Ana](who) hi", "--label", "day=a day, or a date", task=""
    )
    ((model, support, *_, labels, device),) = loads
    assert (model, device, support.intents) == (None, "cpu", ("go",))
    assert support.labels == (Label("city", values=(Value("Lima"),)), Label("who"))
    assert labels == (Label("code", patterns=("\\d+",)), Label("day", "a day, or a date"))


def test_intents(run):
    assert run("--intents --format table Oslo hi").stdout.splitlines() == [
        "text,city,price,intent,confidence,review,doubt",
        "Oslo,Oslo,,go,0.75,,0",
        "hi,,,,0.75,,0",
    ]
    for name in ("out.jsonl", "out.csv", "out.conll"):
        run(f"--intents --output {name} Oslo hi")
        assert [example.intent for example in load_examples(name)] == ["go", ""]


def test_redaction_changes_nothing_else_and_leaves_no_copy(run):
    Path("in.txt").write_bytes(b"to Oslo \x1b\r\n\r\n  fine")
    run("--input in.txt --format redacted --output out.txt")
    assert Path("out.txt").read_bytes() == b"to <city> \x1b\r\n\r\n  fine"
    given = '{"id": 1, "body": "to Oslo", "text": "to Oslo"}\n{"body": 20}\n'
    printed = run("--input-format jsonl --column body --format redacted", input=given).stdout
    assert records(printed) == [{"id": 1, "body": "to <city>", "text": "to <city>"}, {"body": "<price>"}]


def test_a_folder_of_documents(run):
    Path("docs/sub").mkdir(parents=True)
    Path("docs/a.txt").write_bytes(b"Dear all,\r\nto Oslo")
    Path("docs/sub/b.log").write_text("for 20", "utf-16")
    Path("docs/c.pdf").write_bytes(b"%PDF-1.7 Oslo")
    assert "c.pdf was not read: it is damaged" in run("--input docs --format spans --output out.csv").stderr
    assert [row[:6] for row in cells_of("out.csv")[1:]] == [
        ["a.txt", "1", "city", "Oslo", "Oslo", "14"],
        ["sub/b.log", "2", "price", "20", "20", "4"],
    ]
    run("--input docs --format redacted --output clean")
    written = {path.as_posix(): path.read_bytes() for path in Path("clean").rglob("*.*")}
    assert written == {"clean/a.txt": b"Dear all,\r\nto <city>", "clean/sub/b.log": b"for <price>"}


@pytest.mark.parametrize("output", ["red.v2/", "made.v3"])
def test_a_folder_with_a_dot_in_its_name_is_written_as_a_folder(run, output):
    Path("docs").mkdir()
    Path("made.v3").mkdir()
    Path("docs/a.txt").write_text("to Oslo")
    run(f"--input docs --format redacted --output {output}")
    assert Path(output, "a.txt").read_text() == "to <city>"


def test_redaction_never_replaces_a_file_that_an_input_links_to(run):
    for folder in ("raw", "picked"):
        Path(folder).mkdir()
    Path("raw/a.txt").write_text("to Oslo")
    Path("picked/a.txt").symlink_to("../raw/a.txt")
    run("--input picked --format redacted --output raw --force", code=2)
    assert Path("raw/a.txt").read_text() == "to Oslo"


def test_an_error_in_tagging_names_its_row(run, monkeypatch):
    def refuse(word):
        def tag(self, texts):
            if any(word in text for text in texts):
                raise InputError("it ran too long")
            return [[] for _ in texts]

        monkeypatch.setattr(StandIn, "__call__", tag)

    refuse("thanks")
    assert run("--input in.csv", code=2).stderr == "error: line 4: it ran too long\n"
    refuse("")
    assert run("--input in.csv", code=2).stderr == "error: it ran too long\n"


def test_pipes_as_input_and_output(run, tmp_path):
    with pipe_with(tmp_path, "text;id\nв Oslo;1\n".encode("cp1251")):
        assert run("--input pipe --column text --encoding cp1251").stdout == "в [Oslo](city)\n"
    os.remove("pipe")
    received = []
    with pipe_into(tmp_path, received):
        run("--output pipe Oslo")
    assert received == [b"[Oslo](city)\n"]


def test_a_line_is_answered_before_the_next_arrives(tmp_path):
    read_end, write_end = os.pipe()
    batches = read_texts(Path(f"/dev/fd/{read_end}"), live=True).batches()
    os.write(write_end, b"one\r\ntw")
    assert [row.text for row in next(batches)] == ["one"]
    os.write(write_end, b"o")
    os.close(write_end)
    assert [row.text for batch in batches for row in batch] == ["two"]
    os.close(read_end)


def test_progress_is_logged_when_stderr_is_no_terminal(run, monkeypatch):
    Path("in.txt").write_text("hi\n" * 1100)
    assert run("--input in.csv").stderr == ""
    monkeypatch.setattr(progress, "FIRST_SECONDS", 0)
    logged = run("--input in.txt").stderr.splitlines()
    assert logged[0].startswith("tagged 512 of 1100 texts") and logged[-1].startswith("tagged 1100 of 1100 texts")


def test_data_frames():
    columns = {"n": pandas.array([1, None], "Int64"), 5: pandas.Categorical(["a", "b"]), "body": ["Oslo 20", None]}
    frame = pandas.DataFrame(columns, index=["x", "x"])
    before = frame.copy()
    table = tag_table(StandIn(), frame, "body")
    pandas.testing.assert_frame_equal(table, frame.assign(city=["Oslo", ""], price=["20", ""], review="", doubt=0))
    spans = tag_table(StandIn(), frame, "body", format="spans")
    pandas.testing.assert_frame_equal(spans[["n", 5]], frame.iloc[[0, 0], :2])
    assert list(spans["value"]) == ["Oslo", "20"] and "body" not in spans
    with pytest.warns(UserWarning, match="not searched"):
        redacted = tag_table(StandIn(), frame, "body", format="redacted")
    pandas.testing.assert_frame_equal(redacted, frame.assign(body=["<city> <price>", None]))
    pandas.testing.assert_frame_equal(frame, before)
    with pytest.raises(InputError, match="no column is called 'text'"):
        tag_table(StandIn(), frame)


def test_a_data_frame_from_a_file_or_a_list(tmp_path):
    (tmp_path / "in.csv").write_text(MESSAGES)
    assert list(tag_table(StandIn(), tmp_path / "in.csv")["id"]) == ["007", "", "9"]
    assert list(tag_table(StandIn(), pandas.Series(["NYC", None]), intents=True)["intent"]) == ["go", ""]
    assert list(tag_table(StandIn(), [], format="spans")) == ["row", "label", "value", "word", "start", "end", "score"]
