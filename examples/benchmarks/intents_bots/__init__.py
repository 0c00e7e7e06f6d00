"""Ten small bots, each with a support and with messages that test one weakness of intent classifiers at a time.

All texts are model-written and model-labelled. Settings are chosen on the bots in `tuning`; those in `reported` are
only for reporting. A file has these keys:

- `support`: by intent, its examples in markup.
- `grown`: one intent, and frames and things whose every pairing is one more example of it.
- The kinds of message. Under each, the texts stand by their right answers, such as `none or deny`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import yaml

import fstag
from fstag.core.markup import parse_markup

PARTS = ("tuning", "reported")
KINDS = {
    "plain": "Plain rewordings",
    "verb": "The verb of one intent, the topic of another",
    "negation": "Negation",
    "typos": "Typos",
    "gibberish": "Gibberish",
    "other_topic": "Other topics",
    "imbalance": "The first two kinds, when one intent has 50 more examples",
}
_ASKED_OF_GROWN = ("plain", "verb")


class Message(NamedTuple):
    kind: str
    text: str
    answers: frozenset[str | None]


@dataclass(frozen=True)
class Bot:
    schema: fstag.Schema
    messages: list[Message]


def read_bots(part: str) -> Iterator[Bot]:
    """Each file gives two: one with its support, and one with the grown support."""
    for path in sorted((Path(__file__).parent / part).glob("*.yml")):
        content = yaml.safe_load(path.read_text(encoding="utf-8"))
        support = [_example(markup, intent) for intent, shown in content.pop("support").items() for markup in shown]
        grown = content.pop("grown")
        pairings = product(grown["frames"], grown["things"])
        more = [_example(frame.format(thing), grown["intent"]) for frame, thing in pairings]
        messages = list(_messages(content))
        yield Bot(fstag.Schema(support), messages)
        again = [message._replace(kind="imbalance") for message in messages if message.kind in _ASKED_OF_GROWN]
        yield Bot(fstag.Schema(support + more), again)


def _example(markup: str, intent: str) -> fstag.Example:
    return replace(parse_markup(markup), intent=intent)


def _messages(kinds: dict[str, Any]) -> Iterator[Message]:
    for kind, by_answers in kinds.items():
        for written, texts in by_answers.items():
            answers = frozenset(None if name == "none" else name for name in written.split(" or "))
            yield from (Message(kind, text, answers) for text in texts)
