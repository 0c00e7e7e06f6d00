"""The changes that the page can ask for. Each takes the work and its task, and gives the work as it should be."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from fstag.core.errors import InputError, excerpt
from fstag.core.examples import Example, Span, check_label_name
from fstag.core.labels import to_labels
from fstag.core.safe import UNSAFE
from fstag.io import slips
from fstag.web.answers import Conflict
from fstag.web.labelling.shapes import LabelForm
from fstag.web.labelling.task import Task
from fstag.web.labelling.work import Draft, Trial, Work, example_key, relabelled, text_key

KEPT_TRIALS = 100
_LABEL_OPTIONS = ("type", "many", "required", "record")
Setting = TypeVar("Setting")


class Edit(NamedTuple):
    """
    Args:
        summary: Completes "Undo …".
        text: The one to show again when this is undone.
        finishes: The page goes on to another text after this.
    """

    work: Work
    summary: str
    text: str | None = None
    finishes: bool = True


def mark(
    work: Work, task: Task, text: str, seen: Example | None, spans: tuple[Span, ...] | None, intent: str | None
) -> Edit:
    """Changes the text's draft, which teaches the tagger nothing. What is None stays as it was."""
    _check_unchanged(task.examples.get(text), seen)
    _check_known(task, (span.label for span in spans or ()))
    earlier = work.draft_of(text) or Draft(text_key=text_key(text))
    draft = Draft(
        text_key=earlier.text_key,
        spans=earlier.spans if spans is None else spans,
        intent=earlier.intent if intent is None else intent,
    )
    changes_nothing = seen is not None and _same(draft.over(seen), seen)
    summary = "setting the intent" if spans is None else "changing the marks"
    return Edit(work.with_draft(text, None if changes_nothing else draft), summary, text, finishes=False)


def discard(work: Work, text: str) -> Edit:
    return Edit(work.with_draft(text, None), "leaving your changes", text)


def accept(work: Work, task: Task, example: Example, seen: Example | None, proposed: Example | None) -> Edit:
    """
    Args:
        seen: What the page took to be stored for this text. If that is out of date, nothing is overwritten.
        proposed: What the tagger had made of the text.
    """
    stored, notes = task.examples.get(example.text), work.notes
    work = work.with_draft(example.text, None)
    if _same(stored, example):
        confirmed = notes.confirmed if seen is None else _adding(notes.confirmed, example_key(example))
        return Edit(work.noting(confirmed=confirmed), "the second look", example.text)
    _check_unchanged(stored, seen)
    _check_known(task, example.labels)
    if example.intent and example.intent not in task.schema.intents:
        _check_new_name(example.intent, task.schema.intents, "intent")
    work = work.with_example(example)
    if stored is not None:
        return Edit(work, "the edit", example.text)
    key = text_key(example.text)
    trials = [trial for trial in notes.trials if trial.text_key != key]
    if proposed is not None:
        trials.append(Trial.of(proposed, example))
    skipped = tuple(other for other in notes.skipped if other != key)
    return Edit(work.noting(trials=tuple(trials[-KEPT_TRIALS:]), skipped=skipped), "accepting", example.text)


def delete(work: Work, task: Task, seen: Example) -> Edit:
    if seen.text in task.examples:
        _check_unchanged(task.examples[seen.text], seen)
        if seen.text not in task.own:
            raise InputError("this example is in the support that the command was given; delete it there")
    return Edit(work.without_example(seen.text).with_draft(seen.text, None), "deleting")


def skip(work: Work, text: str) -> Edit:
    """The text keeps its draft, for when it comes back."""
    return Edit(work.noting(skipped=_adding(work.notes.skipped, text_key(text))), "skipping", text)


def bring_back_skipped(work: Work) -> Edit:
    return Edit(work.noting(skipped=()), "bringing back the skipped texts")


def add_labels(work: Work, task: Task, names: Iterable[str]) -> Edit:
    labels = list(task.label_names)
    for name in map(check_label_name, names):
        if name not in labels:
            _check_new_name(name, labels, "label")
            labels.append(name)
    # A label of the command's that had been removed comes back with its examples.
    renamed = {given: now for given, now in work.notes.renamed.items() if now or given not in labels}
    return Edit(work.noting(labels=tuple(labels), renamed=renamed), "adding the label")


def save_label(work: Work, task: Task, seen: LabelForm | None, form: LabelForm) -> Edit:
    """`seen` is the label as the page showed it, or None for a new one."""
    name = check_label_name(form.name)
    others = [label.name for label in task.schema.labels if seen is None or label.name != seen.name]
    if seen is None or name != seen.name:
        _check_new_name(name, others, "label")
    if seen is None:
        added = add_labels(work, task, [name])
        return added._replace(work=_filled_in(added.work, task, name, LabelForm(name=name), form))
    _check_label_unchanged(task, seen)
    return Edit(_filled_in(_renamed(work, task, seen.name, name), task, name, seen, form), "changing the label")


def remove_label(work: Work, task: Task, name: str) -> Edit:
    _check_known(task, [name])
    return Edit(_renamed(work, task, name, None), "removing the label")


def _filled_in(work: Work, task: Task, name: str, seen: LabelForm, form: LabelForm) -> Work:
    """Only what was changed is noted, so that the rest goes on following the command's labels."""
    [label], notes = to_labels({name: form.model_dump(exclude={"name"})}), work.notes
    if label.description != seen.description:
        if label.description and not task.given.tagger.reads_descriptions:
            raise InputError("this model reads no label names, so it cannot use descriptions")
        work = work.noting(descriptions={**notes.descriptions, name: label.description})
    options = {option: getattr(label, option) for option in _LABEL_OPTIONS}
    changed = {option: value for option, value in options.items() if value != getattr(seen, option)}
    return work.noting(options={**notes.options, name: {**notes.options.get(name, {}), **changed}}) if changed else work


def _renamed(work: Work, task: Task, name: str, new_name: str | None) -> Work:
    notes, renaming = work.notes, {name: new_name}
    labels = (renaming.get(other, other) for other in task.label_names)
    given = {other: new_name for other in task.given.label_names if task.name_of_given(other) == name}
    new_keys = {example_key(example): example_key(relabelled(example, renaming)) for example in task.examples.values()}
    return work.relabelled(renaming).noting(
        labels=tuple(filter(None, labels)),
        renamed={old: new for old, new in {**notes.renamed, **given}.items() if old != new},
        descriptions=_moved(notes.descriptions, renaming),
        options=_moved(notes.options, renaming),
        confirmed=tuple(new_keys.get(key, key) for key in notes.confirmed),
    )


def _moved(by_label: Mapping[str, Setting], renaming: Mapping[str, str | None]) -> dict[str, Setting]:
    return {name: setting for old, setting in by_label.items() if (name := renaming.get(old, old))}


def _adding(keys: tuple[str, ...], key: str) -> tuple[str, ...]:
    return keys if key in keys else (*keys, key)


def _same(one: Example | None, other: Example | None) -> bool:
    if one is None or other is None:
        return one is other
    return (one.spans, one.intent) == (other.spans, other.intent)


def _check_unchanged(stored: Example | None, seen: Example | None) -> None:
    if not _same(stored, seen):
        raise Conflict("this text was changed in another tab or program")


def _check_label_unchanged(task: Task, seen: LabelForm) -> None:
    _check_known(task, [seen.name])
    if seen not in map(LabelForm.of, task.labels):
        raise Conflict("this label was changed in another tab meanwhile")


def _check_known(task: Task, names: Iterable[str]) -> None:
    if unknown := set(names) - set(task.label_names):
        raise Conflict(f"there is no label {excerpt(min(unknown))}; it may have been changed in another tab")


def _check_new_name(name: str, others: Sequence[str], kind: str) -> None:
    if name in others:
        raise InputError(f"the {kind} {excerpt(name)} exists already")
    if UNSAFE.search(name) or "\n" in name:
        raise InputError(f"the name {excerpt(name)} holds a control character")
    slips.check_spellings([*((other, "in use") for other in others), (name, "new")], kind)
