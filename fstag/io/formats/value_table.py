"""A table with a text column and one column of values per label, as `fstag tag --format table` writes it."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import datetime
from functools import cmp_to_key
from itertools import permutations
from typing import NamedTuple

from fstag.core.errors import InputError, excerpt, located
from fstag.core.examples import Example, Span, check_text, make_example
from fstag.core.words import Offsets, label_words, split_words
from fstag.io import tables
from fstag.io.formats.contents import Contents
from fstag.io.formats.source import ReadOptions, Source
from fstag.io.formats.table import NAME_COLUMNS, chosen_column, filled_rows, named
from fstag.io.tables import Table

VALUE_SEPARATOR = "; "
_BETWEEN_VALUES = re.compile(r"[;|\r\n]")
_NOT_A_LABEL = re.compile(rf"id|row|file|review|doubt|confidence|column_\d+|{'|'.join(NAME_COLUMNS)}", re.IGNORECASE)
_MAIL_COLUMNS = ("sender", "subject", "date")
_TYPE_BY_UNIT_COLUMN = {"_currency": "money", "_unit": "quantity"}
_TAGGED = "_tagged"
_WITHIN_NUMBER = re.compile(r"(?<=\d[.,])\d|(?<=\d)[.,]\d")
_NAME_OR_DATE = re.compile(r"[^\W\d]|\d{4}-\d\d-\d\d")
_LEAD_IN = re.compile(r"[^,;.\n\d]*$")
_LONGEST_LEAD_IN = 30  # characters


class _Column(NamedTuple):
    name: str
    label: str
    type: str | None


class _Claim(NamedTuple):
    """A value with its places in the text, and a label for each time that the row lists it."""

    value: str
    places: tuple[Offsets, ...]
    labels: list[str]


def recognises(source: Source) -> bool:
    """Any column might be taken for one of values, so this format is read only on request."""
    return False


def read(source: Source) -> Contents:
    return read_table(source.table(tables.text_names(source.options.text_column)), source.options)


def read_table(table: Table, options: ReadOptions) -> Contents:
    columns = _label_columns(table, options)
    rows = []
    for place, row in filled_rows(table):
        with located(place):
            text = check_text(row[table.text_column].strip())
            rows.append((place, row, text, _claims(text, row, columns, _date_of_mail(table, row))))
    precedes = Counter(pair for *_, claims in rows for pair in _labels_in_order(claims))

    contents = Contents()
    for place, row, text, claims in rows:
        with located(place):
            example = _example(text, claims, precedes)
        if example.text:
            contents.add(named(example, row, table), place, lists_unopened=True)
    return contents


def _label_columns(table: Table, options: ReadOptions) -> list[_Column]:
    """All but those that `fstag tag` writes around the labels' own."""
    present = {name.casefold() for name in table.columns}
    others = {table.text_column.casefold(), *(_MAIL_COLUMNS if _is_of_mails(table) else ())}
    others |= {name + ending for name in present for ending in _TYPE_BY_UNIT_COLUMN}
    others |= {name for name in present if name + _TAGGED in present}

    def column(name: str) -> _Column:
        label = name.removesuffix(_TAGGED) if name.removesuffix(_TAGGED).casefold() in present else name
        types = (type for ending, type in _TYPE_BY_UNIT_COLUMN.items() if label.casefold() + ending in present)
        return _Column(name, label, next(types, None))

    columns = [column(chosen_column(table, name)) for name in options.label_columns] or [
        column(name) for name in table.columns if name.casefold() not in others and not _NOT_A_LABEL.fullmatch(name)
    ]
    if not columns:
        raise InputError(f"there is no column of values beside {table.text_column!r}")
    return columns


def _is_of_mails(table: Table) -> bool:
    return set(_MAIL_COLUMNS) <= set(table.columns[: table.columns.index(table.text_column)])


def _date_of_mail(table: Table, row: dict[str, str]) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(row["date"]) if _is_of_mails(table) else None
    return None


def _claims(text: str, row: dict[str, str], columns: list[_Column], now: datetime | None) -> list[_Claim]:
    words = split_words(text)
    starts, ends = {start for start, _ in words}, {end for _, end in words}

    def as_written(value: str) -> list[Offsets]:
        """As whole words, in the value's own letter case if the text has that, and else in any."""
        pattern = r"\s+".join(map(re.escape, value.split()))
        for flags in (re.NOFLAG, re.IGNORECASE):
            found = (match.span(1) for match in re.finditer(f"(?=({pattern}))", text, flags))
            if whole := [(start, end) for start, end in found if start in starts and end in ends]:
                return whole
        return []

    def by_meaning(value: str, type: str | None) -> list[Offsets]:
        from fstag.values import places_of_value

        return places_of_value(value, text, type, now) if any(map(str.isdecimal, value)) else []

    def places(value: str, type: str | None) -> list[Offsets]:
        if type and (with_unit := by_meaning(value, type)):
            return with_unit
        written = as_written(value)
        free = [place for place in written if not any(_WITHIN_NUMBER.match(text, edge) for edge in place)]
        return free or by_meaning(value, None) or written

    claims: dict[tuple[Offsets, ...], _Claim] = {}
    for name, label, type in columns:
        cell = row[name].strip()
        values = [cell] if cell and as_written(cell) else map(str.strip, _BETWEEN_VALUES.split(cell))
        for value in filter(None, values):
            if not (found := tuple(places(value, type))):
                raise InputError(
                    f"the value {excerpt(value)} under {label!r} is not in the text {excerpt(text)}; correct it, or if "
                    "that column is no label, name those that are with label_columns= (--label-column)"
                )
            claims.setdefault(found, _Claim(value, found, [])).labels.append(label)
    return list(claims.values())


def _labels_in_order(claims: list[_Claim]) -> set[tuple[str, str]]:
    """Each pair of labels of which this row shows the first to stand before the second."""
    first_place: dict[str, Offsets] = {}
    for _, places, labels in sorted(claims, key=lambda claim: claim.places):
        if len(set(labels)) == 1:
            first_place.setdefault(labels[0], places[0])
    return {(one, other) for one, other in permutations(first_place, 2) if first_place[one] < first_place[other]}


def _example(text: str, claims: list[_Claim], precedes: Counter[tuple[str, str]]) -> Example:
    """A value is marked wherever it stands, except inside a longer value."""

    def usual_order(one: str, other: str) -> int:
        return precedes[other, one] - precedes[one, other]

    spans: list[Span] = []
    taken: set[int] = set()
    for value, places, labels in sorted(claims, key=lambda claim: claim.places[0][0] - claim.places[0][1]):
        free = []
        for start, end in places:
            if taken.isdisjoint(range(start, end)):
                taken.update(range(start, end))
                free.append((start, end))
        what = f"the value {excerpt(value)} under {labels[0]!r}"
        if not free:
            raise InputError(f"{what} stands only inside another value; spans cannot overlap")
        is_shared = len(set(labels)) > 1
        # A name or a date that recurs is the same thing, but a number need not be.
        if len(free) > len(labels) and (is_shared or not _NAME_OR_DATE.search(value)):
            raise InputError(
                f"{what} stands {len(free)} times in the text; list it as often, or use markup for this text"
            )
        if is_shared:
            spans += _shared_out(text, free, sorted(labels, key=cmp_to_key(usual_order)))
        else:
            spans += [Span(start, end, labels[0]) for start, end in free]
    return make_example(text, spans)


def _shared_out(text: str, places: list[Offsets], labels: list[str]) -> list[Span]:
    """A place that follows a word of one label's name is that label's. The other labels take theirs in order."""
    labels_with: defaultdict[str, set[str]] = defaultdict(set)
    for label in labels:
        for word in label_words(label).split():
            labels_with[word].add(label)
    spans, unnamed, left = [], [], list(labels)
    for start, end in places:
        lead_in = _LEAD_IN.findall(text[max(start - _LONGEST_LEAD_IN, 0) : start])[0]
        cues = (labels_with[word] for word in reversed(label_words(lead_in).split()))
        named_label = next((min(cue) for cue in cues if len(cue) == 1 and min(cue) in left), None)
        if named_label:
            left.remove(named_label)
            spans.append(Span(start, end, named_label))
        else:
            unnamed.append((start, end))
    return spans + [Span(start, end, label) for (start, end), label in zip(unnamed, left, strict=False)]
