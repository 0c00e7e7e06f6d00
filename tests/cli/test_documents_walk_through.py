"""The walk-through of docs/documents.md, with the default model."""

import re
import shlex
from pathlib import Path

import openpyxl
from typer.testing import CliRunner

from fstag.cli.main import app
from fstag.io.tables import cell_text
from fstag.io.texts import read_texts
from tests.io.documents import docx_bytes, pdf_bytes

PAGE = (Path(__file__).parents[2] / "docs" / "documents.md").read_text("utf-8").split("## What is read")[0]
FILES = dict(re.findall(r"`(\w+\.\w+)`:\n\n```\w+\n(.*?)\n```", PAGE, re.DOTALL))


def make_documents(folder):
    pdf_rows, word_rows = (
        [line.split(" | ") for line in FILES[name].splitlines()] for name in ("order.pdf", "letter.docx")
    )
    placed = [(50 + 170 * x, 750 - 18 * y, cell) for y, row in enumerate(pdf_rows) for x, cell in enumerate(row)]
    folder.mkdir()
    (folder / "mail.eml").write_text(FILES["mail.eml"], "utf-8")
    (folder / "order.pdf").write_bytes(pdf_bytes(placed))
    (folder / "letter.docx").write_bytes(docx_bytes(*(row[0] if len(row) == 1 else [row] for row in word_rows)))
    (folder / "scan.pdf").write_bytes(pdf_bytes(lambda canvas: canvas.circle(300, 400, 100)))


def shown_tables():
    for table in re.findall(r"(?:^\|.*\|\n)+", PAGE, re.MULTILINE):
        header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
        yield [dict(zip(header, row, strict=True)) for row in rows]


def rows_of(sheet):
    header, *rows = sheet.values
    return [dict(zip(header, map(cell_text, row), strict=True)) for row in rows]


def test_the_command_gives_the_workbook_that_the_page_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_documents(Path("orders"))
    for name in ("order.pdf", "letter.docx"):
        assert [row.text for row in read_texts(Path("orders", name))] == [FILES[name]]
    Path("labels.yml").write_text(FILES["labels.yml"])
    (command,) = re.findall(r"^fstag (tag .+)", PAGE, re.MULTILINE)
    result = CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)
    assert result.exit_code == 0 and "scan.pdf was not read: it is a scan" in result.stderr
    book = openpyxl.load_workbook("orders.xlsx")
    assert book.sheetnames == ["documents", "item", "not read"]
    for shown, sheet in zip(shown_tables(), book.worksheets[:2], strict=True):
        assert [{name: row[name] for name in shown[0]} for row in rows_of(sheet)] == shown
    assert "due: missing" in rows_of(book["documents"])[0]["review"]
