"""Whole passages of many genres, from the folder `written_passages`. They are model-written and model-labelled."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from fstag.core.errors import located
from fstag.core.examples import Example
from fstag.core.markup import chunks_of, example_from_chunks, parse_markup
from recipes.corpora import Corpus
from recipes.fakes import Fakes
from recipes.sources.catalogue import WRITTEN

FOLDER = Path(__file__).with_name("written_passages")
FILLINGS = 6
# This part is large enough with fewer.
FEWER_FILLINGS = {"many_domains": 3}
_PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}")


class Section(NamedTuple):
    """One domain, with the description of each of its labels."""

    name: str
    labels: dict[str, str]
    passages: list[Example]


def read_sections(path: Path) -> Iterator[Section]:
    """A section is a line `== name`, a line `label: description` for each label, and passages, each after `--`."""
    parts = re.split(r"^== (\S+)\n", path.read_text("utf-8"), flags=re.MULTILINE)
    for name, body in zip(parts[1::2], parts[2::2], strict=True):
        header, *markups = re.split(r"^--\n", body, flags=re.MULTILINE)
        with located(f"{path.name}, {name}"):
            passages = [parse_markup(markup.strip()) for markup in markups]
        lines = (line.partition(": ") for line in header.splitlines() if line)
        yield Section(name, {label: description for label, _, description in lines}, passages)


def written_passages(part: str) -> Corpus:
    """`part` is "english", "many_domains" (also in English) or "world" (in other languages).

    A domain comes several times, each with other values in its placeholders. A pool is drawn from one filling, so that
    no query is a support sentence with other values.
    """
    fakes, domains, descriptions = Fakes(seed=0), {}, {}
    for path in sorted((FOLDER / part).glob("*.txt")):
        for section in read_sections(path):
            for filling in range(FEWER_FILLINGS.get(part, FILLINGS)):
                domain = f"{section.name}/{filling}"
                domains[domain] = [_filled(passage, fakes) for passage in section.passages]
                descriptions |= {(domain, label): meaning for label, meaning in section.labels.items()}
    source = WRITTEN[part]
    return Corpus(source.title, source.repository, source.licence, source.credit, domains, descriptions)


def _filled(passage: Example, fakes: Fakes) -> Example:
    return example_from_chunks(
        (_PLACEHOLDER.sub(lambda placeholder: fakes(placeholder[1]), text), label) for text, label in chunks_of(passage)
    )
