"""Tables of typed fields and records. Patterns find the spans, and the real code for records does the rest."""

import datetime
import json
import re
from pathlib import Path

import openpyxl
import pandas
import pytest

from fstag import Schema
from fstag.cli import common
from fstag.core.examples import Span
from fstag.core.labels import to_labels
from fstag.jobs import records
from fstag.views.fields import cells_of as cells_of_label
from fstag.views.frames import tag_table
from tests.cli.tagging import cells_of
from tests.io.documents import docx_bytes, new_mail, pdf_bytes

LABELS = {
    "customer": {"many": False, "required": True},
    "due": {"type": "date", "many": False},
    "total": {"type": "money", "many": False},
    "product": {"record": "item"},
    "quantity": {"type": "number", "record": "item"},
}
SPAN = re.compile(
    r"(?P<customer>Ana|Tom)|(?P<due>tomorrow|\d+/\d+/\d+)|(?P<total>[€£][\d.]+)|(?P<product>lamps|desks|pens)"
    r"|(?P<quantity>\d+|a dozen)|(?P<stop>Oslo)"
)
ORDER = "Ana wants by 14/03/2026:\nlamps 3\ndesks\npens a dozen\nfor €12.50"


class Extractor:
    def __init__(self, labels=LABELS, now=None, locale=None):
        self.schema, self._now, self._locale = Schema(labels=to_labels(labels)), now, locale
        self.labels = list(labels)

    def extract(self, texts, **options):
        return self._each(records.extract, texts, **options)

    def __call__(self, texts, **options):
        return self._each(records.finish, texts, **options)

    def _each(self, work, texts, now=None, locale=None):
        fields = records.Fields(self.schema, dict.fromkeys(self.labels, 0.0), records.RecordSettings())
        return [
            work(
                fields,
                records.Document(text, own or self._now, locale or self._locale),
                [(Span(*found.span(), found.lastgroup), 0.9) for found in SPAN.finditer(text)],
            )
            for text, own in zip(texts, records.each_now(now), strict=False)
        ]


@pytest.fixture
def extract(run, monkeypatch):
    monkeypatch.setattr(common, "load_tagger", lambda *arguments, **context: Extractor(**context))
    Path("labels.json").write_text(json.dumps(LABELS))
    return lambda command, *texts, **options: run(command, *texts, task="--labels labels.json", **options)


def rows_of(sheet):
    header, *rows = sheet.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def test_a_folder_of_mixed_documents_becomes_a_workbook(extract):
    Path("docs").mkdir()
    pages = [(50, 700, "Tom owes £80.00")], [(50, 700, "desks"), (200, 700, "2")]
    Path("docs/a.pdf").write_bytes(pdf_bytes(*pages))
    Path("docs/b.eml").write_bytes(new_mail("send lamps 5 tomorrow", subject="Order").as_bytes())
    Path("docs/c.docx").write_bytes(docx_bytes("Ana, by 14/03/2026", [["pens", "a dozen"], ["lamps", "3"]]))
    Path("docs/d.docx").write_bytes(b"broken")
    extract("--input docs --output out.xlsx --now 2020-01-01")
    book = openpyxl.load_workbook("out.xlsx")
    assert book.sheetnames == ["documents", "item", "not read"]
    documents, items, unread = map(rows_of, book)
    assert columns(documents, "file", "customer", "due", "total", "total_currency", "review") == [
        ("a.pdf", "Tom", None, 80, "GBP", None),
        ("b.eml", None, datetime.datetime(2026, 3, 3), None, None, "customer: missing"),
        ("c.docx", "Ana", datetime.datetime(2026, 3, 14), None, None, None),
    ]
    assert max(documents, key=lambda row: row["doubt"])["file"] == "b.eml"
    assert columns(items, "file", "item", "page", "customer", "product", "quantity", "review") == [
        ("a.pdf", 1, 2, "Tom", "desks", 2, None),
        ("b.eml", 1, None, None, "lamps", 5, "customer: missing"),
        ("c.docx", 1, None, "Ana", "pens", 12, None),
        ("c.docx", 2, None, "Ana", "lamps", 3, None),
    ]
    assert unread == [{"file": "d.docx", "cause": "it is damaged, or is no Word document"}]
    spans = [json.loads(line) for line in extract("--input docs/a.pdf --json").stdout.splitlines()][0]["entities"]
    assert columns(spans, "word", "page") == [("Tom", 1), ("£80.00", 1), ("desks", 2), ("2", 2)]


def test_the_values_of_records_stay_in_step(extract):
    extract("--format table --output table.csv", ORDER)
    assert dict(zip(*cells_of("table.csv"), strict=True)).items() >= {
        ("due", "2026-03-14"),
        ("total", "12.5"),
        ("total_currency", "EUR"),
        ("product", "lamps; desks; pens"),
        ("quantity", "3; ; 12"),
        ("review", "quantity 2: incomplete record"),
    }
    shared = "Ana,2026-03-14,12.5,EUR"
    assert extract("--format records", ORDER, "hi").stdout.splitlines() == [
        "row,item,customer,due,total,total_currency,product,quantity,review",
        f"1,1,{shared},lamps,3,",
        f"1,2,{shared},desks,,quantity 2: incomplete record",
        f"1,3,{shared},pens,12,",
    ]


def test_a_cell_gives_only_the_gravest_reasons():
    (review,) = tag_table(Extractor(), ["lamps 1\n" * 9 + "desks\n" * 8])["review"]
    assert review.startswith("customer: missing; quantity 10: incomplete") and review.endswith("record; and 3 more")


def test_spans_have_their_unit_record_and_page(extract):
    Path("a.pdf").write_bytes(pdf_bytes([(50, 700, "€5")], [(50, 700, "lamps")]))
    assert extract("--input a.pdf --format spans").stdout.splitlines() == [
        "row,label,value,unit,position,word,start,end,page,score",
        "1,total,5,EUR,,€5,0,2,1,0.9",
        "1,product,lamps,,1,lamps,4,9,2,0.9",
    ]


@pytest.mark.parametrize(
    "sent, options, due",
    [
        (["2026-03-02T23:30:00-08:00", ""], "--now 2020-01-01", ["2026-03-03", "2020-01-02"]),
        (["Mon, 02 Mar 2026 09:14:00 +0100", "2 May 2026"], "", ["2026-03-03", "2026-05-03"]),
        (["05/06/2026 10:15", "25/06/2026 10:15"], "", ["2026-06-06", "2026-06-26"]),
        (["05/06/2026"], "--locale en_GB", ["2026-06-06"]),
    ],
)
def test_each_row_counts_from_its_own_date(extract, sent, options, due):
    Path("in.csv").write_text("text;sent\n" + "".join(f"tomorrow;{cell}\n" for cell in sent))
    extract(f"--input in.csv --now-column Sent --format table --output out.json {options}")
    assert [row["due"] for row in json.loads(Path("out.json").read_text())] == due


def test_a_date_that_reads_in_two_ways_is_not_guessed_as_now(extract):
    Path("in.csv").write_text("text,sent\ntomorrow,05/06/2026\n")
    assert "line 2, column 'sent': '05/06/2026' reads in two ways" in (
        extract("--input in.csv --now-column sent", code=2).stderr
    )


def test_a_long_document_does_not_cost_the_workbook(extract):
    Path("docs").mkdir()
    Path("docs/long.txt").write_text("and so on\n" * 4000 + "Ana")
    assert "long.txt: all of it was tagged" in extract("--input docs --output out.xlsx").stderr
    (row,) = rows_of(openpyxl.load_workbook("out.xlsx").active)
    assert row["customer"] == "Ana" and len(row["text"]) == 32_767 and row["text"].endswith("[…]")


def euros(amount):
    return {"amount": amount, "currency": "EUR"}


@pytest.mark.parametrize(
    "kind, values, cells",
    [
        ("time", ["19:30:00"], [datetime.time(19, 30)]),
        ("datetime", ["2026-03-02T09:00:00"], [datetime.datetime(2026, 3, 2, 9)]),
        ("date", ["2026-03"], ["2026-03"]),
        ("date", [{"from": "2026-03-01", "to": "2026-03-05"}], ["2026-03-01 to 2026-03-05"]),
        ("number", [0], [0]),
        ("number", [None], [None]),
        ("phone", ["+4930123456"], ["+4930123456"]),
        ("quantity", [{"amount": 2.5, "unit": "kg"}], [2.5, "kg"]),
        ("money", [euros(1), None, euros(2)], ["1; 2", "EUR"]),
        ("money", [euros(1), {"amount": 2, "currency": None}], ["1; 2", "EUR; "]),
        ("money", [{"from": euros(1), "to": euros(2)}], ["1 to 2", "EUR"]),
    ],
)
def test_the_cells_of_each_type(kind, values, cells):
    (label,) = to_labels({"x": {"type": kind}})
    assert cells_of_label(label, [{"word": "words", "value": value} for value in values]) == cells


def test_data_frames_of_fields_and_of_records():
    frame = pandas.DataFrame({"body": ["hi tomorrow", ORDER], "sent": [pandas.NaT, pandas.Timestamp(0)]}, ["x", "y"])
    table = tag_table(Extractor(), frame, "body", now="2026-01-01", now_column="sent")
    assert list(table["due"].dt.day) == [2, 14] and table["total"].sum() == 12.5
    items = tag_table(Extractor(), frame, "body", format="records")
    assert list(items.index) == ["y"] * 3 and items["quantity"].sum() == 15 and "body" not in items
    assert tag_table(Extractor(), ["05/06/2026"], locale="en_GB")["due"][0] == pandas.Timestamp(2026, 6, 5)


def test_records_of_two_names_share_one_table():
    tagger = Extractor({"product": {"record": "item"}, "stop": {"record": "leg"}})
    table = tag_table(tagger, ["lamps to Oslo"], format="records")
    assert table[["record", "position", "product", "stop"]].values.tolist() == [
        ["item", 1, "lamps", ""],
        ["leg", 1, "", "Oslo"],
    ]
