"""Values from Wikipedia's tables and from Wikidata, labelled with their column's header or their relation."""

import bz2
import json
import re
from collections import defaultdict
from collections.abc import Container, Iterator
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from fstag.core.examples import Span
from recipes.sources import wordnet
from recipes.sources.clones import Clone, Json
from recipes.sources.labels import plain_words
from recipes.sources.matching import found_once
from recipes.sources.rows import Row, make_row
from recipes.sources.selection import thinned

ROWS_PER_LABEL = 120

MAX_HEADER_WORDS = 5
HEADER_ASIDE = re.compile(r"\(.*?\)|\[.*?\]")
HEADER_NUMBER = re.compile(r"#|\bno\b\.?")
HEADER_MARKS = str.maketrans({"/": " or ", "&": " and ", "-": " ", ".": " "})
LEAST_LEMMA_LETTERS = 3  # Shorter lemmas are mostly abbreviations.
ENDINGS = ("", "s", "es", "d", "ed", "ing")
OTHER_HEADER_WORDS = {
    "of", "by", "in", "for", "to", "at", "on", "or", "and", "the", "per", "from", "with", "against", "written", "tv",
    "id", "us",
}  # fmt: skip

WIKISQL_CONDITION = re.compile(r'TABLEalias0\.(?P<header>\S+)_FIELD [=<>] "?(?P<variable>var\d+)')
TEKGEN_PARTS = ("train", "validation", "ground_truth")
TEKGEN_DAMAGE = re.compile(r"[ÃÂâ]|\(\s*[;,)]")  # Wrongly decoded letters, and brackets that have lost their text.


def wikisql(clone: Clone) -> Iterator[Row]:
    """Each table is a domain."""
    return thinned(_wikisql_rows(clone), ROWS_PER_LABEL)


def _wikisql_rows(clone: Clone) -> Iterator[Row]:
    """The questions in which the value of every condition is labelled."""
    english = _english_words(clone.data)
    for query in json.loads(bz2.decompress(clone.path("data/wikisql.json.bz2").read_bytes())):
        conditions = WIKISQL_CONDITION.findall(query["sql"][0])
        for question in query["sentences"]:
            text, values = " ".join(question["original"].split()), question["variables"]
            spans = [
                span
                for header, variable in conditions
                for span in found_once(text, values.get(variable, ""), _header_label(header, english))
            ]
            if len(spans) == len(conditions) == len(values):
                yield make_row(text, spans, question["table-id"])


def dart_tables(clone: Clone) -> Iterator[Row]:
    english = _english_words(clone.data)
    for part in ("dev", "test"):
        for entry in ElementTree.parse(clone.path(f"data/v1.1.1/dart-v1.1.1-full-{part}.xml")).iter("entry"):
            triples = [(triple.text or "").split(" | ") for triple in entry.iter("mtriple")]
            cells = [(fields[2], _header_label(fields[1], english)) for fields in triples if len(fields) == 3]
            for sentence in entry.iter("lex"):
                if sentence.text and sentence.get("comment", "").startswith("Wiki"):
                    spans = [span for value, label in cells for span in found_once(sentence.text, value, label)]
                    yield make_row(sentence.text, spans, "tables")


def _english_words(data: Path) -> set[str]:
    lemmas = (lemma for lemma in wordnet.load(data).lemmas if lemma.isalpha() and len(lemma) >= LEAST_LEMMA_LETTERS)
    return {lemma + ending for lemma in lemmas for ending in ENDINGS} | OTHER_HEADER_WORDS


def _header_label(header: str, english: Container[str]) -> str:
    """A header in plain words, or "" if it is long or cryptic."""
    without_asides = HEADER_ASIDE.sub("", header.lower().replace("_", " "))
    words = HEADER_NUMBER.sub(" number ", without_asides).translate(HEADER_MARKS).split()
    return " ".join(words) if len(words) <= MAX_HEADER_WORDS and all(word in english for word in words) else ""


def tekgen_relations(clone: Clone) -> Iterator[Row]:
    """Each ontology is a domain. A sentence may come in several records, whose spans are joined."""
    spans: dict[tuple[str, str], list[Span]] = defaultdict(list)
    for name in clone.find(*(f"data/wikidata_tekgen/{part}/*.jsonl" for part in TEKGEN_PARTS)):
        domain = PurePosixPath(name).name.split("_")[2]  # ont_7_space_train.jsonl
        for record in clone.json_lines(name):
            if not TEKGEN_DAMAGE.search(record["sent"]) and (found := list(_tekgen_spans(record))):
                spans[record["sent"], domain] += found
    return thinned((make_row(text, found, domain) for (text, domain), found in spans.items()), ROWS_PER_LABEL)


def _tekgen_spans(record: Json) -> Iterator[Span]:
    for triple in record.get("triples") or [{"rel": record.get("rel_label"), "obj": record.get("obj_label")}]:
        if triple["obj"]:
            yield from found_once(record["sent"], triple["obj"], plain_words(triple["rel"].replace("/", " or ")))
