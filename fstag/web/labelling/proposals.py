"""What the tagger makes of a text, kept for as long as the tagger stays the same."""

import threading
from collections.abc import Iterable
from typing import NamedTuple

from cachetools import LRUCache, cached

from fstag.core.entities import Entity
from fstag.core.examples import Example, Span
from fstag.web.labelling.priority import Background
from fstag.web.labelling.task import Task
from fstag.web.labelling.texts import check_page_text

_KEPT = 32


class Proposal(NamedTuple):
    example: Example
    intent_is_coming: bool = False


class Proposals:
    """Threads may share it. One that asks for a proposal which is being made waits for that."""

    def __init__(self, background: Background) -> None:
        self._background = background
        self._intents_asked, self._intents_settled = threading.Lock(), threading.Event()
        self._has_intents = False
        self._remembered = cached(
            LRUCache(_KEPT), key=lambda task, *rest: (task.version, *rest), condition=threading.Condition()
        )(_propose)

    def of(self, task: Task, text: str) -> Proposal:
        check_page_text(text)
        is_coming = self.intents_are_coming(task)
        with_intent = bool(task.schema.intents) and not is_coming and self._has_intents
        return Proposal(self._remembered(task, text, with_intent), is_coming)

    def intents_are_coming(self, task: Task) -> bool:
        """The first intent needs a sentence encoder, which may have to be downloaded. Asking begins to load it."""
        tagger = task.tagger
        if tagger is None or not task.schema.intents:
            return False

        def load() -> None:
            try:
                tagger.parse("hello")
                self._has_intents = True
            finally:
                self._intents_settled.set()

        if self._intents_asked.acquire(blocking=False):
            self._background.start(load, "Intents are saved, but cannot be suggested")
        return not self._intents_settled.is_set()


def _propose(task: Task, text: str, with_intent: bool) -> Example:
    if task.tagger is None:
        return Example(text)
    if not with_intent:
        return Example(text, spans_of(task.tagger(text)))
    parse = task.tagger.parse(text)
    return Example(text, spans_of(parse["entities"]), intent=parse["intent"]["name"] or "")


def spans_of(entities: Iterable[Entity]) -> tuple[Span, ...]:
    return tuple(Span(entity["start"], entity["end"], entity["entity_group"]) for entity in entities)
