"""seq.in, seq.out and label: a folder of files whose lines run side by side."""

from pathlib import Path

from fstag.core.errors import InputError, located
from fstag.core.rows import with_intent
from fstag.core.tags import example_from_tags
from fstag.io.formats.contents import Contents
from fstag.io.formats.source import Source
from fstag.io.streams import plain_name

WORDS, TAGS, INTENTS = "seq.in", "seq.out", "label"


def recognises(source: Source) -> bool:
    return source.name in (WORDS, TAGS)


def is_companion(path: Path) -> bool:
    return plain_name(path) in (TAGS, INTENTS) and any(path.parent.glob(f"{WORDS}*"))


def read(source: Source) -> Contents:
    words, tags, intents = (_lines(source, name) for name in (WORDS, TAGS, INTENTS))
    for name, lines in ((TAGS, tags), (INTENTS, intents or words)):
        if len(lines) != len(words):
            raise InputError(f"{WORDS} has {len(words)} sentences but {name} has {len(lines)}")
    source.options.check_count(len(words))
    contents = Contents()
    for index, ((number, sentence), (_, sequence)) in enumerate(zip(words, tags, strict=True)):
        with located(f"line {number}"):
            example = example_from_tags(sentence.split(), sequence.split())
        contents.add(with_intent(example, intents[index][1] if intents else None), f"line {number}")
    return contents


def _lines(source: Source, name: str) -> list[tuple[int, str]]:
    file = source.sibling(name)
    with located(name):
        return [(number, line.strip()) for number, line in (file.lines if file else ()) if line.strip()]
