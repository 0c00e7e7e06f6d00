"""PDF. A few kilobytes of it can ask for any amount of time and memory, so each is read in a process of its own."""

import json
import subprocess
import sys
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from fstag.core import limits
from fstag.core.errors import InputError
from fstag.io.documents.document import CELL_MARK, PDF_MEMORY_BYTES, PDF_PAGES, PDF_SECONDS, Document, Unread

SIGNATURE = b"%PDF-"
_ABOVE_PACKAGE = Path(__file__).parents[3]  # started there, the reader is this fstag's, and no file of the user's
_PAGE_BREAK = "\n\n"
_SCAN = "it is a scan, or has no text that can be copied; give it a text layer with an OCR program"


def read(raw: bytes, name: str) -> Iterator[Document | Unread]:
    pages = _pages(raw)
    scanned = [str(number) for number, page in enumerate(pages, 1) if page is None]
    texts = ["\n".join(map(CELL_MARK.join, page or ())) for page in pages]
    if scanned and not any(texts):
        raise InputError(_SCAN)
    starts = accumulate((len(text) + len(_PAGE_BREAK) for text in texts[:-1]), initial=0)
    yield Document(name, _PAGE_BREAK.join(texts), tuple(starts))
    if scanned:
        yield Unread(f"{name}, page {', '.join(scanned)}", _SCAN)


def _pages(raw: bytes) -> list[list[list[str]] | None]:
    """Each page's lines and each line's cells, or None for a scanned page."""
    bounds = (PDF_PAGES, limits.TEXT_CHARACTERS, PDF_MEMORY_BYTES)
    command = [sys.executable, "-m", "fstag.io.documents.pdf_pages", *map(str, bounds)]
    try:
        done = subprocess.run(command, input=raw, capture_output=True, cwd=_ABOVE_PACKAGE, timeout=PDF_SECONDS)
    except subprocess.TimeoutExpired:
        raise InputError(f"reading it takes longer than the limit of {PDF_SECONDS} seconds") from None
    if done.returncode == 1:  # an exception, which is no fault of the file's
        raise RuntimeError(f"the PDF reader failed:\n{done.stderr.decode(errors='replace')}")
    if done.returncode:
        raise InputError(f"it is damaged, or reading it takes more than the limit of {PDF_MEMORY_BYTES:,} bytes")
    answer = json.loads(done.stdout)
    if isinstance(answer, str):
        raise InputError(answer)
    return answer
