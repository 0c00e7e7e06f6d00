"""Run a script or `-m module` in a launched process, and fail if its process group does not end safely.

Gloo's threads need the interpreter's lock to free their last tensors. If they outlive `destroy_process_group`, then
whatever frees the group may hold that lock and hang, or the interpreter ends first and the process aborts. Both are
rare races, so this checks their cause.
"""

import atexit
import os
import runpy
import sys
from contextlib import suppress
from pathlib import Path

from torch import distributed

destroy_group = distributed.destroy_process_group
threads_left = []


def gloo_threads():
    """None are found where the system has no /proc."""
    names = []
    for path in Path("/proc/self/task").glob("*/comm"):
        with suppress(OSError):  # the thread has just ended
            names.append(path.read_text().strip())
    return [name for name in names if name == "pt_gloo_runloop"]


def destroy_and_look(*arguments):
    destroy_group(*arguments)
    threads_left.append(gloo_threads())


def check():
    if threads_left != [[]]:
        print(f"threads left after each destroy_process_group: {threads_left}", file=sys.stderr, flush=True)
        os._exit(1)


if __name__ == "__main__":
    distributed.destroy_process_group = destroy_and_look
    atexit.register(check)  # the first registered runs last
    as_module = sys.argv[1] == "-m"
    del sys.argv[: 1 + as_module]
    (runpy.run_module if as_module else runpy.run_path)(sys.argv[0], run_name="__main__")
