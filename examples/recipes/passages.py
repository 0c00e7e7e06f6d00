"""Whole passages of many genres, from the folder `written_passages`. They are model-written and model-labelled."""

import re
from pathlib import Path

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


def written_passages(part: str) -> Corpus:
    """`part` is "english", "many_domains" (also in English) or "world" (in other languages).

    A domain comes several times, each with other values in its placeholders. A pool is drawn from one filling, so that
    no query is a support sentence with other values.
    """
    fakes, domains, descriptions = Fakes(seed=0), {}, {}
    for path in sorted((FOLDER / part).glob("*.txt")):
        sections = re.split(r"^== (\S+)\n", path.read_text("utf-8"), flags=re.MULTILINE)
        for name, body in zip(sections[1::2], sections[2::2], strict=True):
            header, *markups = re.split(r"^--\n", body, flags=re.MULTILINE)
            with located(f"{path.name}, {name}"):
                passages = [parse_markup(markup.strip()) for markup in markups]
            for filling in range(FEWER_FILLINGS.get(part, FILLINGS)):
                domain = f"{name}/{filling}"
                domains[domain] = [_filled(passage, fakes) for passage in passages]
                for label, _, description in (line.partition(": ") for line in header.splitlines() if line):
                    descriptions[domain, label] = description
    source = WRITTEN[part]
    return Corpus(source.title, source.repository, source.licence, source.credit, domains, descriptions)


def _filled(passage: Example, fakes: Fakes) -> Example:
    return example_from_chunks(
        (_PLACEHOLDER.sub(lambda placeholder: fakes(placeholder[1]), text), label) for text, label in chunks_of(passage)
    )
