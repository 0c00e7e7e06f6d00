"""Writing files and folders whole or not at all."""

import errno
import os
import shutil
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from fstag.core.errors import InputError

_OWNER_FILE, _OWNER_FOLDER = 0o600, 0o700
_NAME_CHARACTERS = 50  # of the target's name in its stage's, which must not pass the file system's limit
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_LAST_FILE = "config.json"
_FOLDER_STAGES = f".{'[0-9a-f]' * 8}.partial"


def is_stream(path: Path) -> bool:
    """Whether the path is a pipe, a device or an open descriptor: something to write into, and never to replace."""
    if path.parent in (Path("/dev"), Path("/dev/fd")) and path.exists():
        return not path.is_dir()
    return path.exists() and not (path.is_file() or path.is_dir())


@contextmanager
def staged_file(path: Path) -> Iterator[Path]:
    """Yield a path to write to. It replaces `path` when the block ends well, and vanishes otherwise.

    A link is followed, and the file that is replaced hands on its mode and owner. A pipe or device is itself yielded.
    """
    if is_stream(path):
        with _errors_naming(path, path):
            yield path
        return
    target = Path(os.path.realpath(path))
    stage = target.with_name(f".{target.name[:_NAME_CHARACTERS]}.{uuid.uuid4().hex[:8]}.partial")
    with _errors_naming(path, stage):
        usual_mode = _mode_of_new_file(stage)
        try:
            stage.touch(_OWNER_FILE)
            yield stage
            _replace(stage, target, usual_mode)
        finally:
            stage.unlink(missing_ok=True)


@contextmanager
def staged_folder(folder: Path) -> Iterator[Path]:
    """Yield a folder to write to. Its files move into `folder`, config.json last, when the block ends well.

    Each replaces its namesake as in `staged_file`. New files all get one mode, whichever library wrote them: that of
    the folder's config.json, or else the usual one. What a killed writer left in `folder` is removed first.
    """
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; give a folder")
    new_folders = list(takewhile(lambda parent: not parent.exists(), (folder, *folder.parents)))
    stage = folder / f".{uuid.uuid4().hex[:8]}.partial"
    try:
        with _errors_naming(folder, stage), _held(stage):
            _remove_abandoned_stages(folder)
            stage.mkdir(_OWNER_FOLDER)
            config = folder / _LAST_FILE
            mode = stat.S_IMODE(config.stat().st_mode) if config.is_file() else _mode_of_new_file(stage / "probe")
            yield stage
            written = [path for path in stage.rglob("*") if not path.is_dir()]
            for path in sorted(written, key=lambda path: path.name == _LAST_FILE):
                _move(path, folder / path.relative_to(stage), mode)
    finally:
        for new_folder in new_folders:
            with suppress(OSError):  # it stays if it holds anything
                new_folder.rmdir()


@contextmanager
def _held(stage: Path) -> Iterator[None]:
    """Lock a stage, and remove it at the end. The system frees the lock of a process that is killed."""
    from filelock import FileLock  # it imports asyncio, which a command that writes no folder can do without

    lock = stage.with_name(f"{stage.name}.lock")
    stage.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(lock, blocking=False):
        try:
            yield
        finally:
            shutil.rmtree(stage, ignore_errors=True)
            with suppress(OSError):  # Windows removes it on release, and not before
                lock.unlink()


def _remove_abandoned_stages(folder: Path) -> None:
    """They may hold what the user has since withdrawn, such as the sentences of a checkpoint."""
    for stage in folder.glob(_FOLDER_STAGES):
        with suppress(TimeoutError, PermissionError), _held(stage):  # in use, or another user's
            pass


def _move(written: Path, target: Path, mode: int) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.is_symlink() or is_stream(target):  # a link may lead to another file system
        with staged_file(target) as stage, written.open("rb") as source, stage.open("wb") as sink:
            shutil.copyfileobj(source, sink)
    else:
        _replace(written, target, mode)


def _replace(written: Path, target: Path, mode_if_new: int) -> None:
    if target.exists():
        earlier = target.stat()
        # Not every user may give a file away, a container may have no id for its owner, and Windows has no chown.
        with suppress(OSError, AttributeError):
            os.chown(written, earlier.st_uid, earlier.st_gid)
        shutil.copymode(target, written)
    else:
        written.chmod(mode_if_new)
    os.replace(written, target)


def _mode_of_new_file(unused: Path) -> int:
    """Found by making one, as the umask can be read only by changing it for every thread."""
    unused.touch(exist_ok=False)
    mode = stat.S_IMODE(unused.stat().st_mode)
    unused.unlink()
    return mode


@contextmanager
def _errors_naming(path: Path, stage: Path) -> Iterator[None]:
    """Have an error name the path that the user knows. A full disk names no file by itself."""
    try:
        yield
    except OSError as error:
        if str(error.filename).startswith(str(stage)) or (error.filename is None and error.errno in _NO_ROOM):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise
