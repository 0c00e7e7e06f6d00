"""`tagger.json`: what a tagger had bound when it was saved."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from fstag.core.binding import Binding, to_descriptions, to_threshold
from fstag.core.errors import InputError, expect, located
from fstag.core.labels import Label, labels_to_plain, to_labels
from fstag.core.rows import to_examples, to_row
from fstag.core.schema import Schema
from fstag.runtime.layout import BINDING_NAME
from fstag.runtime.learned import Learned, is_adapted
from fstag.runtime.migrations import FORMAT_VERSION, current_binding
from fstag.values import make_context


@dataclass(frozen=True)
class Task:
    """What a tagger saves beside its model. `write` puts its own file into a folder."""

    write: Callable[[Path], None]
    holds_users_data: bool
    has_intents: bool


def task_to_store(binding: Binding, learned: Learned, include_support: bool | None, uploads: bool) -> Task:
    """A folder gets the user's data unless they say no, and the Hub only if they say yes."""
    schema = binding.schema
    has_data = bool(schema.examples) or any(label.has_rules for label in schema.labels)
    if include_support is None and uploads and has_data:
        raise InputError(
            "this tagger is bound to your support sentences, values or patterns; pass include_support=True to "
            "upload them, or include_support=False to leave them out"
        )
    include = (
        not uploads if include_support is None else expect(include_support, bool, "True or False for include_support")
    )
    return Task(partial(_write_binding, binding, learned.texts, include), include and has_data, bool(schema.intents))


def _write_binding(binding: Binding, learned: frozenset[str], include_support: bool, folder: Path) -> None:
    """Without the support, none of the user's data is written: no sentence or trace of one, value or pattern."""
    labels = binding.labels if include_support else _without_rules(binding)
    stored: dict[str, object] = {
        "format_version": FORMAT_VERSION,
        "threshold": binding.threshold,
        "threshold_is_later": binding.threshold_is_later,
        "descriptions": binding.descriptions,
        "labels": labels_to_plain(labels),
        "now": binding.now,
        "locale": binding.locale,
        "support": None,
    }
    if include_support:
        stored |= {
            "support": [to_row(example) for example in binding.support.examples],
            "support_labels": labels_to_plain(binding.support.labels),
            "intents": binding.support.intents,
            "learned": sorted(learned),
        }
    (folder / BINDING_NAME).write_text(json.dumps(stored, indent=1), encoding="utf-8")


def read_binding(saved: Mapping[str, Any], provenance: Mapping[str, Any] | None) -> tuple[Binding, Learned]:
    """What was bound, and what the weights with this record of their training have learned."""
    adapted = is_adapted(provenance)
    with located(BINDING_NAME):
        stored = current_binding(saved, adapted)
        examples = to_examples(expect(stored.get("support") or [], list, "a list as the support"), "support example")
        threshold, now, locale = stored.get("threshold"), stored["now"], stored["locale"]
        if now is not None or locale is not None:
            make_context(now, locale)
        binding = Binding(
            Schema(examples, to_labels(stored["support_labels"]), stored["intents"]),
            to_labels(stored["labels"]),
            None if threshold is None else to_threshold(threshold),
            to_descriptions(stored.get("descriptions") or {}),
            stored["threshold_is_later"],
            now=now,
            locale=locale,
        )
    return binding, Learned(adapted, frozenset(stored["learned"]))


def _without_rules(binding: Binding) -> list[Label]:
    """A label that was there only to lend its rules to its roles goes with them."""
    return [label.without_rules() for label in binding.labels if label.name in binding.schema.tag_set.labels]
