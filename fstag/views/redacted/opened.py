"""A file on its way through redaction."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from fstag.io.documents.document import Unread
from fstag.jobs.redaction.hits import Part
from fstag.jobs.redaction.results import Redaction

Redactions = Iterator[Redaction]


@dataclass(frozen=True)
class Opened:
    """
    Args:
        rows: What is found in one part of a row goes from that whole row.
        write: Takes one redaction for each part, in order, and gives the new file.
        added_suffix: For the file's name, if it comes out as another kind of file.
        columns: Those of a table or of JSON, if only some of them are searched.
        dropped: What the new file lacks, because it could not be read.
    """

    rows: Sequence[Sequence[Part]]
    write: Callable[[Redactions], bytes]
    added_suffix: str = ""
    columns: Sequence[str] = ()
    dropped: Sequence[Unread] = ()


@dataclass(frozen=True)
class Settings:
    """How files are opened.

    Args:
        columns: The only ones to search, or none for all.
        person: The label for the people in a mail's headers, and `email` that for their addresses.
    """

    columns: frozenset[str] = frozenset()
    encoding: str | None = None
    person: str = "person"
    email: str = "email"
