"""The output folder of a run: whether it can take one, and whose run it holds."""

import errno
import json
import math
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from fstag.core.errors import InputError
from fstag.runtime.layout import is_unfinished

STATE_NAME = "training-state.pt"
# A checkpoint would replace files with these names, or be loaded with them.
_CHECKPOINT_FILES = ("README.md", "model*.safetensors", "update.safetensors", "tagger.json")
_MEGABYTE = 1_000_000


def check_folder(folder: Path) -> None:
    """Refuse a folder that cannot be made or written, or that holds files which no run may replace."""
    nearest = _nearest_existing(folder)
    if not nearest.is_dir():
        kind = "a file" if nearest.exists() else "a broken link"
        where = "" if nearest == folder else f", so {folder} cannot be made"
        raise InputError(f"{nearest} is {kind}{where}; give a folder")
    try:
        folder.exists()  # fails on a name that is too long
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise OSError(error.errno, f"cannot be written ({error.strerror})", str(folder)) from None
    if (folder / "config.json").exists():
        if _finished_run(folder) is None and not is_unfinished(_config(folder)):
            raise _taken(folder)
    elif not (folder / STATE_NAME).exists():  # beside a state, they are from a save that was cut off
        found = [path for pattern in _CHECKPOINT_FILES for path in folder.glob(pattern)]
        if found:
            raise InputError(f"{found[0]} is in the way of the checkpoint; choose another folder")


def holds_finished(folder: Path, run: str) -> bool:
    """Whether this very run has finished there. The checkpoint of any other is refused."""
    found = _finished_run(folder)
    if found not in (None, run):
        raise _taken(folder)
    return found == run


def check_room(folder: Path, state_bytes: int, checkpoint_bytes: int) -> None:
    """The last state stays until the next one, or the checkpoint, has been written beside it."""
    state = folder / STATE_NAME
    needed = state_bytes + max(state_bytes, checkpoint_bytes) - (state.stat().st_size if state.exists() else 0)
    disk = shutil.disk_usage(_nearest_existing(folder))
    if disk.total and disk.free < needed:  # some network file systems report no size at all
        sizes = f"{math.ceil(needed / _MEGABYTE):,} MB, and the disk has {disk.free // _MEGABYTE:,} MB free"
        raise OSError(errno.ENOSPC, f"this run needs {sizes}", str(folder))


def remove_partial_files(folder: Path) -> None:
    """Remove what a kill in the middle of a save left behind."""
    for leftover in folder.glob(".*.partial"):
        if leftover.is_dir():
            shutil.rmtree(leftover)
        else:
            leftover.unlink(missing_ok=True)


def _nearest_existing(folder: Path) -> Path:
    return next(path for path in (folder, *folder.parents) if os.path.lexists(path))


def _finished_run(folder: Path) -> str | None:
    config = _config(folder)
    try:
        return None if is_unfinished(config) else str(config["provenance"]["run"])
    except (KeyError, TypeError):  # not a config that training wrote
        return None


def _config(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / "config.json").read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _taken(folder: Path) -> InputError:
    return InputError(f"{folder} already holds another checkpoint; choose another folder, or remove it")
