"""Which spans make up one record: the cells of a table's row, or a pizza and its toppings.

A record holds each one-valued label once, and two records are apart only if together they would hold one twice. Of all
such ways to cut the spans, the best has few records, and cuts where the text itself has a break.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise

import regex

from fstag.core.examples import ScoredSpan
from fstag.core.labels import Label
from fstag.jobs.records.document import Document

# What a cut gains from the text between two spans. Only the first that is found counts.
_BREAKS = (
    (regex.compile(r"\n\s*+(?:[-*•\n]|\d{1,3}[.)]\s)|\n[^\S\n]*+\n"), 4.0),
    (regex.compile(r"\n"), 3.0),
    (regex.compile(r"[.!?;](?:\s|$)|[。；]"), 2.0),
    (regex.compile(r"(?i)[,&+，、]|\b(?:and|plus|also|then|und|et|y|e|en)\b"), 1.0),
)
# What it gains if the next record begins with the same label as the first one.
_SAME_BEGINNING = 0.75
# What it loses if the next record begins with a many-valued label, which usually follows what it belongs to.
_BEGINS_WITH_MANY = 1.25
# More than any cut gains, so that a break alone never begins a record.
_RECORD_COST = 5.0
# Where no label calls for a cut, each line is a record.
_RECORD_COST_OF_LISTS = 2.9
_MOST_UNITS = 100
# A line of prose with this many characters may have been broken only because it was full.
_FULL_LINE = 60

# Spans that are not to be parted.
Unit = list[ScoredSpan]


def group(labels: Sequence[Label], document: Document, spans: Sequence[ScoredSpan]) -> list[list[ScoredSpan]]:
    """The records in text order, from the spans of one record's labels, which are in text order too."""
    by_name = {label.name: label for label in labels}
    units = _units(by_name, document, spans)
    cuts = _best_cuts(by_name, document, units)
    return [[span for unit in units[start:end] for span in unit] for start, end in pairwise(cuts)]


def _units(labels: Mapping[str, Label], document: Document, spans: Sequence[ScoredSpan]) -> list[Unit]:
    """A table's row is one, even if a label is in it twice, unless all of them are: then it has several records."""
    units: list[Unit] = []
    for line, found in groupby(spans, key=lambda candidate: document.layout.line_number(candidate.span.start)):
        in_line = list(found)
        counts = Counter(span.label for span, _ in in_line if not labels[span.label].holds_many)
        is_one_record = document.layout.is_row(line) and 1 in counts.values()
        units += [in_line] if is_one_record else [[candidate] for candidate in in_line]
    return units


def _best_cuts(labels: Mapping[str, Label], document: Document, units: Sequence[Unit]) -> list[int]:
    """The number of each record's first unit, and then the number of units."""
    singles = [{span.label for span, _ in unit if not labels[span.label].holds_many} for unit in units]
    cost = _RECORD_COST_OF_LISTS if all(label.holds_many for label in labels.values()) else _RECORD_COST
    gains = [0.0, *(_gain(labels, document, units, place) for place in range(1, len(units)))]
    best, last_start = [0.0], [0]  # for the units before each place
    for end in range(1, len(units) + 1):
        held: set[str] = set()
        options = []
        for start in reversed(range(max(0, end - _MOST_UNITS), end)):
            if held & singles[start]:
                break
            held |= singles[start]
            options.append((best[start] + gains[start] - cost, start))
        worth, start = max(options)  # of two that are equally good, the later cut
        best.append(worth)
        last_start.append(start)
    cuts = [len(units)]
    while cuts[-1]:
        cuts.append(last_start[cuts[-1]])
    return cuts[::-1]


def _gain(labels: Mapping[str, Label], document: Document, units: Sequence[Unit], place: int) -> float:
    """What speaks for a cut before this unit."""
    before, after, first = units[place - 1][-1].span, units[place][0].span, units[0][0].span
    gap = document.text[before.end : after.start]
    gain = 0.0 if _is_wrap(document, before.end, gap) else next((gain for at, gain in _BREAKS if at.search(gap)), 0.0)
    if after.label == first.label != before.label:
        return gain + _SAME_BEGINNING
    follows_something = labels[after.label].holds_many and not all(label.holds_many for label in labels.values())
    return gain - _BEGINS_WITH_MANY * follows_something


def _is_wrap(document: Document, position: int, gap: str) -> bool:
    line = document.layout.line_number(position)
    is_full = position - document.layout.extents[line][0] >= _FULL_LINE and not document.layout.is_row(line)
    return is_full and gap.isspace() and gap.count("\n") == 1
