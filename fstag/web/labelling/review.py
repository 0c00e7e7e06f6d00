"""Working through the rows that need review, the most doubtful first."""

import threading
from collections.abc import Callable, Collection
from typing import NamedTuple

from fstag.jobs.records import Extraction
from fstag.web.labelling.priority import Priority, in_steps
from fstag.web.labelling.proposals import Proposals
from fstag.web.labelling.shapes import ReviewMode, ReviewState
from fstag.web.labelling.task import Task
from fstag.web.labelling.texts import Input
from fstag.web.labelling.work import text_key

# A correction may settle many rows. The user waits while this many are found settled, and the rest go on behind.
_TRIES = 5
_IDLE_SECONDS = 0.3


class _Flag(NamedTuple):
    doubt: float
    text_key: str


class Review:
    """Threads may share it.

    While it is on, every row is extracted in the background, and again whenever the tagger has learned something. So
    the order may rest on an earlier tagger, but a row is offered only if the present one doubts it.

    Attributes:
        mode: With "all", no row is offered until each has been checked once. With "found", those found so far are.
    """

    def __init__(self, source: Input, proposals: Proposals, priority: Priority) -> None:
        self.mode: ReviewMode = "off"
        self._source, self._proposals, self._priority = source, proposals, priority
        self._lock = threading.Lock()
        self._versions: dict[str, str] = {}  # of the tagger that last checked each text; the longest ago comes first
        self._flags: dict[str, _Flag] = {}

    def check_rows(self, latest: Callable[[], Task]) -> None:
        """Until the server stops."""
        while self._priority.wait_for_turn(_IDLE_SECONDS):
            due = self._outdated(latest()) if self.mode != "off" else []
            for rows in in_steps(self._source.by_text[text] for text in due):
                task = latest()
                if not self._priority.wait_for_turn() or self.mode == "off" or task.tagger is None:
                    break
                extractions = task.tagger.extract([row.text for row in rows], now=[row.now for row in rows])
                for row, extraction in zip(rows, extractions, strict=True):
                    self._note(task, row.text, extraction)

    def next(self, task: Task, skipped: Collection[str]) -> str | None:
        if self.mode == "all" and self._unchecked(task):
            return None
        for text in self.ranked(task, skipped)[:_TRIES]:
            extraction = self._proposals.of(task, text).extraction
            self._note(task, text, extraction)
            if extraction["review"]:
                return text
        return None

    def ranked(self, task: Task, skipped: Collection[str]) -> list[str]:
        passed_over = set(skipped)
        with self._lock:
            flags = {text: flag for text, flag in self._flags.items() if flag.text_key not in passed_over}
        return sorted((text for text in flags if text not in task.examples), key=lambda text: -flags[text].doubt)

    def state(self, task: Task, skipped: Collection[str]) -> ReviewState | None:
        if self.mode == "off":
            return None
        return ReviewState(
            waits=self.mode == "all" and bool(self._unchecked(task)),
            flagged=len(self.ranked(task, skipped)),
            unchecked=len(self._outdated(task)),
        )

    def _unchecked(self, task: Task) -> list[str]:
        texts = self._source.by_text if task.tagger else ()
        return [text for text in texts if text not in self._versions and text not in task.examples]

    def _outdated(self, task: Task) -> list[str]:
        with self._lock:
            earlier = [text for text, version in self._versions.items() if version != task.version]
        return [*self._unchecked(task), *(text for text in earlier if task.tagger and text not in task.examples)]

    def _note(self, task: Task, text: str, extraction: Extraction) -> None:
        with self._lock:
            self._versions.pop(text, None)
            self._versions[text] = task.version
            if extraction["review"]:
                self._flags[text] = _Flag(extraction["doubt"], text_key(text))
            else:
                self._flags.pop(text, None)
