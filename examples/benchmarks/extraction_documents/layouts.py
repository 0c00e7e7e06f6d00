"""How one sender sets out its documents: captions, the header's arrangement, columns, and ways to write values."""

import textwrap
from collections.abc import Mapping, Sequence
from datetime import date
from itertools import accumulate, zip_longest
from random import Random
from typing import TypeVar

from benchmarks.extraction_documents.pages import CONTINUED, Cell, Line, Words, cell

Option = TypeVar("Option")
# The captions that a field may have, parted by "/", and its words.
Entries = Mapping[str, Words]

_DATES = ("{0.day} {0:%B %Y}", "{0:%b} {0.day}, {0:%Y}", "{0:%Y-%m-%d}", "{0:%d-%b-%Y}")
_NUMERIC_DATES = {"en_GB": "{0:%d/%m/%Y}", "en_US": "{0:%m/%d/%Y}"}
_CURRENCIES = {"en_GB": ("£", "GBP"), "en_US": ("$", "USD")}
_COLUMN_GAP = 4  # characters
_PROSE_WIDTH = 100


class Layout:
    """Each choice is made by the layout's name and the matter at hand, so that all its documents agree."""

    def __init__(self, name: str, locale: str) -> None:
        self.name, self.locale = name, locale

    def choose(self, matter: str, options: Sequence[Option]) -> Option:
        return Random(f"{self.name} {matter}").choice(options)

    def has(self, matter: str) -> bool:
        return self.choose(matter, (True, False))

    def wording(self, options: str) -> str:
        return self.choose(options, options.split("/"))

    @property
    def font(self) -> str:
        return self.choose("font", ("Helvetica", "Times-Roman"))

    def date(self, day: date, label: str | None = None) -> Words:
        form = self.choose("dates", (*_DATES, _NUMERIC_DATES[self.locale]))
        return Words(form.format(day), label, day.isoformat())

    def money(self, amount: float, label: str | None = None, in_table: bool = False) -> Words:
        sign, code = _CURRENCIES[self.locale]
        form = self.choose("money", ("{1}{0:,.2f}", "{1} {0:,.2f}", "{0:,.2f} {2}", "{2} {0:.2f}"))
        if in_table and self.has("bare amounts"):
            form = "{0:,.2f}"
        return Words(form.format(amount, sign, code), label, round(amount, 2))

    def header(self, party: Sequence[Words], entries: Entries) -> list[Line]:
        """An address, and captioned fields: beside it, below it, two to a line, or each under its caption."""
        pairs = [(self.wording(captions), words) for captions, words in entries.items()]
        if self.has("shuffled header"):
            Random(self.name).shuffle(pairs)
        address, colon = [[cell(words)] for words in party], self.choose("colon", (":", ":", ""))
        match self.choose("header", ("beside", "below", "two to a line", "under captions")):
            case "beside":
                right = [
                    [cell(name + colon, place=0.5), cell(words, place=1, flush_right=True)] for name, words in pairs
                ]
                return [left + rest for left, rest in zip_longest(address, right, fillvalue=list[Cell]())]
            case "below":
                return [*address, [], *([cell(f"{name}: ", words)] for name, words in pairs)]
            case "two to a line":
                cells = [cell(f"{name}: ", words, place=n % 2 / 2) for n, (name, words) in enumerate(pairs)]
                return [*address, [], *(cells[n : n + 2] for n in range(0, len(cells), 2))]
        lines = address
        for band in (pairs[n : n + 3] for n in range(0, len(pairs), 3)):
            lines += [[], [cell(name + colon, place=n / 3) for n, (name, _) in enumerate(band)]]
            lines += [[cell(words, place=n / 3) for n, (_, words) in enumerate(band)]]
        return lines

    def table(self, rows: Sequence[Entries], notes: Sequence[str] = ()) -> list[Line]:
        """A cell with no text is left out, and a row's note stands on a line of its own."""
        headings = {captions: Words(self.wording(captions)) for captions in rows[0]}
        widths = [max(len(row[key].text) for row in (headings, *rows)) + _COLUMN_GAP for key in headings]
        places = [start / sum(widths) for start in accumulate(widths[:-1], initial=0)]
        lines = []
        for row, note in zip_longest((headings, *rows), ("", *notes)):
            assert row is not None
            lines.append([cell(words, place=at) for words, at in zip(row.values(), places, strict=True) if words.text])
            lines += [[cell(note, place=0.02)]] if note else []
        return lines

    def sums(self, entries: Entries) -> list[Line]:
        colon, pairs = self.choose("colon", (":", ":", "")), entries.items()
        if self.has("sums in columns"):
            return [
                [cell(self.wording(name) + colon, place=0.6), cell(words, place=1, flush_right=True)]
                for name, words in pairs
            ]
        return [[cell(f"{self.wording(name)}{colon} ", words, place=1, flush_right=True)] for name, words in pairs]


def prose(*parts: Words | str) -> list[Line]:
    """A paragraph, wrapped wherever a line is full, also within a span."""
    words = [Words(part) if isinstance(part, str) else part for part in parts]
    lengths = map(len, textwrap.wrap("".join(part.text for part in words), _PROSE_WIDTH, drop_whitespace=False))
    lines: list[Line] = []
    for length in lengths:
        line = []
        while length:
            first = words.pop(0)
            line.append(first._replace(text=first.text[:length]))
            if len(first.text) > length:
                words.insert(0, first._replace(text=first.text[length:], value=CONTINUED))
            length -= len(line[-1].text)
        lines.append([Cell(line)])
    return lines
