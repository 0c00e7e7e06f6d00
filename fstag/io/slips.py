"""Slips in a user's examples that each example alone does not show, and that would silently make a worse tagger."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from fstag.core.errors import InputError, excerpt
from fstag.core.markup import to_markup
from fstag.io.formats.contents import Entry

_LINK = re.compile(r"(https?|ftp)://|mailto:|www\.")


def check_entries(entries: Sequence[Entry]) -> None:
    labels = [(span.label, entry.place) for entry in entries for span in entry.example.spans]
    for label, place in dict(reversed(labels)).items():
        if _LINK.match(label):
            raise InputError(f"{place}: the label {excerpt(label)} is a link; write a literal bracket as \\[ or \\]")
    check_spellings(labels, "label")
    check_spellings([(entry.example.intent, entry.place) for entry in entries], "intent")
    _check_repeated_texts(entries)


def _check_repeated_texts(entries: Sequence[Entry]) -> None:
    """Under two intents a text may differ: the reply "Tartu" is a pickup in one, and a drop-off in the other."""
    by_text: defaultdict[str, dict[str, Entry]] = defaultdict(dict)
    for entry in entries:
        by_intent, intent = by_text[entry.example.text], entry.example.intent
        rivals = [by_intent.get(intent), by_intent.get("")] if intent else by_intent.values()
        for first in filter(None, rivals):
            if first.example.spans != entry.example.spans:
                one, other = (f"{excerpt(to_markup(each.example), 120)} ({each.place})" for each in (first, entry))
                raise InputError(f"one text is labelled in two ways, {one} and {other}; keep one")
        by_intent.setdefault(intent, entry)


def check_spellings(names: Iterable[tuple[str, str]], kind: str) -> None:
    """Refuse two names, each given with its place, that differ only in letter case or in what joins their words."""
    first_spelling: dict[str, tuple[str, str]] = {}
    for name, place in names:
        first, first_place = first_spelling.setdefault(re.sub(r"[\s_-]+", " ", name.casefold()), (name, place))
        if first != name:
            raise InputError(
                f"the {kind}s {excerpt(first)} ({first_place}) and {excerpt(name)} ({place}) differ only in spelling; "
                "write them alike, or give one another name"
            )
