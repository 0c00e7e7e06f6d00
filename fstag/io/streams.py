"""From a path to bytes and text, and back. A name such as `x.csv.gz` says how a file is compressed."""

import codecs
import lzma
import re
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, BinaryIO

from fsspec.compression import compr as decompressors
from fsspec.utils import infer_compression

from fstag.core import limits
from fstag.core.errors import InputError, excerpt
from fstag.io.files import staged_file

ZIP_SIGNATURE = b"PK\x03\x04"
OLD_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"  # also of a newer file that has a password
BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# Names that promise a kind of file which fstag never writes.
OTHER_FORMATS = frozenset({
    ".xls", ".xlsm", ".xlsb", ".ods", ".numbers", ".parquet", ".arrow", ".feather", ".pkl", ".pickle", ".db", ".sqlite",
    ".spacy", ".ann", ".xml", ".toml", ".doc", ".docx", ".odt", ".rtf", ".pdf", ".png", ".jpg", ".svg",
    ".zip", ".tar", ".tgz", ".7z", ".zst",
})  # fmt: skip
_NAME_ENCODING = "save it as UTF-8, or name its encoding with encoding= (--encoding)"
_NOT_TEXT = {
    ZIP_SIGNATURE: "a zip archive, or a document that is no .xlsx workbook; unpack it, or save it as .xlsx or text",
    OLD_OFFICE_SIGNATURE: "an .xls, a .doc or a workbook with a password; save it as .xlsx or .docx without one",
    b"%PDF-": "a PDF; save its text as a text file",
    b"PAR1\x15": "a Parquet file; open it with pandas.read_parquet and pass the frame, or save it as CSV",
    b"\x1f\x8b": "compressed with gzip; end its name in .gz",
    b"{\\rtf1": "in the Rich Text Format; save it as .docx or text",
}
# UTF-16 without its mark, and ISO-2022.
_ONLY_SEEMS_UTF8 = re.compile(rb"\0|\x1b\$")
# Control codes that texts do not hold. Windows-1252 would read almost any bytes.
_BINARY = re.compile(r"[\x01-\x06\x0e-\x19]")


class NotText(InputError):
    """A file of another kind, such as a picture or a PDF."""


def plain_name(path: Path) -> str:
    """The file's name, less the suffix of its compression."""
    return path.stem if _compression(path) else path.name


def suffix_of(path: Path) -> str:
    return Path(plain_name(path)).suffix.lower()


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    compression = _compression(path)
    with path.open("rb") as stream:
        try:
            yield decompressors[compression](stream, mode="rb")
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            if compression is None or getattr(error, "errno", None):
                raise
            raise InputError(f"broken {compression} data: {error}") from None


@contextmanager
def create_bytes(path: Path) -> Iterator[BinaryIO]:
    """A stream whose content appears at `path`, whole or not at all."""
    compression = _compression(path)
    # gzip would record the time and the stage's name, so that equal content gave different files.
    options = {"mtime": 0, "filename": ""} if compression == "gzip" else {}
    with (
        staged_file(path) as stage,
        stage.open("ab") as stream,  # a stage is empty, and /dev/stdout may lead to a log that is not
        decompressors[compression](stream, mode="wb", **options) as compressed,
    ):
        yield compressed


def read_bytes(path: Path) -> bytes:
    with open_bytes(path) as stream:
        return read_all(stream)


def read_all(stream: IO[bytes]) -> bytes:
    raw = stream.read(limits.FILE_BYTES + 1)
    limits.check_limit(len(raw), limits.FILE_BYTES, "or more bytes in one file")
    return raw


def read_text(path: Path, encoding: str | None = None) -> str:
    """A file's text, with its line ends as written."""
    return decode(read_bytes(path), encoding, path)


def decode(raw: bytes, encoding: str | None, name: object) -> str:
    """What a byte order mark says; else UTF-8, if it is valid; else `encoding`, or Windows-1252 with a warning."""
    from bs4.dammit import UnicodeDammit  # slow to import, and a command may read no file

    for signature, what in _NOT_TEXT.items():
        if raw.startswith(signature):
            raise NotText(f"it is {what}")
    if raw in (b"", *BYTE_ORDER_MARKS):
        return ""
    tried = ["utf-8", check_encoding(encoding or "windows-1252")]
    if encoding is not None and _ONLY_SEEMS_UTF8.search(raw):
        tried.reverse()
    decoded = UnicodeDammit(raw, user_encodings=tried)
    marked, text = decoded.detector.sniffed_encoding, decoded.unicode_markup
    taken = codecs.lookup(decoded.original_encoding or "ascii").name
    is_guess = taken not in [codecs.lookup(trusted).name for trusted in ([marked] if marked else tried)]
    problem = f"not valid UTF-8, UTF-16 or {encoding or 'Windows-1252'} text"
    if text is None or is_guess or decoded.contains_replacement_characters:
        raise (NotText if b"\0" in raw and not marked else InputError)(f"{problem}; {_NAME_ENCODING}")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise NotText(f"{problem}, as line {line} holds a NUL character; remove those, {_NAME_ENCODING}")
    if encoding is None and taken == "cp1252":
        if _BINARY.search(text):
            raise NotText(f"{problem}; it seems to be a binary file")
        warnings.warn(
            f"{name} is not UTF-8, and was read as Windows-1252; if that is wrong, {_NAME_ENCODING}", stacklevel=2
        )
    return text


def check_encoding(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except LookupError:
        raise InputError(
            f"there is no encoding {excerpt(encoding)}; examples are utf-8, cp1251 and shift_jis"
        ) from None
    return encoding


def known_encoding(declared: str | None) -> str | None:
    """What a mail or a page says that it is in, if Python has that. As in a browser, Latin-1 means Windows-1252."""
    try:
        name = codecs.lookup(check_encoding(declared or "")).name
    except ValueError:
        return None
    return {"ascii": None, "iso8859-1": "cp1252", "gb2312": "gb18030"}.get(name, name)


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _compression(path: Path) -> str | None:
    compression: str | None = infer_compression(path.name)
    return None if compression == "zip" else compression  # of an archive, only the first file would be read
