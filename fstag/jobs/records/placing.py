"""What a span's place on the page says about it: its caption, its column, and whether it is in a table at all."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from fstag.core.examples import ScoredSpan, Span
from fstag.core.labels import Label
from fstag.jobs.records.candidates import CERTAIN, MOST_LIKELY, Overlaps, as_scored, rescaled
from fstag.jobs.records.captions import caption_at, column_cells, words_of
from fstag.jobs.records.document import Document
from fstag.jobs.records.fields import Fields
from fstag.jobs.records.layout import Cell, Layout, Table
from fstag.jobs.records.settings import RecordSettings

Scores = dict[Span, float]


def by_captions(fields: Fields, document: Document, scores: Scores) -> Scores:
    """A value gains from a caption of its label, even if the model passed it over, and loses from another's."""
    settings, layout, scores = fields.settings, document.layout, dict(scores)
    in_columns = column_cells(layout)
    leanings = {}

    def leaning(span: Span) -> float:
        if (cell := layout.cell_at(span.start)) is None:  # a caption may be a value too, as in "Toner: 6"
            return -1.0 if fields.captions.is_name(words_of(layout.text[span.start : span.end])) else 0.0
        key = caption_at(layout, cell, span.start), cell in in_columns
        if key not in leanings:
            leanings[key] = fields.captions.leanings(*key)
        return leanings[key][span.label]

    for cell in layout.cells:
        for label in fields.placed_labels:
            for span in _values_in(fields, document, cell, label):
                if leaning(span) > 0:
                    scores[span] = max(scores.get(span, 0.0), settings.captioned_prior * leaning(span))
    placed = {label.name for label in fields.placed_labels}
    found = {span: leaning(span) for span in scores if span.label in placed}
    odds = {
        span: (settings.caption_odds if lean > 0 else settings.other_caption_odds) ** lean
        for span, lean in found.items()
    }
    return rescaled(scores, odds)


def by_tables(fields: Fields, document: Document, scores: Scores) -> Scores:
    """The cells of a column share a label, and a label that has a column has few spans outside it."""
    settings, layout, scores = fields.settings, document.layout, dict(scores)
    overlapping = Overlaps(as_scored(scores.items()))
    widths: dict[str, int] = {}  # for a label that has a column, that of its table
    out_of_place: set[Span] = set()
    for table in layout.tables:
        cells = [cell for column in table.columns for cell in column]
        if any(layout.has_digit((cell.start, cell.end)) for cell in cells):  # or else the headings may be a row
            out_of_place |= {span for heading in table.headings for span, _ in overlapping(*heading)}
        in_table = {found for cell in cells for found in overlapping(cell.start, cell.end)}
        labels = [label for label in _record_of(fields, table, in_table) if label in fields.placed_labels]
        if labels:
            agreed = _agreed(fields, document, table, labels, overlapping)
            scores |= {span: score for span, score in agreed.items() if scores.get(span, 0.0) < CERTAIN}
            out_of_place |= {span for span, _ in in_table if not fields.labels[span.label].holds_many} - agreed.keys()
            widths |= {
                span.label: len(table.headings)
                for span, score in agreed.items()
                if score > fields.thresholds[span.label]
            }
    out_of_place.update(_strays(layout, scores, widths, settings.likely))
    return {
        span: score * (settings.out_of_place if span in out_of_place and score < CERTAIN else 1)
        for span, score in scores.items()
    }


def _strays(layout: Layout, scores: Scores, widths: Mapping[str, int], likely: float) -> Iterator[Span]:
    """Spans of a column's label in a line that is too short for a row, and that does not read as a record either."""
    by_line = defaultdict(list)
    for span in scores:
        if span.label in widths:
            by_line[layout.line_number(span.start)].append(span)
    for number, spans in by_line.items():
        if len({span.label for span in spans if scores[span] > likely}) < 2:
            yield from (span for span in spans if 2 * len(layout.lines[number]) <= widths[span.label])


def _record_of(fields: Fields, table: Table, in_table: Iterable[ScoredSpan]) -> list[Label]:
    """The labels of the record that has the most weight in the table, if that is more than the other fields have."""
    weights: dict[str, float] = defaultdict(float)
    for span, score in sorted(in_table):
        weights[fields.labels[span.label].record or ""] += score
    best = max(weights, key=weights.__getitem__, default="")
    is_enough = weights[best] > fields.settings.least_row_weight * len(table.rows)
    return fields.records[best] if best and is_enough else []


def _agreed(fields: Fields, document: Document, table: Table, labels: Sequence[Label], overlapping: Overlaps) -> Scores:
    """The scores of a table's spans, once each label has been matched with at most one column."""
    settings, columns = fields.settings, [column for column in table.columns if column]
    shares = [
        [[_shares(fields, document, cell, label, overlapping) for cell in column] for label in labels]
        for column in columns
    ]
    means = np.array([[np.mean([mass for mass, _ in cells]) for cells in of_labels] for of_labels in shares])
    possible = np.array([[np.mean([bool(spans) for _, spans in cells]) for cells in of_labels] for of_labels in shares])
    matched = _matched(np.maximum(means, settings.least_column_score * possible), settings)
    of_column, of_cell = settings.column_share, 1 - settings.column_share
    return {
        span: share * min(of_column * matched.item(column, label) + of_cell * mass, MOST_LIKELY)
        for column, label in np.ndindex(matched.shape)
        for mass, spans in shares[column][label]
        for span, share in spans.items()
    }


def _shares(
    fields: Fields, document: Document, cell: Cell, label: Label, overlapping: Overlaps
) -> tuple[float, Scores]:
    """The chance that the cell has the label, and if it has, the chance of each span in it."""
    own = {span: score for span, score in overlapping(cell.start, cell.end) if span.label == label.name}
    weights = defaultdict(float, {span: own[span] for span in own if cell.start <= span.start and span.end <= cell.end})
    has_its_value = label.type and any(fields.reading(document, span) for span in weights)
    for span in () if has_its_value else _values_in(fields, document, cell, label):
        is_shown = label.name in fields.schema.shown_labels
        weights[span] += fields.settings.cell_weight if is_shown else fields.settings.unshown_cell_weight
    total = sum(weights.values())
    return min(sum(own.values()), 1.0), {span: weight / total for span, weight in weights.items() if weight}


def _matched(means: NDArray[np.float64], settings: RecordSettings) -> NDArray[np.float64]:
    """The chance of each (column, label) if no column has two labels and no label two columns.

    This is belief propagation for a matching: each side in turn discounts the pairs that it has other uses for.
    """
    odds = settings.column_odds * means / np.maximum(1 - means.sum(1, keepdims=True), settings.least_unlabelled)
    label_is_free = np.ones_like(odds)
    for _ in range(settings.matching_rounds):
        offered = odds * label_is_free
        wanted = odds / (1 + offered.sum(1, keepdims=True) - offered)
        label_is_free = 1 / (1 + wanted.sum(0, keepdims=True) - wanted)
    offered = odds * label_is_free
    return offered / (1 + offered.sum(1, keepdims=True))


def _values_in(fields: Fields, document: Document, cell: Cell, label: Label) -> Iterator[Span]:
    """The spans that would give the label this cell's value."""
    if label.type:
        extents = [(value.start, value.end) for value in document.values_in(label.type, cell.start, cell.end)]
    else:
        extents = [(cell.start, cell.end)] if cell.end - cell.start <= fields.settings.longest_value else []
    return (Span(start, end, label.name) for start, end in extents if document.may_be_span(start, end))
