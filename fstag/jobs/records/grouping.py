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
from fstag.jobs.records.settings import RecordSettings

# What may stand between two spans, from the strongest break down.
_PARAGRAPH = regex.compile(r"\n\s*+(?:[-*•\n]|\d{1,3}[.)]\s)|\n[^\S\n]*+\n")
_LINE = regex.compile(r"\n")
_SENTENCE = regex.compile(r"[.!?;](?:\s|$)|[。；]")
_COMMA = regex.compile(r"(?i)[,&+，、]|\b(?:and|plus|also|then|und|et|y|e|en)\b")

# Spans that are not to be parted.
Unit = list[ScoredSpan]


def group(
    labels: Sequence[Label], document: Document, spans: Sequence[ScoredSpan], settings: RecordSettings
) -> list[list[ScoredSpan]]:
    """The records in text order, from the spans of one record's labels, which are in text order too."""
    by_name = {label.name: label for label in labels}
    units = _units(by_name, document, spans)
    cuts = _best_cuts(by_name, document, units, settings)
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


def _best_cuts(
    labels: Mapping[str, Label], document: Document, units: Sequence[Unit], settings: RecordSettings
) -> list[int]:
    """The number of each record's first unit, and then the number of units."""
    singles = [{span.label for span, _ in unit if not labels[span.label].holds_many} for unit in units]
    cost = settings.list_record_cost if all(label.holds_many for label in labels.values()) else settings.record_cost
    gains = [0.0, *(_gain(labels, document, units, place, settings) for place in range(1, len(units)))]
    best, last_start = [0.0], [0]  # for the units before each place
    for end in range(1, len(units) + 1):
        held: set[str] = set()
        options = []
        for start in reversed(range(max(0, end - settings.most_units), end)):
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


def _gain(
    labels: Mapping[str, Label], document: Document, units: Sequence[Unit], place: int, settings: RecordSettings
) -> float:
    """What speaks for a cut before this unit."""
    before, after, first = units[place - 1][-1].span, units[place][0].span, units[0][0].span
    gap = document.text[before.end : after.start]
    gain = 0.0 if _is_wrap(document, before.end, gap, settings.full_line) else _gain_of_break(gap, settings)
    if after.label == first.label != before.label:
        return gain + settings.same_beginning_gain
    follows_something = labels[after.label].holds_many and not all(label.holds_many for label in labels.values())
    return gain - settings.many_first_cost * follows_something


def _gain_of_break(gap: str, settings: RecordSettings) -> float:
    gains = {
        _PARAGRAPH: settings.paragraph_gain,
        _LINE: settings.line_gain,
        _SENTENCE: settings.sentence_gain,
        _COMMA: settings.comma_gain,
    }
    return next((gain for kind, gain in gains.items() if kind.search(gap)), 0.0)


def _is_wrap(document: Document, position: int, gap: str, full_line: int) -> bool:
    line = document.layout.line_number(position)
    is_full = position - document.layout.extents[line][0] >= full_line and not document.layout.is_row(line)
    return is_full and gap.isspace() and gap.count("\n") == 1
