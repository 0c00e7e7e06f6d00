"""Plain text, JSON and JSON Lines, in which every character that is not replaced stays as it is."""

import io
from collections.abc import Iterator, Sequence

from fstag.core import limits
from fstag.io import parsing
from fstag.jobs.redaction.hits import Part
from fstag.views.redacted.opened import Opened, Redactions, Settings


def open_text(text: str) -> Opened:
    """One document; or several, cut at the ends of lines, if it is longer than a text may be."""
    return _in_place([Part(piece, place=f"from line {line}" if line > 1 else "") for line, piece in _pieces(text)])


def open_json(text: str, settings: Settings) -> Opened:
    return _in_place([Part(text, searched=settings.columns or True)], _keys(text, settings))


def open_json_lines(text: str, settings: Settings) -> Opened:
    columns = _keys(text, settings)
    if text.lstrip().startswith("["):  # a list, perhaps with a line for each key
        return open_json(text, settings)
    lines = enumerate(io.StringIO(text, newline=""), 1)
    return _in_place([Part(line, searched=settings.columns or True, place=f"line {n}") for n, line in lines], columns)


def encoded(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")


def _in_place(parts: Sequence[Part], columns: Sequence[str] = ()) -> Opened:
    def write(redactions: Redactions) -> bytes:
        return encoded("".join(next(redactions)["text"] for _ in parts))

    return Opened([[part] for part in parts], write, columns=columns)


def _keys(text: str, settings: Settings) -> list[str]:
    records = parsing.json_records(text) if settings.columns else []
    return list(dict.fromkeys(key for _, record in records if isinstance(record, dict) for key in record))


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    """Each with the number of its first line."""
    start, line = 0, 1
    while len(text) - start > limits.TEXT_CHARACTERS:
        end = text.rfind("\n", start, start + limits.TEXT_CHARACTERS) + 1
        if not end:
            limits.check_limit(
                len(text) - start, limits.TEXT_CHARACTERS, f"characters from line {line} with no line end"
            )
        yield line, text[start:end]
        start, line = end, line + text.count("\n", start, end)
    yield line, text[start:]
