"""Domains generated from written_domains.txt. A language model wrote its templates, so they are model-labelled."""

import re
import string
from collections.abc import Callable
from pathlib import Path
from random import Random

from fstag.core.examples import Example
from fstag.core.markup import Chunk, example_from_chunks
from recipes.corpora import Corpus
from recipes.sources.catalogue import TEMPLATES

SENTENCES = 600
OPENERS = ["hi, ", "hello ", "ok so ", "Hey! ", "please ", "Sorry, ", "um ", "yes, ", "no, ", "Good morning. ", "also "]
CLOSERS = [" please", ", thanks", ". Thank you!", " if possible", ", ok?", ". Let me know.", "!", ".", ".", "?"]


def written_domains() -> Corpus:
    sections = re.split(
        r"^== (\w+).*\n", Path(__file__).with_name("written_domains.txt").read_text("utf-8"), flags=re.M
    )
    parsed = {name: _parse(body) for name, body in zip(sections[1::2], sections[2::2], strict=True)}
    shared, _ = parsed.pop("shared")
    domains = {}
    for name, (values, templates) in parsed.items():
        random = Random(name)
        sentences = [_sentence(random.choice(templates), values, shared, random) for _ in range(SENTENCES)]
        domains[name] = list(dict.fromkeys(sentences))
    return Corpus(TEMPLATES.title, TEMPLATES.repository, TEMPLATES.licence, TEMPLATES.credit, domains)


def _parse(body: str) -> tuple[dict[str, list[str]], list[str]]:
    values, templates = {}, []
    for line in filter(None, body.splitlines()):
        if line[0] in ">.":
            templates.append(line)
        else:
            label, _, listed = line.partition(": ")
            values[label] = listed.split("; ")
    return values, templates


def _sentence(template: str, values: dict[str, list[str]], shared: dict[str, list[str]], random: Random) -> Example:
    text = _choose(template[2:], random)
    if template[0] == ">":
        text = (random.choice(OPENERS) if random.random() < 0.15 else "") + text
        text += random.choice(CLOSERS) if random.random() < 0.4 else ""
    chunks: list[Chunk] = [
        (_value(random.choice(values[part]), shared, random), part) if index % 2 else (part, None)
        for index, part in enumerate(re.split(r"\{(\w+)\}", text))
    ]
    if random.random() < 0.6 and chunks[0][0]:
        chunks[0] = (chunks[0][0][0].upper() + chunks[0][0][1:], None)
    return example_from_chunks(chunks)


def _choose(text: str, random: Random) -> str:
    count = 1
    while count:
        text, count = re.subn(r"<([^<>]*)>", lambda choice: random.choice(choice[1].split("|")), text)
    return " ".join(text.split())


def _value(pattern: str, shared: dict[str, list[str]], random: Random) -> str:
    marks: dict[str, Callable[[], str]] = {
        "#": lambda: random.choice(string.digits),
        "^": lambda: random.choice(string.digits[1:]),
        "~": lambda: random.choice(string.ascii_uppercase),
    }

    def fill(match: re.Match[str]) -> str:
        return _value(random.choice(shared[match[1]]), shared, random) if match[1] else marks[match[0]]()

    return _choose(re.sub(r"\$([a-z]+)|[#^~]", fill, pattern), random)
