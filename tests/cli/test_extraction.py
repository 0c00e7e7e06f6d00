"""The manual's way from a folder of documents to a workbook, run on the files that it names."""

import re
import shlex
import shutil

import pandas
import pytest
from typer.testing import CliRunner

from fstag.cli.main import app
from tests.tiny import ROOT

pytestmark = pytest.mark.slow

PAGE = (ROOT / "docs" / "extraction.md").read_text("utf-8")
FILES = ROOT / "examples" / "invoices"


def shown_sheets():
    """Each sheet's name, and the rows of the table that follows it."""
    for name, table in re.findall(r"The sheet `(\w+)`[^|]+((?:\|.*\n)+)", PAGE):
        headings, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
        yield name, [dict(zip(headings, row, strict=True)) for row in rows]


def as_shown(value):
    if pandas.isna(value):
        return ""
    if isinstance(value, pandas.Timestamp):
        return value.date().isoformat()
    return value if isinstance(value, str) else f"{value:g}"


def test_the_workbook_is_as_the_manual_shows_it(tmp_path, monkeypatch):
    assert (FILES / "labels.yml").read_text("utf-8") in PAGE
    monkeypatch.chdir(shutil.copytree(FILES, tmp_path / "invoices"))
    (command,) = re.findall(r"^fstag (tag .+)", PAGE, re.MULTILINE)
    result = CliRunner().invoke(app, shlex.split(command))
    assert result.exit_code == 0, result.output

    sheets, shown = pandas.read_excel("invoices.xlsx", sheet_name=None), dict(shown_sheets())
    assert list(sheets) == list(shown) == ["documents", "items"]
    assert sheets["documents"]["due_date"].dtype.kind == "M" and sheets["items"]["unit_price"].dtype.kind == "f"
    for name, rows in shown.items():
        assert sheets[name][list(rows[0])].map(as_shown).to_dict("records") == rows
