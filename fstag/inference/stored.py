"""`tagger.json`: what a tagger had bound when it was saved."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fstag.core.binding import Binding, to_descriptions, to_threshold
from fstag.core.errors import InputError, expect, located
from fstag.core.labels import Label, labels_to_plain, to_labels
from fstag.core.rows import to_examples, to_row
from fstag.core.schema import Schema
from fstag.models.config import FORMAT_VERSION
from fstag.storage.layout import BINDING_NAME
from fstag.values import make_context


def write_binding(binding: Binding, learned: frozenset[str], include_support: bool, folder: Path) -> None:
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


def read_binding(stored: Mapping[str, Any]) -> Binding:
    """Version 1 had only the support, the threshold and the descriptions."""
    with located(BINDING_NAME):
        expect(stored, Mapping, "a JSON object")
        version = expect(stored.get("format_version", 1), int, "a whole number as the format version")
        if version > FORMAT_VERSION:
            raise InputError(f"it has format version {version}, and this fstag reads up to {FORMAT_VERSION}")
        examples = to_examples(expect(stored.get("support") or [], list, "a list as the support"), "support example")
        threshold = stored.get("threshold")
        now, locale = stored.get("now"), stored.get("locale")
        make_context(now, locale)
        return Binding(
            Schema(examples, to_labels(stored.get("support_labels", ())), stored.get("intents", ())),
            to_labels(stored.get("labels", ())),
            None if threshold is None else to_threshold(threshold),
            to_descriptions(stored.get("descriptions") or {}),
            stored.get("threshold_is_later", False),
            now=now,
            locale=locale,
        )


def _without_rules(binding: Binding) -> list[Label]:
    """A label that was there only to lend its rules to its roles goes with them."""
    return [label.without_rules() for label in binding.labels if label.name in binding.schema.tag_set.labels]
