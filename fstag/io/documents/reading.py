"""From a file to its documents, by its suffix or else by its first bytes."""

import os
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path, PurePosixPath

from fstag.core import limits
from fstag.core.errors import InputError
from fstag.io import streams
from fstag.io.documents import docx, html, mail, pdf
from fstag.io.documents.document import DOCUMENT_BYTES, MAIL_NESTING, Document, Unread
from fstag.io.tables import unused_name

_WORD = (".docx", ".docm")
_HTML = (".html", ".htm", ".xhtml")
_MAIL = (".eml", ".mbox", ".mht", ".mhtml", ".msg")
SUFFIXES = (".pdf", *_WORD, *_HTML, *_MAIL)
_PDFS_AT_ONCE = 4
_PICTURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*")


def read_file(path: Path, name: str, encoding: str | None = None) -> list[Document | Unread]:
    """A mail gives one document, and one more for each attachment. What cannot be read comes with its cause."""
    if not path.is_file():
        return [Unread(name, "it is no regular file" if path.exists() else "it is a link that leads nowhere")]
    try:
        with streams.open_bytes(path) as stream:
            raw = stream.read(DOCUMENT_BYTES + 1)
    except (InputError, OSError) as error:
        return [Unread(name, getattr(error, "strerror", None) or str(error))]
    return read_bytes(raw, name, streams.suffix_of(path), encoding)


def read_pdfs(paths: Mapping[str, Path]) -> dict[str, list[Document | Unread]]:
    """The PDFs among the files, by name. Each has a process of its own, so several are read at once."""
    pdfs = {name: path for name, path in paths.items() if streams.suffix_of(path) == ".pdf"}
    with ThreadPoolExecutor(min(_PDFS_AT_ONCE, os.cpu_count() or 1)) as pool:
        return dict(zip(pdfs, pool.map(read_file, pdfs.values(), pdfs), strict=True))


def read_bytes(
    raw: bytes, name: str, suffix: str, encoding: str | None = None, depth: int = 0
) -> list[Document | Unread]:
    try:
        limits.check_limit(len(raw), DOCUMENT_BYTES, "or more bytes in one document")
        return list(map(_within_limit, _documents(raw, name, suffix, encoding, depth)))
    except InputError as error:
        return [Unread(name, str(error))]


def is_encoded(start: bytes) -> bool:
    """Whether a file that begins so is a PDF or a mail, whatever it is called."""
    return start.startswith(pdf.SIGNATURE) or mail.is_mail(start) or mail.is_mailbox(start)


def _documents(raw: bytes, name: str, suffix: str, encoding: str | None, depth: int) -> Iterator[Document | Unread]:
    if suffix == ".pdf" or raw.startswith(pdf.SIGNATURE):
        yield from pdf.read(raw, name)
    elif suffix in _WORD:
        yield Document(name, _some_text(docx.read(raw)))
    elif mail.is_mailbox(raw) and not depth:
        mails = mail.split_mailbox(raw)
        for number, one in enumerate(mails, 1):
            yield from read_bytes(one, f"{name}/{number}.eml" if len(mails) > 1 else name, ".eml", encoding, 1)
    elif suffix in _MAIL or is_encoded(raw):
        yield from _mail_documents(raw, name, encoding, depth)
    elif raw.startswith(_PICTURES):
        raise InputError("it is a picture; an OCR program can turn it into a PDF with text")
    elif suffix in _HTML:
        yield Document(name, _some_text(html.read(raw, encoding, name)))
    else:
        yield Document(name, streams.decode(raw, encoding, name), is_converted=False)


def _mail_documents(raw: bytes, name: str, encoding: str | None, depth: int) -> Iterator[Document | Unread]:
    limits.check_limit(depth, MAIL_NESTING, "mails within each other")
    message = mail.read(raw, encoding, name)
    yield Document(name, message.text, headers=message.headers)
    taken: set[str] = set()
    for file_name, content in message.attachments:
        unique = unused_name(file_name, taken)
        taken.add(unique)
        suffix = PurePosixPath(file_name).suffix.lower()
        for found in read_bytes(content, f"{name}/{unique}", suffix, encoding, depth + 1):
            if isinstance(found, Document):
                found = replace(found, headers=found.headers or message.headers, is_converted=True)
            yield found


def _some_text(text: str) -> str:
    if not text:
        raise InputError("it shows no text; pictures and scripts are not read")
    return text


def _within_limit(found: Document | Unread) -> Document | Unread:
    if isinstance(found, Document):
        limits.check_limit(len(found.text), limits.TEXT_CHARACTERS, "characters in one document")
    return found
