"""Word's .docx: headers, the body, notes and footers, as they read with every tracked change accepted."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Mapping
from xml.etree import ElementTree

from fstag.core.errors import InputError
from fstag.core.limits import check_limit
from fstag.io import streams
from fstag.io.documents.document import CELL_MARK, UNPACKED_BYTES
from fstag.io.documents.flow import Flow

_BEFORE_BODY, _AFTER_BODY = ("header",), ("footnotes", "endnotes", "footer")
# Deleted and moved text, the second copy of a text box that is kept for older programs, and a paragraph's tab stops.
_UNSHOWN = {"del", "moveFrom", "Fallback", "pPr"}
_BLOCK_BYTES = 1 << 16
_TAB = "\ufdd0"  # a noncharacter, which stands for a tab until the lines are known


def read(raw: bytes) -> str:
    if raw.startswith(streams.OLD_OFFICE_SIGNATURE):
        raise InputError("it has a password, or is an older .doc; save it as .docx without a password")
    try:
        archive = zipfile.ZipFile(io.BytesIO(raw))
        parts = _parts_with_text(archive)
        check_limit(sum(archive.getinfo(part).file_size for part in parts), UNPACKED_BYTES, "bytes when unpacked")
        texts = [_text_of(archive, part) for part in parts]
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, EOFError, LookupError, RuntimeError, ValueError):
        raise InputError("it is damaged, or is no Word document") from None
    return "\n\n".join(dict.fromkeys(filter(None, texts)))  # sections often repeat a header


def _parts_with_text(archive: zipfile.ZipFile) -> list[str]:
    body = _related(archive, "", ("officeDocument",))[0]
    return list(dict.fromkeys([*_related(archive, body, _BEFORE_BODY), body, *_related(archive, body, _AFTER_BODY)]))


def _related(archive: zipfile.ZipFile, part: str, kinds: tuple[str, ...]) -> list[str]:
    """The parts of these kinds that a part, or for "" the package, refers to."""
    folder, name = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    if listing not in archive.namelist():
        return []
    check_limit(archive.getinfo(listing).file_size, UNPACKED_BYTES, "bytes when unpacked")
    links = ElementTree.fromstring(archive.read(listing))
    targets = [link.get("Target", "") for kind in kinds for link in links if link.get("Type", "").endswith(f"/{kind}")]
    return [posixpath.normpath(posixpath.join(folder, target)).lstrip("/") for target in targets]


def _text_of(archive: zipfile.ZipFile, part: str) -> str:
    parser = ElementTree.XMLParser(target=_Part())
    with archive.open(part) as stream:
        while block := stream.read(_BLOCK_BYTES):
            parser.feed(block)
    return "\n".join(map(_with_cell_marks, str(parser.close()).split("\n")))


def _with_cell_marks(line: str) -> str:
    """Tabs set out columns as a table does."""
    return CELL_MARK.join(filter(None, map(str.strip, line.split(_TAB))))


class _Part:
    """A target for the XML parser. It meets text wherever that stands: in fields, content controls and text boxes."""

    def __init__(self) -> None:
        self._flow = Flow()
        self._unshown_depth = 0
        self._in_text = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = tag.rpartition("}")[2]
        if self._unshown_depth or name in _UNSHOWN:
            self._unshown_depth += 1
        elif name == "t":
            self._in_text = True
        elif name in ("tab", "ptab"):
            self._flow.add(_TAB)
        elif name == "noBreakHyphen":
            self._flow.add("-")
        elif name in ("p", "br", "cr"):
            self._flow.end_line()
        elif name == "tr":
            self._flow.start_row()

    def end(self, tag: str) -> None:
        name = tag.rpartition("}")[2]
        self._in_text = False
        if self._unshown_depth:
            self._unshown_depth -= 1
        elif name == "p":
            self._flow.end_line(keep_empty=True)
        elif name == "tc":
            self._flow.end_cell()
        elif name == "tr":
            self._flow.end_row()

    def data(self, text: str) -> None:
        if self._in_text:
            self._flow.add(text)

    def doctype(self, *declaration: str) -> None:
        raise ValueError("Word writes no document type, and one could define entities of any size")

    def close(self) -> str:
        return self._flow.text()
