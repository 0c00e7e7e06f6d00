"""A label's values as cells: real numbers and dates, with a column of its own for a currency or a unit."""

import datetime
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from fstag.core.labels import Label
from fstag.io.formats.value_table import VALUE_SEPARATOR
from fstag.io.tables import cell_text

Entity = Mapping[str, Any]

UNIT_KEYS = {"money": "currency", "quantity": "unit"}
_FROM_ISO: dict[str, Callable[[str], object]] = {
    "date": datetime.date.fromisoformat,
    "time": datetime.time.fromisoformat,
    "datetime": datetime.datetime.fromisoformat,
}
_WITHIN_RECORD = ", "


def columns_of(label: Label, name: str) -> list[str]:
    return [name, f"{name}_{UNIT_KEYS[label.type]}"] if label.type in UNIT_KEYS else [name]


def cells_of(label: Label, entities: Sequence[Entity], separator: str = VALUE_SEPARATOR) -> list[object]:
    """One for each of the label's columns. Several values are joined as text, less any that cannot be read."""
    read = [entity for entity in entities if label.type is None or entity.get("value") is not None]
    return _joined(label, [value_and_unit(label, entity) for entity in read], separator)


def cells_in_step(label: Label, records: Sequence[Sequence[Entity]]) -> list[object]:
    """The label's value in each record, with an empty place where a record has none, as in `6; ; 2`."""
    each = [cells_of(label, entities, _WITHIN_RECORD) for entities in records] if any(records) else []
    return _joined(label, [(cells[0], cells[-1]) for cells in each], VALUE_SEPARATOR)


def value_and_unit(label: Label, entity: Entity) -> tuple[object, object]:
    if label.type is None:
        return entity.get("value") or entity["word"], None
    return _typed(label.type, entity.get("value"))


def _typed(kind: str, value: Any) -> tuple[object, object]:
    if isinstance(value, Mapping) and "from" in value:
        (first, first_unit), (last, last_unit) = _typed(kind, value["from"]), _typed(kind, value["to"])
        units = dict.fromkeys(filter(None, (first_unit, last_unit)))
        return f"{cell_text(first)} to {cell_text(last)}".strip(), " to ".join(map(str, units)) or None
    if isinstance(value, Mapping):
        return _typed(kind, value["amount"])[0], value.get(UNIT_KEYS[kind])
    if isinstance(value, str) and kind in _FROM_ISO:
        with suppress(ValueError):  # a month, such as 2026-03, stays text
            return _FROM_ISO[kind](value), None
    return value, None


def _joined(label: Label, pairs: Sequence[tuple[object, object]], separator: str) -> list[object]:
    def one_cell(cells: Sequence[object]) -> object:
        if len(cells) > 1:
            return separator.join(map(cell_text, cells))
        return cells[0] if cells else None if label.type else ""

    values, units = [value for value, _ in pairs], [unit for _, unit in pairs]
    if label.type not in UNIT_KEYS:
        return [one_cell(values)]
    distinct = list(dict.fromkeys(unit for value, unit in pairs if value is not None))
    return [one_cell(values), one_cell(distinct if len(distinct) < 2 else units)]
