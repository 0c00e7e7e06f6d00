"""Cells and keys that are not tagged come through as they came."""

import datetime
import errno
import io
import os
import tempfile
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill

from fstag.io.texts import listed_texts, read_texts
from fstag.views.outputs import Output
from fstag.views.tagged import Heading, tag_rows
from tests.cli.tagging import StandIn, cells_of, records

FORMATS = {
    "share": (0.15, "0%"),
    "ssn": (12345678, r"000\-00\-0000"),
    "price": (1234.5, '"$"#,##0.00'),
    "when": (datetime.datetime(2024, 3, 4, 5, 6), "dd/mm/yy hh:mm"),
    "took": (datetime.timedelta(hours=30), "[h]:mm"),
    "id": (1234567890123456, "0"),
    "failed": ("#N/A", "General"),
    "double": ("=B2*2", "General"),
    "link": ("click", "General"),
    "salary": (99000, "General"),
}


def save_styled_workbook(title_rows=0):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append(["text", *FORMATS])
    sheet.append(["to Oslo", *(value for value, _ in FORMATS.values())])
    sheet.append(["hidden row"])
    for cell, (_, number_format) in zip(sheet[2][1:], FORMATS.values(), strict=True):
        cell.number_format = number_format
    sheet["A2"].font, sheet["B3"].fill = Font(italic=True, color="FF0000"), PatternFill("solid", fgColor="FFFF00")
    if title_rows:
        sheet.insert_rows(1, title_rows)
    row = 2 + title_rows
    sheet[f"J{row}"].hyperlink, sheet[f"A{row}"].comment = "https://example.com/Oslo", Comment("in Oslo", "Ana")
    sheet.column_dimensions["K"].hidden, sheet.column_dimensions["A"].width = True, 33
    sheet.row_dimensions[row + 1].hidden = True
    book.save("in.xlsx")


def look(cell):
    link, note = cell.hyperlink and cell.hyperlink.target, cell.comment and cell.comment.text
    return cell.value, cell.data_type, repr(cell.font), repr(cell.fill), link, note


def test_the_columns_of_a_workbook_look_as_they_did(run):
    save_styled_workbook()
    run("--input in.xlsx --output out.xlsx")
    given, written = (openpyxl.load_workbook(name).active for name in ("in.xlsx", "out.xlsx"))
    for before, after in zip(given["A2:K3"], written["A2:K3"], strict=True):
        assert list(map(look, after)) == list(map(look, before))
    assert [cell.number_format for cell in written[2][1:8]] == [cell.number_format for cell in given[2][1:8]]
    assert [name for name, column in written.column_dimensions.items() if column.hidden] == ["K"]
    assert [number for number, row in written.row_dimensions.items() if row.hidden] == [3]
    assert written.column_dimensions["A"].width == 33 and written["L2"].value == "Oslo"
    run("--input in.xlsx --output out.csv")
    assert cells_of("out.csv")[1][2] == "012-34-5678"


def test_a_formula_that_moved_is_not_run_on_other_cells(run):
    save_styled_workbook(title_rows=2)
    run("--input in.xlsx --output out.xlsx")
    written = openpyxl.load_workbook("out.xlsx").active
    assert written["I2"].data_type == "s" and written["J2"].hyperlink.target == "https://example.com/Oslo"


def test_a_redacted_workbook_hides_nothing(run):
    save_styled_workbook()
    run("--input in.xlsx --format redacted --output out.xlsx")
    written = openpyxl.load_workbook("out.xlsx").active
    assert not any(cell.hyperlink or cell.comment or cell.data_type == "f" for cell in written[2])
    assert not any(one.hidden for one in (*written.column_dimensions.values(), *written.row_dimensions.values()))


def test_a_stray_cell_adds_one_row_and_one_column(run):
    book = openpyxl.Workbook()
    for row in (["id", None, "text"], [1, None, "Oslo"], [], [2, None, "hi"]):
        book.active.append(row)
    book.active["XFD1048576"] = "x"
    book.save("in.xlsx")
    run("--input in.xlsx --output out.csv")
    assert cells_of("out.csv") == [
        ["id", "column_2", "text", "column_16384"],
        ["1", "", "[Oslo](city)", ""],
        ["", "", "", ""],
        ["2", "", "hi", ""],
        ["", "", "", "x"],
    ]


@pytest.mark.parametrize("piece", ["a\r\n", "a\x1b"])
def test_a_cell_holds_as_many_characters_whatever_they_are(run, piece):
    text = piece * 10_000
    run("--output out.xlsx", text)
    assert [row.text for row in read_texts(Path("out.xlsx"))] == [text]


def test_no_file_with_a_name_holds_the_rows_of_a_workbook(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    texts, stream, seen = listed_texts(["Oslo", "hi"]), io.BytesIO(), []

    def results():
        for tagged in tag_rows(StandIn(), list(texts)):
            yield tagged
            seen.extend(tmp_path.iterdir())

    Output.to(tmp_path / "x.xlsx", "table").write_into(stream, Heading(texts, StandIn.schema), results())
    assert not seen and not any(tmp_path.iterdir())
    assert openpyxl.load_workbook(stream).active["B2"].value == "Oslo"


NUMBERS = '"amt": 1.10, "big": 12345678901234567890.12, "e": 1e400, "id": 9007199254740993, "in": {"a": [2.50]}'


@pytest.mark.parametrize("name, content", [("in.jsonl", "{%s}"), ("in.json", "[{%s}]")])
def test_the_numbers_of_json_are_written_as_they_came(run, name, content):
    Path(name).write_text(content % f'"text": "hi", {NUMBERS}')
    for format in ("jsonl", "table", "redacted"):
        run(f"--input {name} --format {format} --output out.jsonl --force")
        assert NUMBERS in Path("out.jsonl").read_text()
    rest = ["12345678901234567890.12", "1e400", "9007199254740993", '{"a": [2.50]}']
    run(f"--input {name} --output out.csv")
    assert cells_of("out.csv")[1] == ["hi", "1.10", *rest]
    run(f"--input {name} --output out.xlsx")
    assert [cell.value for cell in openpyxl.load_workbook("out.xlsx").active[2][1:6]] == [1.1, *rest]


@pytest.mark.parametrize("separator", ";|,")
def test_a_csv_file_keeps_its_separator_and_its_phone_numbers(run, separator):
    phones = ["+49 (30) 1234-1", "+1-555-0100 x12", "+41 44/668.18.00"]
    content = "".join(separator.join(row) + "\n" for row in (["text", "a", "b", "c"], ["hi", *phones]))
    Path("in.csv").write_text(content)
    run("--input in.csv --output out.csv")
    assert Path("out.csv").read_text("utf-8-sig") == content == run("--input in.csv --format csv").stdout
    run("--input in.csv --output out.tsv")
    assert cells_of("out.tsv")[1] == ["hi", *phones]


def test_parquet(run):
    columns = {
        "id": [2**60 + 1, None],
        "message": ["Oslo", None],
        "sum": [Decimal("1.10"), None],
        "x": [float("nan"), 1],
    }
    pyarrow.parquet.write_table(pyarrow.table(columns), "in.parquet")
    printed = run("--input in.parquet --json").stdout
    assert printed.startswith('{"id": 1152921504606846977, "message": "Oslo", "sum": 1.10, "x": null, ')
    assert [len(record["entities"]) for record in records(printed)] == [1, 0]
    Path("in.parquet").write_bytes(Path("in.parquet").read_bytes()[:-9])
    assert "in.parquet: it is damaged" in run("--input in.parquet", code=2).stderr


def test_a_file_whose_owner_cannot_be_named_is_replaced(run, monkeypatch):
    def chown(*arguments):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(os, "chown", chown)
    Path("out.txt").write_text("old")
    run("--output out.txt --force Oslo")
    assert Path("out.txt").read_text() == "[Oslo](city)\n"
