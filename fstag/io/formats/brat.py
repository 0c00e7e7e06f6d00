"""brat's standoff format: `a.ann` marks the text of `a.txt`."""

import codecs
import re
from itertools import pairwise
from pathlib import Path

from fstag.core.errors import InputError, excerpt, located
from fstag.core.examples import Example
from fstag.io.formats.contents import Contents
from fstag.io.formats.offsets import Mark, marked_example
from fstag.io.formats.source import Source

_TEXT_BOUND = re.compile(
    r"T\S*\s+(?P<label>\S+) (?P<fragments>\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)(?:\s(?P<value>.*))?"
)
# Relations, events, attributes, normalisations, notes and equivalences mark no text of their own.
_OTHER_ANNOTATION = re.compile(r"([REAMN#]\S*\d\S*|\*)\s")


def recognises(source: Source) -> bool:
    return source.suffix == ".ann" or is_companion(source.path)


def is_companion(path: Path) -> bool:
    return path.suffix == ".txt" and path.with_suffix(".ann").is_file()


def read(source: Source) -> Contents:
    stem = Path(source.name).stem
    document, annotations = source.sibling(f"{stem}.txt"), source.sibling(f"{stem}.ann")
    if document is None or annotations is None:
        raise InputError(f"brat needs both {stem}.txt and {stem}.ann")
    try:
        example = _example(document.as_written, annotations)
    except InputError:
        if not document.raw.startswith(codecs.BOM_UTF8):
            raise
        # The mark may have been there when brat counted, or have been added by an editor since.
        example = _example(document.as_written, annotations, characters_before=1)
    contents = Contents()
    if example.text:
        contents.add(example, document.name, lists_unopened=True)
    return contents


def _example(text: str, annotations: Source, characters_before: int = 0) -> Example:
    marks = []
    for number, line in annotations.lines:
        if line.strip() and not _OTHER_ANNOTATION.match(line):
            with located(f"line {number}"):
                marks.append(_mark(line.strip(), text, characters_before))
    return marked_example(text.rstrip(), marks, annotations.options.keep_longest)


def _mark(line: str, text: str, characters_before: int) -> Mark:
    found = _TEXT_BOUND.fullmatch(line)
    if found is None:
        raise InputError(f"expected a brat annotation such as 'T1<tab>PER 0 3<tab>Ana', got {excerpt(line)}")
    pairs = [fragment.split() for fragment in found["fragments"].split(";")]
    fragments = sorted([max(0, int(offset) - characters_before) for offset in pair] for pair in pairs)
    # brat cuts a span at each line break.
    if any(text[before[1] : after[0]].strip() for before, after in pairwise(fragments)):
        raise InputError(f"the span {excerpt(found['value'])} has a gap; mark it as one stretch, or as separate spans")
    return Mark(fragments[0][0], fragments[-1][1], found["label"], found["value"])
