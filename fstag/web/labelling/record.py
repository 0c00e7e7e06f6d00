"""The record beside the text: what the table would hold for it, with the marks as they are now."""

from collections.abc import Mapping, Sequence
from typing import Any

from fstag.core.entities import Entity
from fstag.core.examples import Example, Span
from fstag.core.labels import Label
from fstag.jobs.records import Extraction, Reason, field_key, field_labels
from fstag.web.labelling.proposals import NOTHING_FOUND, Proposal
from fstag.web.labelling.shapes import Cell, Lines, Record, Value
from fstag.web.labelling.task import Task
from fstag.web.labelling.texts import Input

_ALSO_MARKED = "also marked"
_CENT_DIGITS = 2


def record_of(task: Task, source: Input, marked: Example, proposal: Proposal | None) -> Record:
    """The tagger's doubts about a field stay for as long as the user leaves that field's marks as proposed."""
    labels = field_labels(task.schema, task.label_names)
    if proposal is not None and proposal.example.spans == marked.spans:
        return _laid_out(labels, proposal.extraction["entities"], proposal.extraction["review"])
    extraction = _extraction_of(task, source, marked)
    reasons = [*extraction["review"], *_surplus(labels, marked, extraction["entities"])]
    if proposal is not None:
        touched = _touched_labels(labels, proposal.example.spans, marked.spans)
        reasons += [reason for reason in proposal.extraction["review"] if reason["label"] not in touched]
    return _laid_out(labels, extraction["entities"], reasons)


def _extraction_of(task: Task, source: Input, marked: Example) -> Extraction:
    """A tagger gives a text of its support exactly its marks. With no other example, it is quick to fit."""
    options = task.options_for([marked], with_patterns=False)
    if options is None:
        return NOTHING_FOUND
    extraction: Extraction = task.given.tagger.bind(**options).extract(marked.text, now=source.now_of(marked.text))
    return extraction


def _surplus(labels: Sequence[Label], marked: Example, taken: Sequence[Entity]) -> list[Reason]:
    """A field that holds one value passes over its other marks, which matters where they say something else."""
    one_valued = {label.name for label in labels if not label.holds_many and not label.record}
    said = {(entity["entity_group"], entity["word"].casefold()) for entity in taken}
    return [
        Reason(label=label, reason=_ALSO_MARKED, detail=marked.text[start:end])
        for start, end, label in marked.spans
        if label in one_valued and (label, marked.text[start:end].casefold()) not in said
    ]


def _touched_labels(labels: Sequence[Label], proposed: Sequence[Span], marked: Sequence[Span]) -> set[str]:
    """One changed mark in a record may group all of its labels anew."""
    changed = {span.label for span in set(proposed) ^ set(marked)}
    records = {label.record for label in labels if label.name in changed and label.record}
    return changed | {label.name for label in labels if label.record in records}


def _laid_out(labels: Sequence[Label], entities: Sequence[Entity], reasons: Sequence[Reason]) -> Record:
    def cell(label: Label, group: int | None) -> Cell:
        place = label.name, group
        own = [entity for entity in entities if (entity["entity_group"], entity.get("group")) == place]
        doubts = [_in_words(reason) for reason in reasons if (reason["label"], reason.get("group")) == place]
        return Cell(label=label.name, values=list(map(_value, own)), doubts=list(dict.fromkeys(doubts)))

    def lines(name: str) -> Lines:
        columns = [label for label in labels if label.record == name]
        names = {label.name for label in columns}
        groups = sorted({entity["group"] for entity in entities if entity["entity_group"] in names})
        rows = [[cell(label, group) for label in columns] for group in groups]
        return Lines(name=name, columns=list(map(field_key, columns)), rows=rows)

    records = dict.fromkeys(label.record for label in labels if label.record)
    return Record(fields=[cell(label, None) for label in labels if not label.record], lines=list(map(lines, records)))


def _value(entity: Entity) -> Value:
    value = entity.get("value", entity["word"])
    return Value(start=entity["start"], end=entity["end"], shown="?" if value is None else _written(value))


def _written(value: Any) -> str:
    if not isinstance(value, Mapping):
        return str(value)
    if "currency" in value and value["amount"] % 1 and round(value["amount"], _CENT_DIGITS) == value["amount"]:
        value = {**value, "amount": f"{value['amount']:.{_CENT_DIGITS}f}"}
    between = " to " if "from" in value else " "
    return between.join(_written(part) for part in value.values() if part is not None)


def _in_words(reason: Reason) -> str:
    return f"{reason['reason']} ({reason['detail']})" if "detail" in reason else reason["reason"]
