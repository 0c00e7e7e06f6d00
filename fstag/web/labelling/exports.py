"""What the user takes away: the input as a tagged table, and the tagger."""

import io
import logging
import shlex
import threading
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, groupby
from pathlib import Path

from fstag.core.errors import InputError
from fstag.io.texts import Row
from fstag.runtime.tagger import Tagger
from fstag.views.outputs import Output
from fstag.views.tagged import Heading, Tagged, tag_rows
from fstag.web.answers import Conflict
from fstag.web.labelling.priority import Priority, in_steps
from fstag.web.labelling.shapes import SavedState, TableFormat, TableState
from fstag.web.labelling.task import Task
from fstag.web.labelling.texts import Input

_log = logging.getLogger(__name__)


class _Stopped(Exception):
    """The server is stopping, or another table has been ordered."""


@dataclass
class _Table:
    state: TableState
    content: io.BytesIO = field(default_factory=io.BytesIO)


class Tables:
    """Makes the tagged table in the background, and keeps it in memory, where a killed server leaves nothing."""

    def __init__(self, source: Input, priority: Priority) -> None:
        self._source, self._priority = source, priority
        self._threads: list[threading.Thread] = []
        self._latest: _Table | None = None

    @property
    def state(self) -> TableState | None:
        return self._latest.state if self._latest else None

    def start(self, task: Task, format: TableFormat) -> None:
        """A table that is still being made is given up."""
        _tagger_of(task)
        name = f"{self._source.name}-tagged.{format}"
        Output.to(Path(name), "table").check_room(self._source.table)
        state = TableState(id=uuid.uuid4().hex, version=task.version, name=name, rows=len(self._source.rows))
        self._latest = _Table(state)
        thread = threading.Thread(target=self._make, args=(self._latest, task), daemon=True)
        thread.start()
        self._threads.append(thread)

    def finished(self, task: Task, order: str | None) -> bytes:
        """Only the tab that waited for this `order` gets a table that lacks the latest changes, and it says so."""
        table = self._latest
        if table is None or not table.state.ready:
            raise Conflict("no table is ready")
        if table.state.version != task.version and order != table.state.id:
            raise Conflict("the table lacks your latest changes; make a new one")
        return table.content.getvalue()

    def close(self) -> None:
        for thread in self._threads:
            thread.join()

    def _make(self, table: _Table, task: Task) -> None:
        state, heading = table.state, Heading(self._source.table, task.schema, with_intents=bool(task.schema.intents))
        try:
            Output.to(Path(state.name), "table").write_into(table.content, heading, self._tagged(state, task))
            state.ready = True
        except _Stopped:
            state.error = "it was stopped"
        except (InputError, OSError) as error:
            state.error = str(error)
        except Exception:
            _log.exception("the table could not be made")
            state.error = "an internal error; the server's log has its cause"

    def _tagged(self, state: TableState, task: Task) -> Iterator[Tagged]:
        for rows in in_steps(self._source.rows):
            if not self._priority.wait_for_turn() or state is not self.state:
                raise _Stopped
            for is_labelled, alike in groupby(rows, lambda row: row.text in task.examples):
                if is_labelled:
                    yield from _as_labelled(task, list(alike))
                else:
                    yield from tag_rows(_tagger_of(task), list(alike), bool(task.schema.intents), as_fields=True)
            state.tagged += len(rows)


def _as_labelled(task: Task, rows: Sequence[Row]) -> Iterator[Tagged]:
    """With the user's own marks, and their intent or that there is none."""
    for tagged in tag_rows(task.tagger_of_examples or _tagger_of(task), rows, as_fields=True):
        yield replace(tagged, intent={"name": task.examples[tagged.row.text].intent or None, "confidence": 1.0})


class SavedTagger:
    """A folder beside the examples. The first save takes a name that is free, and later ones replace that save."""

    def __init__(self, examples: Path) -> None:
        self._wanted = examples.with_name(f"{examples.stem}-tagger")
        self._folder: Path | None = None
        self._saving = threading.Lock()
        self.state: SavedState | None = None

    def save(self, task: Task) -> None:
        tagger = _tagger_of(task)
        with self._saving:
            others = (self._wanted.with_name(f"{self._wanted.name}-{number}") for number in count(2))
            folder = self._folder or self._wanted
            while not self._folder and folder.exists():
                folder = next(others)
            tagger.save_pretrained(folder)
            self._folder = folder
            command = shlex.join(["fstag", "tag", "--model", str(folder)])
            self.state = SavedState(version=task.version, folder=str(folder), command=command)


def _tagger_of(task: Task) -> Tagger:
    if task.tagger is None:
        raise InputError("there is no tagger yet; accept a text with a marked span first")
    return task.tagger
