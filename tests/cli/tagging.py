"""A stand-in for the model, so that the right cells are known, and readers of what `fstag tag` wrote."""

import csv
import gzip
import io
import json
import re
from pathlib import Path

import openpyxl

from fstag import Label, Schema
from tests.redaction.stand_in import redactor_finding

MESSAGES = "id,text,city\n007,Oslo to NYC for 20,home\n,,\n9,thanks,=1+1\n"


class StandIn:
    schema = Schema(labels=[Label("city"), Label("price")])
    labels = ["city", "price"]
    SPAN = re.compile(r"(?P<city>Oslo|NYC)|(?P<price>\d+)")

    def __call__(self, texts):
        return [[self._entity(found) for found in self.SPAN.finditer(text)] for text in texts]

    def parse(self, texts):
        return [
            {"entities": spans, "intent": {"name": "go" if spans else None, "confidence": 0.75}}
            for spans in self(texts)
        ]

    def extract(self, texts):
        return [{"entities": spans, "review": [], "doubt": 0} for spans in self(texts)]

    def redactor(self, **options):
        return redactor_finding(("Oslo|NYC", "city"), (r"\d+", "price"), labels=self.labels, **options)

    def _entity(self, found):
        entity = {"entity_group": found.lastgroup, "score": 0.5, "word": found[0]}
        return (
            entity | {"start": found.start(), "end": found.end()} | ({"value": "New York"} if found[0] == "NYC" else {})
        )


def cells_of(name):
    """Read by other means than fstag's."""
    if name.endswith(".xlsx"):
        return [
            ["" if cell is None else str(cell) for cell in row] for row in openpyxl.load_workbook(name).active.values
        ]
    raw = Path(name).read_bytes()
    text = (gzip.decompress(raw) if name.endswith(".gz") else raw).decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline=""), delimiter="\t" if ".tsv" in name else ","))


def records(text):
    return [json.loads(line) for line in text.splitlines()]
