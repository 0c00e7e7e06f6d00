"""The format's version, and all that earlier versions need in order to open as they did.

A setting that a stored config lacks takes its default, so each default is what held before the setting existed.

| Version | Differs from the next in that |
|---|---|
| 1 | It lists no files, its support is the only record of what `adapt` learned, and a graph has no checksum |
| 2 | It has no rescorer, and `tuned_share` is one number |
| 3 | It has no EvidenceCRF, no types, fields or records, and a graph ends with its own checksum |
| 4 | Its config has no `records` and no `caution` |
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import xxhash

from fstag.core.errors import InputError, expect
from fstag.core.examples import Example
from fstag.runtime.learned import digests

FORMAT_VERSION = 5

_ADDED_TO_BINDING: dict[str, Any] = {
    "labels": (),
    "support_labels": (),
    "intents": (),
    "threshold_is_later": False,
    "now": None,
    "locale": None,
}
# Versions 2 and 3: the last bytes of a graph name this key, and end with the digest of all before them.
_ENDING_KEY, _ENDING_BYTES = b"fstag_xxh3_128", 52


def check_version(stored: Mapping[str, Any], what: str) -> None:
    version = expect(stored.get("format_version", 1), int, "a whole number as the format version")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{what} has format version {version}, and this fstag reads up to {FORMAT_VERSION}; upgrade fstag"
        )


def current_binding(stored: Mapping[str, Any], is_adapted: bool) -> dict[str, Any]:
    """The content of `tagger.json`, as this version writes it."""
    check_version(expect(stored, Mapping, "a JSON object"), "it")
    shown = stored.get("support") or () if is_adapted and "learned" not in stored else ()
    return _ADDED_TO_BINDING | {"learned": digests(Example(row["text"]) for row in shown)} | dict(stored)


def matches_own_ending(graph: Path) -> bool | None:
    """Whether a graph that has no checksum beside it fits the one at its end. None if it has none there either."""
    content = memoryview(graph.read_bytes())
    ending = bytes(content[-_ENDING_BYTES:])
    return (
        ending.endswith(xxhash.xxh3_128_hexdigest(content[:-_ENDING_BYTES]).encode()) if _ENDING_KEY in ending else None
    )
