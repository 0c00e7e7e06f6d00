"""Examples that the rest disagree with: each is tagged by a tagger that has not been shown it."""

import threading
from collections import Counter
from collections.abc import Callable, Collection, Sequence

from fstag.core.entities import Entity
from fstag.core.examples import Example
from fstag.web.labelling.priority import Priority
from fstag.web.labelling.proposals import spans_of
from fstag.web.labelling.shapes import Listed, Marks
from fstag.web.labelling.task import Task
from fstag.web.labelling.work import example_key, text_key

FOLDS = 5
SHOWN = 5
# With fewer spans of a label than this, the rest know too little to contradict anything.
LEAST_SPANS = 3
# A span of the rest's that the example lacks counts from this score. A span that they merely miss counts as much.
LEAST_SCORE = 0.5


class Doubts:
    """Threads may share it. It gives way to urgent work between folds."""

    def __init__(self, priority: Priority) -> None:
        self._priority = priority
        self._lock = threading.Lock()
        self._latest: tuple[str, list[Listed]] | None = None

    def of(self, task: Task, confirmed: Collection[str], is_current: Callable[[], bool]) -> list[Listed] | None:
        """The most doubtful first, less the confirmed. None if the task went out of date meanwhile."""
        doubted = self._all(task, is_current)
        return doubted and [each for each in doubted if example_key(task.examples[each.text]) not in confirmed][:SHOWN]

    def _all(self, task: Task, is_current: Callable[[], bool]) -> list[Listed] | None:
        with self._lock:
            if self._latest and self._latest[0] == task.version:
                return self._latest[1]
            folds = {text: int(text_key(text), 16) % FOLDS for text in task.examples}
            doubted: list[tuple[float, Listed]] = []
            for fold in range(FOLDS):
                if not (self._priority.wait_for_turn() and is_current()):
                    return None
                held_out = [example for text, example in task.examples.items() if folds[text] == fold]
                rest = [example for text, example in task.examples.items() if folds[text] != fold]
                doubted += _disagreements(task, held_out, rest)
            doubted.sort(key=lambda pair: -pair[0])
            self._latest = task.version, [listed for _, listed in doubted]
            return self._latest[1]


def _disagreements(task: Task, held_out: Sequence[Example], rest: Sequence[Example]) -> list[tuple[float, Listed]]:
    counts = Counter(span.label for example in rest for span in example.spans)
    known = {label for label, count in counts.items() if count >= LEAST_SPANS}
    options = task.options_for(rest)
    if not (known and held_out and options):
        return []
    found = task.given.tagger([example.text for example in held_out], **options)
    return [
        (weight, Listed(text=example.text, marks=Marks.of(example), expected=_marks(example.text, entities)))
        for example, entities in zip(held_out, found, strict=True)
        if (weight := doubt(example, entities, known)) >= LEAST_SCORE
    ]


def doubt(example: Example, entities: Sequence[Entity], known: set[str]) -> float:
    """How strongly these entities speak against the example's spans, where the labels on both sides are `known`."""
    found = spans_of(entities)
    unjudged = [span for span in example.spans if span.label not in known]
    contradictions = [
        entity["score"]
        for span, entity in zip(found, entities, strict=True)
        if span not in example.spans
        and span.label in known
        and not any(span.start < other.end and other.start < span.end for other in unjudged)
    ]
    missed = [
        LEAST_SCORE
        for span in example.spans
        if span.label in known and not any(span.start < other.end and other.start < span.end for other in found)
    ]
    return max([0.0, *contradictions, *missed])


def _marks(text: str, entities: Sequence[Entity]) -> Marks:
    return Marks.of(Example(text, spans_of(entities)))
