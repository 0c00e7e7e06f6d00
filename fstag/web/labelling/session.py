"""Making changes one at a time, on disk before anything else, and the one history of them all."""

import uuid
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from cachetools import LRUCache

from fstag.io.reading import load_schema
from fstag.web.answers import Conflict
from fstag.web.labelling.edits import Edit
from fstag.web.labelling.store import Store
from fstag.web.labelling.task import Given, Task
from fstag.web.labelling.work import Work

UNDO_STEPS = 1000
_REMEMBERED_REQUESTS = 1000


@dataclass(frozen=True)
class Step:
    id: str
    before: Work
    edit: Edit


class Moment(NamedTuple):
    """The work, its task, and the steps that Undo and Redo would take."""

    work: Work
    task: Task
    undo: Step | None
    redo: Step | None


class Session:
    """Threads may share it. All tabs share its history, which ends where another program changed the files.

    A tab that got no answer sends its request again under the same id, and the change is then not made twice.
    """

    def __init__(self, given: Given, store: Store) -> None:
        self.store = store
        self._work = store.read()
        self.latest = Task(given, self._work.lesson)
        self._done, self._undone = deque[Step](maxlen=UNDO_STEPS), list[Step]()
        self._answered = LRUCache[str, Edit](_REMEMBERED_REQUESTS)

    def now(self) -> Moment:
        """As the files have it now. `latest` is the task as they had it when they were last read."""
        with self.store.locked() as work:
            self._follow(work)
            undo, redo = (steps[-1] if steps else None for steps in (self._done, self._undone))
            return Moment(work, self.latest, undo, redo)

    def recent_texts(self) -> list[str]:
        with self.store.locked():
            return [step.edit.text for step in self._done if step.edit.text]

    def change(self, request_id: str | None, edit_of: Callable[[Work, Task], Edit]) -> Edit:
        def make() -> Edit:
            before = self._work
            edit = edit_of(before, self.latest)
            if edit.work != before:
                # Written down, a label keeps its key, and stays when its last example goes.
                edit = edit._replace(work=edit.work.noting(labels=self.latest.after(edit.work).label_names))
                self._commit(edit.work)
                self._done.append(Step(uuid.uuid4().hex, before, edit))
                self._undone.clear()
            return edit

        return self._once(request_id, make)

    def undo(self, request_id: str | None, step_id: str) -> Edit:
        """The step's id makes sure that what is undone is what the user was shown."""

        def take_back() -> Edit:
            step = _last(self._done, step_id, "undone")
            self._commit(step.before)
            self._undone.append(self._done.pop())
            return step.edit

        return self._once(request_id, take_back)

    def redo(self, request_id: str | None, step_id: str) -> Edit:
        def make_again() -> Edit:
            step = _last(self._undone, step_id, "redone")
            self._commit(step.edit.work)
            self._done.append(self._undone.pop())
            return step.edit

        return self._once(request_id, make_again)

    def _once(self, request_id: str | None, make: Callable[[], Edit]) -> Edit:
        with self.store.locked() as work:
            self._follow(work)
            if request_id is None:
                return make()
            if request_id not in self._answered:
                self._answered[request_id] = make()
            return self._answered[request_id]

    def _commit(self, work: Work) -> None:
        """Nothing is written that the same command, or --support, would then refuse."""
        task = self.latest.after(work)
        if task is not self.latest:
            load_schema(list(task.own.values()))
            task.check()
        self.store.write(work)
        self._work, self.latest = work, task

    def _follow(self, work: Work) -> None:
        if work is not self._work:
            self._work, self.latest = work, self.latest.after(work)
            self._done.clear()
            self._undone.clear()


def _last(steps: deque[Step] | list[Step], step_id: str, verb: str) -> Step:
    if not steps or steps[-1].id != step_id:
        raise Conflict(f"something else has changed since, in another tab or program; nothing was {verb}")
    return steps[-1]
