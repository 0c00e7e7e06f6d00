"""The walk-through of docs/tables.md, with the default model."""

import re
import shlex
from pathlib import Path

import openpyxl
import pytest
from typer.testing import CliRunner

from fstag.cli.main import app

pytestmark = pytest.mark.slow

PAGE = (Path(__file__).parents[2] / "docs" / "tables.md").read_text("utf-8")


def test_the_command_gives_the_table_that_the_page_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tickets, examples, command = re.findall(r"^```(?:csv|sh)\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)
    Path("tickets.csv").write_text(tickets)
    Path("examples.csv").write_text(examples)
    result = CliRunner().invoke(app, shlex.split(command)[1:], catch_exceptions=False)
    assert (result.exit_code, result.stdout) == (0, "")
    shown = [
        [cell.strip() or None for cell in row.split("|")] for row in re.findall(r"^\|( (?:id|00\d) .*)\|$", PAGE, re.M)
    ]
    rows = list(map(list, openpyxl.load_workbook("tickets.xlsx").active.values))
    assert [row[:-2] for row in rows] == shown and rows[0][-2:] == ["review", "doubt"]
