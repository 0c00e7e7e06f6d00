"""Converted encoders on disk. A file is named after the weights in it, so it can never be stale."""

import hashlib
import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

import xxhash
from filelock import FileLock
from huggingface_hub import constants

from fstag.io.files import staged_file
from fstag.runtime.layout import CHECKSUM_SUFFIX
from fstag.runtime.session import Graph

# Raise this when conversion changes. It renews the cache, while an export keeps the graph that it was made with.
CACHE_VERSION = 3
CACHE_BYTES = 3_000_000_000


def cache_folder() -> Path:
    return Path(os.environ.get("FSTAG_CACHE") or Path(constants.HF_HOME, "fstag"))


def cached_path(name: str) -> Path:
    path = cache_folder() / name
    return path.with_suffix(f".v{CACHE_VERSION}{path.suffix}")


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()  # type: ignore[arg-type]


def write_graph(graph: bytes, path: Path) -> None:
    """With its checksum beside it: ONNX Runtime opens a graph whose weights are damaged, and gives wrong vectors."""
    for target, content in ((path, graph), (_checksum_of(path), xxhash.xxh3_128_hexdigest(graph).encode())):
        with staged_file(target) as stage:
            stage.write_bytes(content)


def matches_checksum(path: Path) -> bool | None:
    """None if the graph or its checksum is not there."""
    if not (path.is_file() and _checksum_of(path).is_file()):
        return None
    return _checksum_of(path).read_bytes().strip() == file_digest(path).encode()


def is_cached(graph: Path) -> bool:
    """Whether this graph of the cache is there and sound. It then counts as used just now."""
    if not matches_checksum(graph):
        return False
    mark_used(graph, _checksum_of(graph))
    return True


def mark_used(*paths: Path) -> None:
    with suppress(OSError):  # a cache that cannot be written still serves
        for path in paths:
            os.utime(path)


def cached_graph(name: str, convert: Callable[[], bytes]) -> Graph:
    """The cache's graph of this name, converted now if it is absent or damaged, and kept if the cache allows."""
    path = cached_path(name)
    with ExitStack() as held:
        with suppress(OSError):  # one process converts while the others wait
            path.parent.mkdir(parents=True, exist_ok=True)
            held.enter_context(FileLock(path.with_name(".lock")))
        if is_cached(path):
            return path
        graph = convert()
        with suppress(OSError):
            _make_room(path.parent, len(graph))
            write_graph(graph, path)
            return path
    return graph


def _checksum_of(graph: Path) -> Path:
    return graph.with_name(graph.name + CHECKSUM_SUFFIX)


def _make_room(folder: Path, needed: int) -> None:
    for abandoned in folder.glob(".encoder-*.onnx*.partial"):
        abandoned.unlink()
    for path in sorted(folder.glob("encoder-*"), key=lambda path: -path.stat().st_mtime):
        needed += path.stat().st_size
        if needed > CACHE_BYTES:
            path.unlink()
