"""From a file's bytes to its parts, by its name or else by its first bytes."""

import codecs
from dataclasses import replace
from pathlib import Path

from fstag.core import limits
from fstag.core.errors import InputError
from fstag.io import streams
from fstag.io.documents import mail, reading
from fstag.io.documents.document import MAIL_NESTING, Document, Unread
from fstag.io.texts import KINDS
from fstag.views.redacted import mails, tables, texts, workbooks
from fstag.views.redacted.opened import Opened, Settings

AS_TEXT = ".txt"
_MAIL_SUFFIXES = (".eml", ".msg")
_RICH_TEXT = b"{\\rtf"


def open_file(raw: bytes, name: str, settings: Settings, suffix: str | None = None, depth: int = 0) -> Opened:
    """Refuses whatever it cannot read as a person would.

    Args:
        suffix: What kind of file it is, if its name does not say.
    """
    suffix = suffix or streams.suffix_of(Path(name))
    if mail.is_mailbox(raw) or suffix in _MAIL_SUFFIXES or (mail.is_mail(raw) and suffix not in reading.SUFFIXES):
        limits.check_limit(depth, MAIL_NESTING, "mails within each other")
        whole = replace(settings, columns=frozenset())
        open_mails = mails.open_mailbox if mail.is_mailbox(raw) else mails.open_mail
        return open_mails(raw, name, whole, lambda content, inner: open_file(content, inner, whole, depth=depth + 1))
    kind = KINDS.get(suffix)
    if kind == "xlsx":
        return workbooks.open_workbook(raw, name, settings, "" if suffix == ".xlsx" else ".xlsx")
    if kind == "parquet":
        raise InputError("it is a Parquet file; save it as CSV, or use `fstag tag --format redacted` on one column")
    if kind not in ("csv", "json", "jsonl") or reading.is_encoded(raw):
        return _open_document(raw, name, suffix, settings)
    text = streams.decode(raw, settings.encoding, name)
    if kind == "csv":
        marked = not raw.isascii() and raw != texts.encoded(text)  # it had a mark, or was in another encoding
        return tables.open_delimited(text, settings, "\t" if suffix == ".tsv" else ",", marked)
    return (texts.open_json if kind == "json" else texts.open_json_lines)(text, settings)


def _open_document(raw: bytes, name: str, suffix: str, settings: Settings) -> Opened:
    if raw.removeprefix(codecs.BOM_UTF8).startswith(_RICH_TEXT):
        raise InputError("it is RTF, whose codes can hide any word; save it as .docx or as text")
    if suffix not in reading.SUFFIXES and not reading.is_encoded(raw):
        return texts.open_text(streams.decode(raw, settings.encoding, name))
    found = reading.read_bytes(raw, name, suffix, settings.encoding)
    documents = [document.text for document in found if isinstance(document, Document)]
    dropped = [unread for unread in found if isinstance(unread, Unread)]
    if not documents:
        raise InputError(dropped[0].cause)
    return replace(texts.open_text("\n\n".join(documents) + "\n"), added_suffix=AS_TEXT, dropped=dropped)
