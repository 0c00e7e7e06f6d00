"""Running an encoder's graph in ONNX Runtime."""

import os
import threading
from pathlib import Path
from typing import Any, TypeAlias
from weakref import WeakSet

import numpy as np
import psutil

from fstag.core.errors import InputError
from fstag.core.forks import at_fork
from fstag.scoring.arrays import Flags, Floats, Numbers

# A file, or the content of one that could not be written.
Graph: TypeAlias = Path | bytes

INPUTS = ("input_ids", "attention_mask", "token_type_ids")
_FATAL_ONLY = 4  # every error also comes as an exception


class ConversionError(InputError):
    """An encoder has no graph that gives its vectors."""


def usual_threads() -> int:
    """As in torch: what OMP_NUM_THREADS says, or else one for each core that this process may use."""
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return max(1, int(asked))
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(allowed, psutil.cpu_count(logical=False) or allowed)


class Session:
    """Threads may share it."""

    def __init__(self, graph: Graph, threads: int = 1) -> None:
        self._graph, self._threads = graph, threads
        self._session: Any = None
        self._inputs = {given.name for given in self._opened().get_inputs()}

    def outputs(self, ids: Numbers, mask: Flags, types: Numbers) -> list[Floats]:
        given = zip(INPUTS, (ids, mask.astype(np.int64), types), strict=True)
        feed = {name: array for name, array in given if name in self._inputs}
        return (self._session or self._opened()).run(None, feed)

    def __call__(self, ids: Numbers, mask: Flags, types: Numbers) -> Floats:
        """The pieces' vectors: (rows, pieces, size)."""
        return self.outputs(ids, mask, types)[0]

    def _opened(self) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._threads
        options.log_severity_level = _FATAL_ONLY
        # Threads that spin on after a run would take the head's cores, and plans kept per shape grow without end.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.enable_mem_pattern = False
        # Without this, 8-bit products saturate on x86 processors that lack VNNI, and results depend on the machine.
        options.add_session_config_entry("session.x64quantprecision", "1")
        with _OPENING:
            if self._session is None:
                self._session = onnxruntime.InferenceSession(self._graph, options, providers=["CPUExecutionProvider"])
                if self._threads > 1:
                    _THREADED.add(self)
            return self._session


_OPENING = threading.Lock()
_THREADED = WeakSet[Session]()


def _close_before_fork() -> None:
    """A child could neither run nor free a session whose threads stayed behind. Both sides open theirs again."""
    _OPENING.acquire()
    for session in _THREADED:
        session._session = None


def _use_one_thread() -> None:
    """Forked workers share the cores among them, as those of a data loader do."""
    for session in _THREADED:
        session._threads = 1
    _THREADED.clear()
    _OPENING.release()


at_fork(before=_close_before_fork, after_in_parent=_OPENING.release, after_in_child=_use_one_thread)
