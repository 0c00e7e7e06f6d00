"""Mails, decoded: .eml files, and mailboxes in the mbox format."""

import email
import email.errors
import email.policy
import mimetypes
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from email.message import EmailMessage, MIMEPart
from functools import cache
from itertools import count
from typing import Any

from fstag.core.errors import InputError
from fstag.core.limits import check_limit
from fstag.io import streams
from fstag.io.documents import html
from fstag.io.documents.document import CELL_MARK, DATE, MAIL_HEADER_CHARACTERS, MAIL_PARTS, SENDER, SUBJECT

_MAILBOX_LINE = re.compile(rb"^From \S+ +\w{3} \w{3} +\d\d? \d\d:\d\d[^\n]*\n", re.MULTILINE)
_HEADERS = re.compile(rb"(?:[!-9;-~]++:[^\n]*+\n(?:[ \t][^\n]++\n)*+)++")
_MIME_HEADER = re.compile(rb"^(?:mime-version|content-transfer-encoding):|^content-type: *multipart/", re.I | re.M)
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_SIGNATURES = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")
_LOSING_DEFECTS = (
    email.errors.StartBoundaryNotFoundDefect,
    email.errors.NoBoundaryInMultipartDefect,
    email.errors.InvalidBase64LengthDefect,
)
_UNSAFE_IN_NAME = re.compile(r'[\x00-\x1f/\\:*?"<>|\ud800-\udfff]|^\.+')
_NAME_CHARACTERS = 100


@dataclass
class Mail:
    """`attachments` are files by name and content. The names are safe to write, but two may be equal."""

    headers: dict[str, str | datetime | None]
    text: str = ""
    attachments: list[tuple[str, bytes]] = field(default_factory=list)


def is_mail(raw: bytes) -> bool:
    """Whether it begins with MIME headers, whatever the file is called."""
    headers = _HEADERS.match(raw)
    return headers is not None and _MIME_HEADER.search(headers[0]) is not None


def is_mailbox(raw: bytes) -> bool:
    return _MAILBOX_LINE.match(raw) is not None


def split_mailbox(raw: bytes) -> list[bytes]:
    return _MAILBOX_LINE.split(raw)[1:]


def read(raw: bytes, encoding: str | None, name: str) -> Mail:
    """The text begins with the subject, which is often the only place that names the order or the case."""
    if raw.startswith(streams.OLD_OFFICE_SIGNATURE):
        raise InputError("it is in Outlook's own format; save it as .eml")
    if raw.startswith(streams.BYTE_ORDER_MARKS):
        raw = streams.decode(raw, encoding, name).encode()
    if not raw.strip():
        raise InputError("it is empty")
    if b"\n" not in raw:  # lines end in a carriage return alone, which would cut a quoted-printable body short
        raw = raw.replace(b"\r", b"\n")
    try:
        message = email.message_from_bytes(raw.lstrip(), policy=_bounded_policy())
        mail = Mail({SENDER: _header(message, "From"), SUBJECT: _header(message, "Subject"), DATE: _date(message)})
        bodies = list(_bodies(message, mail.attachments, encoding, name))
    except InputError:
        raise
    except (RecursionError, LookupError, AttributeError, ValueError, email.errors.MessageError):
        raise InputError("it is damaged, or is no mail") from None
    subject = [f"Subject: {mail.headers[SUBJECT]}"] if mail.headers[SUBJECT] else []
    mail.text = "\n\n".join(filter(None, [*subject, *bodies]))
    return mail


def _bounded_policy() -> "email.policy.EmailPolicy[EmailMessage]":
    """For one mail. The parser takes quadratic time over a header, and parses it anew at each look."""
    parts = count(1)

    def new_part(policy: Any) -> EmailMessage:
        check_limit(next(parts), MAIL_PARTS, "or more parts in one mail")
        return EmailMessage(policy)

    @cache
    def parsed_header(name: str, value: str) -> Any:
        check_limit(len(value), MAIL_HEADER_CHARACTERS, f"characters in the header {name}")
        return email.policy.default.header_factory(name, value)

    return email.policy.default.clone(message_factory=new_part, header_factory=parsed_header, refold_source="none")


def _header(message: MIMEPart, name: str) -> str:
    """Some programs write UTF-8 into a header without encoding it."""
    return " ".join(str(message.get(name, "")).encode("utf-8", "surrogateescape").decode("utf-8", "replace").split())


def _date(message: MIMEPart) -> datetime | None:
    """By the sender's own clock, as that is what "tomorrow" counts from."""
    sent: datetime | None = getattr(message.get("Date"), "datetime", None)
    return sent and sent.replace(tzinfo=None)


def _bodies(part: MIMEPart, attachments: list[tuple[str, bytes]], encoding: str | None, name: str) -> Iterator[str]:
    """The texts that a mail program would show. Other parts are added to `attachments`."""
    kind = part.get_content_type()
    if kind in _ENCRYPTED:
        raise InputError("it is encrypted; save a decrypted copy")
    if part.get_content_maintype() == "multipart":
        _refuse_damage(part)
        texts = [text for child in part.iter_parts() for text in _bodies(child, attachments, encoding, name)]
        yield from [_best_version(texts)] if kind == "multipart/alternative" else texts
    elif kind in ("text/plain", "text/html") and not part.is_attachment():
        charset = streams.known_encoding(part.get_content_charset()) or encoding
        text = streams.with_line_feeds(streams.decode(_content(part), charset, name))
        yield html.to_text(text) if kind == "text/html" else _unflowed(text, part).strip()
    elif not _is_decoration(part):
        attachments.append((_file_name(part), _content(part)))


def _best_version(texts: list[str]) -> str:
    """The first, which is the plain one, unless another has tables or says far more."""
    with_tables = [text for text in texts[1:] if CELL_MARK in text]
    fuller = [text for text in texts[1:] if len(text) > 2 * len(texts[0])]
    return next(iter(with_tables + fuller + texts), "")


def _content(part: MIMEPart) -> bytes:
    if part.is_multipart():  # an attached mail
        return b"".join(inner.as_bytes() for inner in part.iter_parts())
    content = part.get_payload(decode=True)
    _refuse_damage(part)
    return content if isinstance(content, bytes) else b""


def _refuse_damage(part: MIMEPart) -> None:
    if any(isinstance(defect, _LOSING_DEFECTS) for defect in part.defects):
        raise InputError("it is damaged: a part of it cannot be decoded")


def _unflowed(text: str, part: MIMEPart) -> str:
    """In the format of RFC 3676, a line that ends in a blank goes on in the next."""
    if str(part.get_param("format")).lower() != "flowed":
        return text
    blank = "" if str(part.get_param("delsp")).lower() == "yes" else " "
    return re.sub(r"(?<!^--) \n(?:>+ ?)?(?=[^\n])", blank, text, flags=re.MULTILINE)


def _is_decoration(part: MIMEPart) -> bool:
    """A signature, or a logo or a style sheet that the HTML refers to."""
    is_embedded = not part.is_attachment() and ("Content-ID" in part or "Content-Location" in part)
    is_look = part.get_content_maintype() in ("image", "font") or part.get_content_type() == "text/css"
    return part.get_content_type() in _SIGNATURES or (is_embedded and is_look)


def _file_name(part: MIMEPart) -> str:
    name = _UNSAFE_IN_NAME.sub("_", part.get_filename() or "attachment")[-_NAME_CHARACTERS:]
    return name if "." in name else name + (mimetypes.guess_extension(part.get_content_type()) or "")
