"""Mentions of an ontology's classes, each labelled with its class's parent. Each ontology is a domain."""

import re
import zipfile
from collections.abc import Iterator, Mapping
from xml.etree import ElementTree

from fstag.core.examples import Span
from recipes.sources import documents
from recipes.sources.clones import Clone
from recipes.sources.rows import Row
from recipes.sources.selection import thinned

CRAFT_DOMAINS = {"UBERON": "anatomy", "CL": "cells", "SO": "sequence features"}
ROWS_PER_LABEL = 25
OBO_FIELD = re.compile(r"^(id|name|is_a): (.*)", re.MULTILINE)


def craft(clone: Clone) -> Iterator[Row]:
    for ontology, domain in CRAFT_DOMAINS.items():
        yield from thinned(_craft_rows(clone, ontology, domain), ROWS_PER_LABEL)


def _craft_rows(clone: Clone, ontology: str, domain: str) -> Iterator[Row]:
    folder = f"concept-annotation/{ontology}/{ontology}"
    with zipfile.ZipFile(clone.path(f"{folder}/{ontology}.obo.zip")) as archive:
        obo_name = next(name for name in archive.namelist() if name.endswith(".obo") and "MACOSX" not in name)
        labels = _parent_names(archive.read(obo_name).decode())
    for name in clone.find(f"{folder}/knowtator/*.xml"):
        annotations = ElementTree.parse(clone.path(name)).getroot()
        text = clone.text(f"articles/txt/{annotations.attrib['textSource']}")
        spans = list(_knowtator_spans(text, annotations, labels))
        yield from documents.cut(text, spans, domain, documents.TECHNICAL_SENTENCE_END)


def _parent_names(obo: str) -> dict[str, str]:
    """By a class's id, the name of its first parent, or its own if it has none."""
    terms = [dict(reversed(OBO_FIELD.findall(term))) for term in obo.split("[Term]")[1:]]  # Of two values the first.
    names = {term["id"]: term.get("name", "").replace("_", " ").lower() for term in terms}
    return {term["id"]: names.get(term.get("is_a", "").partition(" ")[0]) or names[term["id"]] for term in terms}


def _knowtator_spans(text: str, annotations: ElementTree.Element, labels: Mapping[str, str]) -> Iterator[Span]:
    """A mention is unreliable if it is in several parts, misquotes the text, or is of a class that has no name."""
    classes = {mention.attrib["id"]: mention[0].attrib["id"] for mention in annotations.iter("classMention")}
    for annotation in annotations.iter("annotation"):
        if parts := sorted((int(part.attrib["start"]), int(part.attrib["end"])) for part in annotation.iter("span")):
            start, end = parts[0][0], parts[-1][1]
            agrees = text[start:end] == annotation.findtext("spannedText")
            label = labels.get(classes[annotation[0].attrib["id"]]) if agrees else None
            yield Span(start, end, label or documents.UNRELIABLE)
