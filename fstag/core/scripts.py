"""Whether a model can read the script that a text is written in."""

from collections.abc import Iterable
from functools import cache

import regex

from fstag.core.schema import Schema

_LETTER = regex.compile(r"\p{L}")
# A foreign name, a Greek symbol or an emoticon in a readable text does not count. It takes this many foreign letters,
# and this share of all letters, since a letter of these other scripts says about as much as two Latin ones.
_LEAST_LETTERS = 4
_LEAST_SHARE = 1 / 3


def is_unreadable(texts: Iterable[str], scripts: Iterable[str] | None) -> bool:
    """Whether much of the texts is in other Unicode scripts than these. None stands for all."""
    text = "".join(texts)
    if scripts is None or text.isascii():
        return False
    foreign = len(_foreign_letter(tuple(scripts)).findall(text))
    return foreign >= _LEAST_LETTERS and foreign >= _LEAST_SHARE * len(_LETTER.findall(text))


def is_foreign(task: Schema, scripts: Iterable[str] | None) -> bool:
    """Whether its examples, or without any its labels, are largely in other scripts than these."""
    return is_unreadable([example.text for example in task.examples] or [label.words for label in task.labels], scripts)


@cache
def _foreign_letter(scripts: tuple[str, ...]) -> regex.Pattern[str]:
    known = "".join(rf"\p{{Script={name}}}" for name in (*scripts, "Common", "Inherited"))
    return regex.compile(rf"[\p{{L}}--[{known}]]", regex.VERSION1)
