"""The manual's walk-throughs, from the files that they show to the results that they show."""

import csv
import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from fstag.cli.main import app
from tests.tiny import DATA, ROOT, needs_data

pytestmark = pytest.mark.slow

# A block is a file if the sentence before it ends in the file's name.
FILE = re.compile(r"`(\w+\.\w+)`:\n\n```\w+\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read_page(name):
    """Its files by name, and the arguments of its commands."""
    page = (ROOT / "docs" / name).read_text("utf-8")
    return dict(FILE.findall(page)), re.findall(r"^fstag ((?:tag|evaluate|redact) .+)", page, re.MULTILINE)


def run(command):
    result = CliRunner().invoke(app, [*shlex.split(command), "--backend", "torch"])
    assert result.exit_code == 0, result.output
    return result.stdout


def test_redaction():
    files, (command, *_) = read_page("redaction.md")
    wanted = files.pop("redacted.csv")
    for name, content in files.items():
        Path(name).write_text(content, "utf-8")
    run(command)
    assert Path("redacted.csv").read_text("utf-8-sig") == wanted


def test_the_assistant():
    files, (evaluate, parse) = read_page("assistant.md")
    for name in ("nlu.yml", "messages.csv"):
        Path(name).write_text(files[name], "utf-8")
    assert "Intent accuracy" in run(evaluate) and "all intents" in Path("report.html").read_text("utf-8")
    run(parse)
    rows = csv.reader(Path("parsed.csv").read_text("utf-8-sig").splitlines())
    assert [",".join(row[:-3]) for row in rows] == files["parsed.csv"].splitlines()


@needs_data
def test_the_assistant_on_rasas_sample_bot():
    files, (_, parse) = read_page("assistant.md")
    Path("nlu.yml").symlink_to(DATA / "RasaHQ" / "financial-demo" / "data" / "nlu" / "nlu.yml")
    Path("messages.csv").write_text(files["messages.csv"], "utf-8")
    run(f"{parse} --model small")
    first = Path("parsed.csv").read_text("utf-8").splitlines()[1].split(",")
    assert "transfer_money" in first and "Maria" in first
