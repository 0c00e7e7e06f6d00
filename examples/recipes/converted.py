"""The corpora that `recipes.sources` converts, read from DATA/spans."""

import json
from collections import Counter, defaultdict
from collections.abc import Container
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from fstag.core import limits
from fstag.core.errors import InputError
from fstag.core.examples import Example, copy_key
from fstag.core.words import split_words
from recipes.corpora import Corpus
from recipes.sources.catalogue import CATALOGUE, GLOSSES_FILE, TYPED
from recipes.sources.rows import ENGLISH, Row, read_rows

# Long sentences cost much and teach little more.
MOST_WORDS = 64
LEAST_SENTENCES = 25  # in a domain
LEAST_HOLDERS = 4  # sentences with a label
_LONE_ROWS = (
    "train/bfcl",
    "train/qamr",
    "train/seal_tools",
    "train/framenet_examples",
    "train/qanom",
    "train/nestools",
    "train/acebench",
)
# Each table is too small to be a domain, and a column's header means the same in all of them.
_ONE_DOMAIN = ("train/wikisql",)


class Noun(NamedTuple):
    """A mention, and the types that it is of, nearest first: a poodle is a dog, a canine and an animal."""

    start: int
    end: int
    types: tuple[str, ...]


class TypedRow(NamedTuple):
    text: str
    nouns: tuple[Noun, ...]


@dataclass(frozen=True)
class TypedCorpus:
    """Texts from which a task can be made for any choice of types.

    Args:
        titles: Those of its sources in the catalogue.
        glosses: WordNet's definition of each type.
    """

    titles: tuple[str, ...]
    rows: list[TypedRow]
    glosses: dict[str, str]


def read_domains(data: Path, name: str) -> dict[str, list[Example]]:
    """A corpus by domain, which begins with its language and a slash where that is not English."""
    domains = defaultdict(list)
    for row in _rows(data, name):
        domain = row.domain if row.language == ENGLISH else f"{row.language}/{row.domain}"
        domains[domain].append(Example(row.text, row.spans, domain=domain))
    return dict(sorted(domains.items()))


def converted(data: Path, name: str) -> Corpus:
    """A corpus to train on, by its name in the catalogue."""
    source, lone_rows = CATALOGUE[name], name in _LONE_ROWS
    if source.evaluation_only:
        raise InputError(f"{name} is for evaluation only")
    given = read_domains(data, name)
    if name in _ONE_DOMAIN:
        given = {"all": [replace(row, domain="all") for rows in given.values() for row in rows]}
    domains = {}
    for domain, rows in given.items():
        short = [row for row in rows if len(split_words(row.text)) <= MOST_WORDS]
        kept = [row for row in short if row.spans] if lone_rows else _without_rare_labels(short)
        if any(row.spans for row in kept) and (lone_rows or len(kept) >= LEAST_SENTENCES):
            domains[domain] = kept
    descriptions = _descriptions(data / "spans" / f"{name}.descriptions.json")
    return Corpus(
        source.title, source.repository, source.licence, source.credit, domains, descriptions, False, lone_rows
    )


def typed(data: Path, *names: str, held_out: Container[str] = ()) -> TypedCorpus:
    """Corpora that WordNet types, as one, less the texts whose `copy_key` is held out."""
    if untyped := [name for name in names if name not in TYPED]:
        raise InputError(f"{untyped[0]} has no types; only {', '.join(TYPED)} do")
    rows = [_typed_row(row) for name in names for row in _rows(data, name) if copy_key(row.text) not in held_out]
    glosses = json.loads((data / "spans" / GLOSSES_FILE).read_bytes())
    return TypedCorpus(tuple(CATALOGUE[name].title for name in names), rows, glosses)


def without_texts(corpus: Corpus, held_out: Container[str]) -> Corpus:
    """The corpus less the texts whose `copy_key` is held out, and less the domains that this leaves with no span."""
    domains = {}
    for domain, rows in corpus.domains.items():
        kept = [row for row in rows if copy_key(row.text) not in held_out]
        if any(row.spans for row in kept):
            domains[domain] = kept
    return replace(corpus, domains=domains)


def _rows(data: Path, name: str) -> list[Row]:
    path = data / "spans" / f"{name}.jsonl.gz"
    if not path.is_file():
        raise InputError(f"there is no {path}; make it with `python -m recipes.sources --data {data} {name}`")
    return read_rows(path)


def _typed_row(row: Row) -> TypedRow:
    pairs = zip(row.spans, row.senses, strict=True)
    return TypedRow(row.text, tuple(Noun(span.start, span.end, sense.types) for span, sense in pairs))


def _without_rare_labels(rows: list[Example]) -> list[Example]:
    holders = Counter(label for row in rows for label in row.labels)
    return [row for row in rows if all(holders[label] >= LEAST_HOLDERS for label in row.labels)]


def _descriptions(path: Path) -> dict[tuple[str, str], str]:
    """The first sentence of each."""
    by_domain = json.loads(path.read_bytes()) if path.exists() else {}
    return {
        (domain, label): description.partition(". ")[0][: limits.LABEL_CHARACTERS]
        for domain, labels in by_domain.items()
        for label, description in labels.items()
    }
