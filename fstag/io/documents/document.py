"""What every reader of documents returns, and the limits that they share."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

DOCUMENT_BYTES = 100_000_000
UNPACKED_BYTES = 100_000_000  # of the parts of a .docx that hold text
PDF_PAGES = 1_000
PDF_SECONDS = 60
PDF_MEMORY_BYTES = 1_000_000_000
TABLE_NESTING = 200
MAIL_PARTS = 1_000
MAIL_HEADER_CHARACTERS = 4_000  # of each header that is read, such as the subject
MAIL_NESTING = 10  # mails attached to mails

# Stands between the cells of a table's row. A run of blanks would not do, as tokenizers read it as one.
CELL_MARK = " | "

FILE, SENDER, SUBJECT, DATE = "file", "sender", "subject", "date"


@dataclass(frozen=True)
class Document:
    """A file's text.

    Args:
        name: The file's. An attachment's follows its mail's, as in `order.eml/invoice.pdf`.
        page_starts: The offset at which each page begins, if the format has pages.
        headers: The sender, subject and date of the mail that it is, or that it came with.
        is_converted: Whether the file is something other than this text, such as a PDF.
    """

    name: str
    text: str
    page_starts: tuple[int, ...] = ()
    headers: Mapping[str, str | datetime | None] = field(default_factory=dict)
    is_converted: bool = True


class Unread(NamedTuple):
    """A file, an attachment or some pages that gave no text."""

    name: str
    cause: str
