"""The examples in the README and the manual, run as they stand. `mkdocs build --strict` checks the links."""

import ast
import re
import runpy
import shlex
from itertools import takewhile
from pathlib import Path
from unittest.mock import ANY

import pandas
import pytest
from typer.testing import CliRunner

import fstag
from fstag.cli.main import app
from tests.tiny import ROOT

README, DOCS = ROOT / "README.md", ROOT / "docs"
PAGES = [README, *sorted(DOCS.glob("*.md"))]
# A block is a file if the sentence before it ends in the file's name.
FILE = re.compile(r"`(\w+\.\w+)`:\n\n```\w+\n(.*?)^```", re.DOTALL | re.MULTILINE)
COMMAND_AND_OUTPUT = re.compile(r"^```sh\nfstag ([^\n]+)\n```\n\n```\w+\n(.*?)^```", re.DOTALL | re.MULTILINE)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def write_files_of(page):
    for name, content in FILE.findall(page.read_text("utf-8")):
        Path(name).write_text(content, "utf-8")


def run(command):
    result = CliRunner().invoke(app, shlex.split(command))
    assert result.exit_code == 0, result.output
    return result.stdout


def matcher(shown):
    """`...` stands for any value, and a score may be rounded."""
    if isinstance(shown, dict):
        return {
            key: pytest.approx(part, abs=0.01) if is_score(key, part) else matcher(part) for key, part in shown.items()
        }
    if isinstance(shown, list | tuple):
        return type(shown)(map(matcher, shown))
    return ANY if shown is ... else shown


def is_score(key, value):
    return key in ("score", "confidence", "doubt") and isinstance(value, float)


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_examples(page):
    """Lines of comment straight under an expression show its value."""
    write_files_of(page)
    names = {}
    for block in blocks(page, "python"):
        for statement in ast.parse(block).body:
            below = block.splitlines()[statement.end_lineno :]
            shown = "".join(line[1:] for line in takewhile(lambda line: line.startswith("#"), below))
            if shown and isinstance(statement, ast.Expr):
                assert eval(ast.unparse(statement), names) == matcher(ast.literal_eval(shown.strip()))
            else:
                exec(ast.unparse(statement), names)


@pytest.mark.slow
def test_the_readmes_commands():
    examples = ["pay [Ana](person) now", "send it to [Bo Li](person)", "hello"]
    Path("nlu.yml").write_text("nlu:\n- intent: pay\n  examples: |\n" + "".join(f"    - {each}\n" for each in examples))
    Path("messages.csv").write_text("id,text\n1,send it to Maria\n")
    commands = re.findall(r"\bfstag ((?:tag|evaluate|redact) [^#\n]+)", "".join(blocks(README, "sh")))
    first, scores, _, _ = map(run, commands)
    assert first == "will it [snow](weather) in [Oslo](city) [tomorrow](date)\n" and "person" in scores
    assert pandas.read_excel("tagged.xlsx")["person"].tolist() == ["Maria"]
    assert "1,send it to <person>" in Path("redacted.csv").read_text("utf-8")


@pytest.mark.slow
def test_the_tutorials_commands():
    page = DOCS / "tutorial.md"
    write_files_of(page)
    steps = COMMAND_AND_OUTPUT.findall(page.read_text("utf-8"))
    assert len(steps) == 3
    for command, shown in steps:
        assert re.sub(r"(?m),[\d.]+$", ",...", run(command).replace("\r\n", "\n")) == shown


def test_the_quick_start(capsys):
    runpy.run_path(str(ROOT / "examples" / "quick_start.py"))
    assert "('Oslo', 'city'" in capsys.readouterr().out


def test_the_api_reference_has_every_public_name_once():
    listed = re.findall(r"^::: fstag\.(\w+)$", (DOCS / "api.md").read_text("utf-8"), re.MULTILINE)
    assert sorted(listed) == sorted(fstag.__all__)
