import csv
import json
import os
from pathlib import Path
from typing import get_args

import pytest
from transformers import pipeline
from typer.testing import CliRunner

import fstag
from fstag.cli.main import app
from fstag.io import lines
from fstag.views import highlight
from fstag.views.outputs import Format
from tests.tiny import SUPPORT, assert_same, spans_of, toy_examples

TEXTS = ["go to rome on friday", "=1+1, [fly] to lima", "a ticket to cairo für today"]


@pytest.fixture
def run(toy_checkpoint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("support.txt").write_text("\n".join(SUPPORT))
    Path("examples.txt").write_text("\n".join(toy_examples(40)))

    def run(command, *arguments, input=None, code=0):
        words = command.split()
        if words[0] in ("tag", "evaluate", "adapt", "export") and "--model" not in words:
            words += ["--model", toy_checkpoint]
        result = CliRunner().invoke(app, [*words, *arguments], input=input, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run


@pytest.fixture(scope="module")
def wanted(toy_checkpoint):
    return pipeline("few-shot-tagging", model=toy_checkpoint)(TEXTS, support=SUPPORT)


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("source", ["arguments", "stdin", "in.txt", "in.csv", "in.jsonl"])
def test_every_source_gives_one_json_line_per_text(run, wanted, monkeypatch, source, streamed):
    if streamed:
        monkeypatch.setattr(lines, "WHOLE_FILE_BYTES", 10)
    encoding = "utf-8-sig" if streamed else "utf-16"
    Path("in.txt").write_text("\r\n".join(TEXTS), encoding)
    Path("in.csv").write_text(
        "Export\n\nid;text\n" + "".join(f"{n};{text}\n" for n, text in enumerate(TEXTS)), encoding
    )
    Path("in.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in TEXTS), encoding)
    arguments = {"arguments": TEXTS, "stdin": []}.get(source, ["--input", source])
    result = run("tag --support support.txt --json", *arguments, input="\n".join(TEXTS).encode())
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    keys = ["id", "text", "entities"] if source == "in.csv" else ["text", "entities"]
    assert [list(row) for row in rows] == [keys] * 3 and [row["text"] for row in rows] == TEXTS
    assert_same([row["entities"] for row in rows], wanted)


@pytest.mark.parametrize("name", ["out.jsonl", "out.json", "out.txt", "out.csv", "out.tsv", "out.csv.gz", "out.conll"])
def test_output_reads_back_as_examples(run, wanted, name):
    run(f"tag --support support.txt --output {name}", *TEXTS)
    rows = fstag.read_examples(name)
    values = [[(row["text"][s["start"] : s["end"]].replace(" ", ""), s["label"]) for s in row["spans"]] for row in rows]
    assert any(values) and values == [
        [(e["word"].replace(" ", ""), e["entity_group"]) for e in each] for each in wanted
    ]
    if name != "out.conll":
        assert list(rows["text"]) == TEXTS
        assert [[tuple(span.values()) for span in spans] for spans in rows["spans"]] == list(map(spans_of, wanted))


def test_a_tagged_csv_keeps_the_other_columns_and_holds_no_formula(run):
    Path("in.csv").write_text("Id,Body,Note\n7,+thanks,@cmd\n")
    run("tag --support support.txt --input in.csv --column body --output out.csv --threshold 1")
    assert list(csv.reader(Path("out.csv").read_text("utf-8-sig").splitlines())) == [
        ["Id", "Body", "Note"],
        ["7", "'+thanks", "'@cmd"],
    ]


@pytest.mark.parametrize("format", sorted(set(get_args(Format)) - {"records"}))
def test_no_output_passes_on_control_codes_or_markup(run, format):
    output = run(
        f"tag --support support.txt --threshold 1 --format {format}", "\x1b]0;x\x07\x9b\u202e [red]<script>"
    ).stdout
    assert not set("\x1b\x07\x9b\u202e") & set(output) and ("red" in output or format == "spans")
    assert format != "html" or "<script>" not in output


def test_a_file_of_labels_gives_patterns_and_canonical_values(run):
    Path("labels.yml").write_text("city: {values: {Roma: [rome]}}\ndate: {patterns: ['d\\d+']}\n")
    printed = run(
        "tag --support support.txt --labels labels.yml --device cpu --format table", "go to rome on d42"
    ).stdout
    assert printed.startswith("text,city,date,review,doubt\ngo to rome on d42,Roma,d42,")


def test_thresholds_by_label(run):
    assert (
        run("tag --support support.txt --threshold 0 --threshold date=1", TEXTS[0]).stdout
        == "go to [rome](city) on friday\n"
    )


@pytest.mark.parametrize(
    "command, message",
    [
        ("tag --support nowhere.txt hi", "no file or folder nowhere.txt"),
        ("tag --support broken.txt hi", "broken.txt: line 2: broken markup"),
        ("tag hi", "--support FILE"),
        ("tag --support support.txt --input nowhere.txt", "no file or folder nowhere.txt"),
        ("tag --support support.txt --input broken.txt --input-format jsonl", "broken.txt: line 1: broken JSON"),
        ("tag --support support.txt --output examples.txt hi", "exists"),
        ("tag --support support.txt --output support.txt --force hi", "also an input"),
        ("tag --support support.txt --threshold town=0.5 hi", "'town'"),
        ("tag --support support.txt --threshold high hi", "--threshold"),
        ("tag --support support.txt --model ./nowhere hi", "no bundled checkpoint"),
        ("tag --support support.txt --device nowhere hi", "the device 'nowhere' cannot be used"),
        ("evaluate", "give a file"),
        ("episodes broken.txt --output out.json", "line 2: broken markup"),
        ("train --encoder . --train examples.txt --output out --set typo=1", "unknown setting 'typo'"),
        ("adapt --support support.txt --output .", "exists"),
    ],
)
def test_a_mistake_is_one_message_and_changes_no_file(run, command, message):
    Path("broken.txt").write_text("fine\n[Oslo](\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run(command, code=2)
    assert message in result.stderr and result.stderr.count("\n") == 1 and result.stdout == ""
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_an_interrupted_run_leaves_the_old_output(run, monkeypatch):
    def interrupted(*arguments):
        raise KeyboardInterrupt

    Path("out.html").write_text("old")
    monkeypatch.setattr(highlight, "page_item", interrupted)
    run("tag --support support.txt --output out.html --force hi", code=130)
    assert Path("out.html").read_text() == "old" and len(os.listdir()) == 3


def test_evaluate_in_its_three_ways(run, toy_checkpoint):
    tagger = pipeline("few-shot-tagging", model=toy_checkpoint)
    run("episodes examples.txt --episodes 3 --output episodes.json")
    for arguments, report in (
        ("examples.txt", tagger.cross_validate("examples.txt")),
        ("examples.txt --support support.txt", tagger.evaluate("examples.txt", support=SUPPORT)),
        ("episodes.json", tagger.evaluate_episodes("episodes.json")),
    ):
        printed = json.loads(run(f"evaluate {arguments} --json").stdout)
        assert printed.pop("method") and printed == json.loads(json.dumps(report.to_dict()))
        table = run(f"evaluate {arguments}").stdout
        assert "city" in table and f"{100 * report.f1:.1f}" in table


def test_train_then_adapt_then_export_then_tag(run, encoder):
    run("episodes examples.txt --episodes 3 --output episodes.json")
    sources = "--train episodes.json --train examples.txt --fixed-episodes --validation episodes.json"
    run(f"train --model ltapnet --set pairwise=false --encoder {encoder()} {sources} --steps 2 --output trained")
    run("adapt --model trained --support support.txt --steps 2 --output adapted")
    run("export --model adapted --output exported")
    printed = run("tag --model exported --backend onnx --json", *TEXTS).stdout
    found = [json.loads(line)["entities"] for line in printed.splitlines()]
    trained, adapted = (
        pipeline("few-shot-tagging", model=name, backend="torch")(TEXTS, support=SUPPORT)
        for name in ("trained", "adapted")
    )
    assert any(found) and adapted != trained
    assert_same(found, adapted)
    assert json.loads(Path("exported/config.json").read_text())["pairwise"] is False
