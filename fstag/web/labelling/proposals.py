"""What the tagger makes of a text, kept for as long as the tagger stays the same."""

import threading
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from cachetools import LRUCache, cached

from fstag.core.entities import Entity
from fstag.core.examples import Example, Span
from fstag.jobs.records import Extraction
from fstag.web.labelling.priority import Background
from fstag.web.labelling.task import Task
from fstag.web.labelling.texts import Input, check_page_text

NOTHING_FOUND = Extraction(data={}, review=[], doubt=0.0, entities=[])
_KEPT = 32


class Proposal(NamedTuple):
    example: Example
    extraction: Extraction
    intent_is_coming: bool


class Proposals:
    """Threads may share it. One that asks for a proposal which is being made waits for that."""

    def __init__(self, source: Input, background: Background) -> None:
        self._source, self._background = source, background
        self._intents_asked, self._intents_settled = threading.Lock(), threading.Event()
        self._has_intents = False
        self._made = LRUCache[Hashable, tuple[Example, Extraction]](_KEPT)
        self._remembered = cached(self._made, key=_key, condition=threading.Condition())(self._propose)

    def of(self, task: Task, text: str) -> Proposal:
        check_page_text(text)
        is_coming = self.intents_are_coming(task)
        return Proposal(*self._remembered(task, text, self._suggests_intents(task) and not is_coming), is_coming)

    def is_ready(self, task: Task, text: str) -> bool:
        return _key(task, text, self._suggests_intents(task)) in self._made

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

    def _suggests_intents(self, task: Task) -> bool:
        return bool(task.schema.intents) and self._has_intents

    def _propose(self, task: Task, text: str, with_intent: bool) -> tuple[Example, Extraction]:
        if task.tagger is None:
            return Example(text), NOTHING_FOUND
        now = self._source.now_of(text)
        extraction: Extraction = task.tagger.extract(text, now=now)
        entities = extraction["entities"]
        if any(not label.holds_many for label in task.labels):
            entities = [*entities, *_repeats(entities, task.tagger(text, now=now))]
        intent = task.tagger.parse(text)["intent"]["name"] if with_intent else None
        return Example(text, tuple(sorted(spans_of(entities))), intent=intent or ""), extraction


def _key(task: Task, text: str, with_intent: bool) -> Hashable:
    return task.version, text, with_intent


def _repeats(taken: Sequence[Entity], found: Iterable[Entity]) -> list[Entity]:
    """A field takes its value from one place. Left unmarked, another mention would teach that it is no such value."""

    def saying(entity: Entity) -> tuple[str, str]:
        return entity["entity_group"], repr(entity.get("value") or entity["word"].casefold())

    said = set(map(saying, taken))
    return [
        entity
        for entity in found
        if saying(entity) in said
        and not any(entity["start"] < other["end"] and other["start"] < entity["end"] for other in taken)
    ]


def spans_of(entities: Iterable[Entity]) -> tuple[Span, ...]:
    return tuple(Span(entity["start"], entity["end"], entity["entity_group"]) for entity in entities)
