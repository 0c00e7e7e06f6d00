"""How a file with one word per line is laid out: its separator, its header, and what each column holds."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from fstag.core.errors import InputError, excerpt
from fstag.core.tags import PREFIXED_TAG, is_tag
from fstag.io import delimited, tables, workbook
from fstag.io.formats.source import Source

SAMPLE_LINES = 2000
_WORD_NAMES = ("token", "word", "form", "tokens", "words", "text")
_TAG_NAME = re.compile(r"(\w+[:_ -])?(ner?|tags?|labels?|bio|iob2?|entity|slots?)", re.IGNORECASE)
_SENTENCE_NAME = re.compile(
    r"(sent(ence)?|doc(ument)?|utterance)[ _.-]?(#|id|idx|index|no|nr|num|number)?", re.IGNORECASE
)
_DECLARED_COLUMNS = re.compile(r"#\s*global\.columns\s*=(.*)")
_CONLLU_WIDTH = 10
_TAG_IN_MISC = re.compile(r"(^|\|)(?i:name|ner?|entity|namedentity)=(?P<tag>O|[BIESLU]-[^|]+)(\||$)")
INDEX = re.compile(r"\d+([-.]\d+)?")
_PHRASE_TYPES = {"NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "UCP", "NC", "PC", "VC"}
# A spreadsheet quotes every cell, or those that hold a quote.
_QUOTED_TABS = re.compile(r'(^|\t)""""(\t|$)|^"[^\t]+"(\t"[^\t]*")+$')


class Line(NamedTuple):
    number: int
    text: str
    cells: list[str]


@dataclass(frozen=True)
class Columns:
    """Positions in a line.

    Args:
        width: The number of cells in a line, or None under a header, where the last ones may be empty.
        index: The words' numbers, if the file has them.
        sentence: A new value in one of these begins a sentence.
        empty_lines_break: They do not in a table that numbers its sentences.
        labels: Those that the tags have.
    """

    word: int
    tag: int
    width: int | None
    index: int | None
    sentence: tuple[int, ...]
    empty_lines_break: bool
    labels: frozenset[str]
    has_prefixes: bool


def split_lines(source: Source, limit: int | None = None) -> list[Line]:
    if source.is_workbook:
        grids = [workbook.as_texts(grid[:limit]) for grid in source.sheets.values() if grid]
        rows = [(n, row) for grid in grids for n, row in enumerate([*grid, []], 1)]
        return [Line(number, " ".join(row).strip(), _trimmed(row)) for number, row in rows]
    split = _splitter(
        source.lines[:SAMPLE_LINES], any(_QUOTED_TABS.search(line) for _, line in source.lines if '"' in line)
    )
    lines = [Line(number, text.strip(), _trimmed(split(text))) for number, text in source.lines[:limit]]
    return list(map(_with_tag_for_misc, lines)) if _has_tags_in_misc(source) else lines


def _has_tags_in_misc(source: Source) -> bool:
    cells = (line.rstrip().split("\t") for _, line in source.lines[:SAMPLE_LINES])
    return any(len(row) == _CONLLU_WIDTH and _TAG_IN_MISC.search(row[-1]) for row in cells)


def _with_tag_for_misc(line: Line) -> Line:
    """CoNLL-U has no column for entities, so treebanks put them among the attributes of the last, as `name=B-LOC`."""
    if len(line.cells) != _CONLLU_WIDTH:
        return line
    found = _TAG_IN_MISC.search(line.cells[-1])
    tag = found["tag"] if found else "O"
    return line._replace(cells=[*line.cells[:-1], tag if line.cells[0].isdecimal() else "_"])


def _splitter(sample: list[tuple[int, str]], is_quoted: bool) -> Callable[[str], list[str]]:
    """The way of cutting lines that gives the fullest column of tags."""

    def at_blanks(text: str) -> list[str]:
        if "\t" not in text.strip():  # a tab wins over blanks, so that a word or a label may hold one
            return re.split(" +", text.strip(" \t"))
        return delimited.split_line(text, "\t") if is_quoted else text.split("\t")

    def at(separator: str) -> Callable[[str], list[str]]:
        return lambda text: delimited.split_line(text, separator)

    def tagged(split: Callable[[str], list[str]]) -> int:
        return tagged_in_one_column([Line(number, text, _trimmed(split(text))) for number, text in sample])

    separators = [separator for separator in ",;|" if any(separator in text for _, text in sample)]
    # Beside a comma, a blank is padding. So a separator that does as well as blanks is the file's.
    best = max([*map(at, separators), at_blanks], key=tagged)
    return best if tagged(best) else at_blanks


def _trimmed(cells: list[str]) -> list[str]:
    trimmed = [cell.strip(" \t") for cell in cells]
    return trimmed[: tables.used_width(trimmed)]


def tagged_in_one_column(lines: list[Line]) -> int:
    rows = [line.cells for line in lines if len(line.cells) > 1]
    counts = Counter((len(cells), at) for cells in rows for at, cell in enumerate(cells) if is_tag(cell))
    return max(counts.values(), default=0)


def is_sequence(cell: str) -> bool:
    parts = cell.split()
    return len(parts) > 1 and ("O" in (parts[0], parts[-1]) or sum(map(is_tag, parts)) > 1)


def split_header(lines: list[Line]) -> tuple[list[str], list[Line]]:
    """The columns' names, if a line above the first tag gives them, and the lines below that one."""
    for position, line in enumerate(
        takewhile(lambda line: not any(map(is_tag, line.cells)), lines[: tables.HEADER_ROWS])
    ):
        if declared := _DECLARED_COLUMNS.match(line.text):
            return declared[1].split(), lines[position + 1 :]
        names_word = tables.find_column(line.cells, _WORD_NAMES) is not None
        if names_word and any(map(_TAG_NAME.fullmatch, line.cells)) and not line.text.startswith("# "):
            return line.cells, lines[position + 1 :]
    return [], lines


def find_columns(header: list[str], lines: list[Line], chosen: str | None) -> Columns:
    rows = [line.cells for line in lines if line.cells and not is_marker(line)]
    rows = [cells for cells in rows if not cells[0].startswith("#")] or rows or [[""]]
    width = len(header) or max(2, Counter(sum(map(bool, cells)) for cells in rows).most_common(1)[0][0])
    rows = [fitted(cells, width, bool(header)) for cells in rows]
    values = [[cells[at] for cells in rows if len(cells) == width] for at in range(width)]

    layers = _tag_columns(header, values)
    tag = layers[0] if chosen is None else _chosen_column(chosen, header, width)
    numbers = [at for at in range(width) if values[at] and all(map(INDEX.fullmatch, values[at]))]
    word = tables.find_column(header, _WORD_NAMES)
    if word is None:
        others = [at for at in range(width) if at != tag]
        word = next((at for at in others if at not in numbers and at not in layers), others[0])
    prefixed = [found for found in map(PREFIXED_TAG.fullmatch, values[tag]) if found]
    bare = [cell for cell in values[tag] if not is_tag(cell)]
    sentence = tuple(at for at, name in enumerate(header) if at != word and _SENTENCE_NAME.fullmatch(name))
    return Columns(
        word=word,
        tag=tag,
        width=None if header else width,
        index=next((at for at in numbers if at < word), None),
        sentence=sentence,
        empty_lines_break=not any(any(values[at]) and not header[at].lower().startswith("doc") for at in sentence),
        labels=frozenset([*(found[2] for found in prefixed), *(() if prefixed else bare)]),
        has_prefixes=bool(prefixed) and len(prefixed) >= len(set(bare)),
    )


def _tag_columns(header: list[str], values: list[list[str]]) -> list[int]:
    """The columns that hold tags, with the one to read first: the leftmost that marks something other than phrases."""
    counts = [sum(map(is_tag, cells)) for cells in values]
    layers = [at for at, cells in enumerate(values) if 2 * counts[at] > len(cells)]
    named = [at for at, name in enumerate(header) if _TAG_NAME.fullmatch(name) and counts[at]]
    layers = sorted({*layers, *named}) or [max(reversed(range(len(values))), key=counts.__getitem__)]
    if len(layers) == len(values):  # the words themselves look like tags
        layers = layers[1:]
    if not counts[layers[0]] and len(values) > 2 and set(values[layers[0]]) <= {"_", "-"}:
        raise InputError("no column holds tags such as B-city and O")

    def rank(at: int) -> tuple[bool, bool]:
        labels = {found[2] if (found := PREFIXED_TAG.fullmatch(cell)) else cell for cell in set(values[at])} - {
            "O",
            "o",
        }
        return bool(labels) and labels <= _PHRASE_TYPES, not labels

    return sorted(layers, key=rank)


def _chosen_column(chosen: str, header: list[str], width: int) -> int:
    position = int(chosen) - 1 if chosen.isdecimal() else tables.find_column(header, [chosen])
    if position is None or not 0 <= position < width:
        raise InputError(
            f"there is no column {excerpt(chosen)}; give a name from the header, or a number from 1 to {width}"
        )
    return position


def fitted(cells: list[str], width: int, has_header: bool) -> list[str]:
    if has_header:
        return cells + [""] * (width - len(cells))
    # Empty cells beyond the usual number are padding, whereas one within it is a blank word.
    return list(filter(None, cells)) if len(cells) > width else cells


def is_marker(line: Line) -> bool:
    return "-DOCSTART-" in line.cells[:2]
