"""A mail, built anew from its redacted parts. Nothing is copied that has not been read."""

import email.errors
import email.policy
import email.utils
import hashlib
import mimetypes
import re
import secrets
from collections.abc import Callable, Iterator, Sequence
from email.header import decode_header, make_header
from email.headerregistry import Address
from email.message import EmailMessage, Message
from email.parser import BytesHeaderParser
from itertools import chain
from pathlib import PurePosixPath
from typing import NamedTuple

from fstag.core.errors import InputError
from fstag.io import streams
from fstag.io.documents import mail
from fstag.io.documents.document import SUBJECT, Unread
from fstag.jobs.redaction import names
from fstag.jobs.redaction.hits import Part
from fstag.jobs.redaction.results import Redaction
from fstag.jobs.redaction.vocabulary import says_nothing
from fstag.views.redacted.file_names import name_part, redacted_name
from fstag.views.redacted.opened import Opened, Redactions, Settings

DROPPED_HEADER = "X-Dropped-Attachment"
_ADDRESS_HEADERS = ("From", "Sender", "Reply-To", "To", "Cc", "Bcc")
_THREAD_HEADERS = ("Message-ID", "In-Reply-To", "References")
_NOWHERE = "redacted.invalid"  # no mail can be delivered there
_ID_KEY = secrets.token_bytes(16)  # so that replies still point to their mails, and no id can be looked up
_ID_BYTES = 12
_MAILBOX_LINE = b"From redacted Thu Jan  1 00:00:00 1970\n"

OpenFile = Callable[[bytes, str], Opened]  # from an attachment's content and name


class _Party(NamedTuple):
    header: str
    name: str
    address: str


class _Attachment(NamedTuple):
    name: str
    opened: Opened | None


def open_mail(raw: bytes, name: str, settings: Settings, open_file: OpenFile) -> Opened:
    """One row, with its attachments. It keeps the people, the subject, the date and the thread of its headers."""
    read = mail.read(raw, settings.encoding, name)
    if raw.startswith(streams.BYTE_ORDER_MARKS):
        raw = streams.decode(raw, settings.encoding, name).encode()
    headers = BytesHeaderParser(policy=email.policy.compat32).parsebytes(raw.lstrip())
    subject = str(read.headers[SUBJECT] or "")
    body = read.text.removeprefix(f"Subject: {subject}").lstrip("\n") if subject else read.text
    parties = list(_parties(headers))
    attachments, dropped = _open_attachments(read.attachments, name, open_file)
    parts = [Part(subject, place="Subject"), Part(body, place="body")]
    parts += chain.from_iterable(_party_parts(party, settings) for party in parties)
    parts += chain.from_iterable(map(_attachment_parts, attachments))

    def write(redactions: Redactions) -> bytes:
        message = EmailMessage(email.policy.default.clone(linesep="\r\n" if b"\r\n" in raw else "\n"))
        new_subject, new_body = next(redactions)["text"], next(redactions)["text"]
        _add_parties(message, parties, redactions)
        message["Subject"] = _one_line(new_subject)
        _add_date_and_thread(message, headers)
        message.set_content(new_body)
        for attachment in attachments:
            _attach(message, attachment, redactions)
        return message.as_bytes()

    return Opened([parts], write, dropped=dropped)


def open_mailbox(raw: bytes, name: str, settings: Settings, open_file: OpenFile) -> Opened:
    mails, dropped = [], []
    for number, one in enumerate(mail.split_mailbox(raw), 1):
        try:
            mails.append((number, open_mail(one, f"{name}/{number}", settings, open_file)))
        except InputError as error:
            dropped.append(Unread(f"{name}/{number}", str(error)))

    def write(redactions: Redactions) -> bytes:
        quoted = (re.sub(rb"(?m)^From ", b">From ", opened.write(redactions)) for _, opened in mails)
        return b"".join(_MAILBOX_LINE + one + b"\n" for one in quoted)

    rows = [_placed(f"mail {number}", opened) for number, opened in mails]
    return Opened(rows, write, dropped=[*dropped, *(unread for _, opened in mails for unread in opened.dropped)])


def _parties(headers: Message) -> Iterator[_Party]:
    """By the lenient parser, since the strict one loses the names in a header that breaks the rules."""
    for header in _ADDRESS_HEADERS:
        values = (value for key, value in headers.raw_items() if key.casefold() == header.casefold())
        for value in values:
            unfolded = _one_line(value.encode("utf-8", "surrogateescape").decode("utf-8", "replace"))
            for name, address in email.utils.getaddresses([unfolded]):
                if name or address:
                    shown = _decoded(name if "@" in address else name or address)
                    yield _Party(header, shown, address if "@" in address else "")


def _decoded(name: str) -> str:
    try:
        return str(make_header(decode_header(name)))
    except (ValueError, LookupError, email.errors.HeaderParseError):
        return name


def _party_parts(party: _Party, settings: Settings) -> list[Part]:
    """Whoever writes or gets a mail is taken for a person, unless their name is as common as "Support"."""
    is_person = names.is_plain(party.name) and not says_nothing(party.name)
    return [
        Part(party.name, "name", label=settings.person if is_person else None, place=party.header),
        Part(party.address, label=settings.email, place=party.header),
    ]


def _add_parties(message: EmailMessage, parties: Sequence[_Party], redactions: Redactions) -> None:
    by_header: dict[str, list[Address]] = {}
    for party in parties:
        name, address = next(redactions)["text"], next(redactions)
        by_header.setdefault(party.header, []).append(Address(_one_line(name), *_mailbox_and_host(address)))
    for header, addresses in by_header.items():
        message[header] = addresses[0] if header == "Sender" else addresses


def _mailbox_and_host(address: Redaction) -> tuple[str, str]:
    """A fake or an allowed address stands as it is, and `<email_1>` becomes a mailbox at no host."""
    mailbox, at, host = address["text"].rpartition("@")
    if at and address["text"].isascii() and re.fullmatch(r"[\w.\-]+", host):
        return mailbox, host
    return re.sub(r"\W", "", address["text"] if address["replacements"] else "", flags=re.ASCII) or "unknown", _NOWHERE


def _add_date_and_thread(message: EmailMessage, headers: Message) -> None:
    try:
        message["Date"] = email.utils.parsedate_to_datetime(str(headers["Date"]))
    except (ValueError, OverflowError):
        del message["Date"]
    for header in _THREAD_HEADERS:
        if ids := re.findall(r"<[^<>]+>", str(headers.get(header, ""))):
            message[header] = " ".join(map(_new_id, ids[:1] if header == "Message-ID" else ids))


def _new_id(old: str) -> str:
    return f"<{hashlib.blake2b(ascii(old).encode(), digest_size=_ID_BYTES, key=_ID_KEY).hexdigest()}@{_NOWHERE}>"


def _open_attachments(
    files: Sequence[tuple[str, bytes]], mail_name: str, open_file: OpenFile
) -> tuple[list[_Attachment], list[Unread]]:
    attachments, dropped = [], []
    for name, content in files:
        try:
            opened = open_file(content, f"{mail_name}/{name}")
        except InputError as error:
            attachments.append(_Attachment(name, None))
            dropped.append(Unread(f"{mail_name}/{name}", str(error)))
        else:
            attachments.append(_Attachment(name, opened))
            dropped += opened.dropped
    return attachments, dropped


def _attachment_parts(attachment: _Attachment) -> list[Part]:
    name, opened = attachment
    return [name_part(name), *(_placed(name, opened) if opened else ())]


def _placed(place: str, opened: Opened) -> list[Part]:
    return [
        part._replace(place=f"{place}, {part.place}" if part.place else place) for row in opened.rows for part in row
    ]


def _attach(message: EmailMessage, attachment: _Attachment, redactions: Redactions) -> None:
    name = _one_line(redacted_name(attachment.name, next(redactions)))
    if attachment.opened is None:
        message[DROPPED_HEADER] = name
        return
    name += attachment.opened.added_suffix
    content = attachment.opened.write(redactions)
    kind = mimetypes.types_map.get(PurePosixPath(name).suffix.lower(), "application/octet-stream")
    if kind == "message/rfc822":
        message.add_attachment(email.message_from_bytes(content, policy=message.policy), filename=name)
    else:
        main, sub = kind.split("/")
        parameters = {"charset": "utf-8"} if main == "text" else {}
        message.add_attachment(content, maintype=main, subtype=sub, filename=name, params=parameters)


def _one_line(text: str) -> str:
    return " ".join(text.split())
