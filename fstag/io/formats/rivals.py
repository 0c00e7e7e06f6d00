"""Records that have spans under more than one key.

An annotation tool exports the keys that it imported, and then its own. So the tool whose keys come last has the newest
spans. Where no tool shows itself, the keys must agree, or the user must choose one.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

from fstag.core.errors import InputError, excerpt, located
from fstag.core.examples import Span
from fstag.core.rows import TAG_KEYS, TOKEN_KEYS, first_key, listed_spans
from fstag.core.tags import is_tag, tags_to_spans
from fstag.io.formats import label_studio, prodigy
from fstag.io.formats.fields import has
from fstag.io.formats.offsets import marks_of
from fstag.io.parsing import Json, Records

_OFFSET_KEYS = ("spans", "ents", "entities", "label", "labels")
_KNOWN_KEYS = frozenset({*_OFFSET_KEYS, *TAG_KEYS})


class _Export(NamedTuple):
    """The keys by which a tool is known, and those under which it wrote its spans."""

    signature: tuple[str, ...]
    own: tuple[str, ...]


def without_rivals(records: Records, chosen: Sequence[str] = ()) -> Records:
    """The records, each with its spans under one key. `chosen` holds the key that the user named, if any."""
    rows = [record for _, record in records if isinstance(record, dict)]
    # An empty list says that a text has no span, unless other records use that key for something else, such as topics.
    other_uses = {key for row in rows for key in row.keys() & _KNOWN_KEYS if row[key] and not _holds_spans(row, key)}
    if not any(row.get("ents") for row in rows):  # spaCy writes the key even if only span groups are in use
        other_uses.add("ents")
    settled = []
    for place, record in records:
        with located(place):
            settled.append((place, _settled(record, other_uses, chosen) if isinstance(record, dict) else record))
    return settled


def disagreement(keys: Iterable[str]) -> InputError:
    return InputError(
        f"the spans under {' and '.join(map(excerpt, keys))} disagree, and nothing says which are newer; choose with "
        "label_columns= (--label-column)"
    )


def _settled(row: dict[str, Json], other_uses: set[str], chosen: Sequence[str]) -> dict[str, Json]:
    empty = {key for key in _OFFSET_KEYS if row.get(key) == [] and key not in other_uses}
    keys = [key for key in row if key in empty or _holds_spans(row, key)]
    exports = _exports(row, keys)
    if len(keys) < 2 and not exports:
        return row
    kept = [key for key in keys if key in chosen]
    last = None if kept else _last_export(row, exports)
    if last:
        position = {key: number for number, key in enumerate(row)}
        end = max(position[key] for key in (*last.signature, *last.own))
        added_later = [key for key in keys if position[key] > end]
        _check_agreement(row, [*last.own[:1], *added_later])
        kept = list(last.own or added_later[:1])
    elif not kept:
        # Without a text, offsets count nothing that can be read.
        readable = [key for key in keys if "text" in row or exports or _holds_tags(row, key)]
        _check_agreement(row, readable)
        # Of keys that agree, the one to keep is that which a list of examples may have too.
        kept = sorted(readable, key=lambda key: (key not in ("spans", "ents"), not _holds_tags(row, key)))[:1]
    outdated = [export for export in exports if export is not last and set(kept).isdisjoint(export.own)]
    dropped = {*keys, *(key for export in outdated for key in export.signature)} - set(kept)
    return {key: value for key, value in row.items() if key not in dropped}


def _last_export(row: dict[str, Json], exports: list[_Export]) -> _Export | None:
    order = list(row)
    if len(exports) > 1 and order == sorted(order):  # the keys no longer stand as they were written
        return None
    return max(exports, key=lambda export: max(map(order.index, export.signature)), default=None)


def _exports(row: dict[str, Json], keys: list[str]) -> list[_Export]:
    exports = []
    if isinstance(row.get("Comments"), list) or "annotation_approver" in row:
        # doccano writes `entities` only in projects with relations or intents.
        names = ("label", "labels", *(["entities"] if row.keys() & {"relations", "cats"} else []))
        if own := [key for key in keys if key in names and not any(has(item, "entity_group") for item in row[key])]:
            exports.append(_Export(tuple(row.keys() & {"Comments", "annotation_approver"}), (own[-1],)))
    if prodigy.matches(row):
        exports.append(_Export(("answer",), ("spans",) if "spans" in keys else ()))
    if has(row, *label_studio.FLAT_SIGNATURE):
        exports.append(_Export(label_studio.FLAT_SIGNATURE, tuple(label_studio.region_keys(row))))
    return exports


def _holds_spans(row: dict[str, Json], key: str) -> bool:
    value = row[key]
    if key == "spans" and isinstance(value, dict):
        with suppress(InputError):
            return bool(listed_spans(value))
    if not (isinstance(value, list) and value):
        return False
    first = value[0]
    has_offsets = has(first, "start") or has(first, "start_offset") or (isinstance(first, list) and len(first) == 3)
    return (key in _OFFSET_KEYS and has_offsets) or has(first, "start", "labels") or _holds_tags(row, key)


def _holds_tags(row: dict[str, Json], key: str) -> bool:
    if key not in TAG_KEYS or not row[key] or not isinstance(row.get(first_key(row, TOKEN_KEYS) or ""), list):
        return False
    return all(isinstance(tag, str) and is_tag(tag) for tag in row[key])


def _check_agreement(row: dict[str, Json], keys: list[str]) -> None:
    for one, other in combinations(keys, 2):
        with suppress(InputError):  # spans in a form that cannot be read agree with none
            if _agree(row, one, other):
                continue
        raise disagreement([one, other])


def _agree(row: dict[str, Json], one: str, other: str) -> bool:
    if _holds_tags(row, one) == _holds_tags(row, other):
        return _spans(row, one) == _spans(row, other)
    tagged, marked = (_spans(row, key) for key in ((one, other) if _holds_tags(row, one) else (other, one)))
    tokens, text = row[first_key(row, TOKEN_KEYS) or ""], str(row.get("text"))
    return len(tagged) == len(marked) and all(
        words.label == span.label
        and "".join(text[span.start : span.end].split())
        in "".join("".join(map(str, tokens[words.start : words.end])).split())
        for words, span in zip(tagged, marked, strict=True)
    )


def _spans(row: dict[str, Json], key: str) -> list[Span]:
    """In tokens for tags. Otherwise in characters, less the blanks that a selection took along."""
    if _holds_tags(row, key):
        return tags_to_spans(row[key])
    text, spans = str(row.get("text", "")), set()
    for start, end, label, _ in marks_of(listed_spans(row[key])):
        value = text[start:end]
        leading, trailing = len(value) - len(value.lstrip()), len(value) - len(value.rstrip())
        spans.add(Span(start + leading, end - trailing, str(label)))
    return sorted(spans)
