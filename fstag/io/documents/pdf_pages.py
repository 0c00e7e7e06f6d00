"""The program that pdf.py starts: a PDF on stdin, and as JSON on stdout its pages, or else why it cannot be read.

It imports nothing of fstag's, so that it starts quickly. PDFium gives characters with their places, in the order in
which they were drawn. Here they are joined into runs, and the runs that stand side by side into lines.
"""

import ctypes
import json
import math
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import pypdfium2
import pypdfium2.raw as pdfium

Line = list[str]  # its cells

# Distances, in heights of a line.
_WORD_GAP, _CELL_GAP = 0.15, 0.8
_SAME_LINE = 0.45
_PARAGRAPH_GAP = 1.2
_DIRECTION_DEGREES = 15  # text whose directions round to the same multiple of this is read together
# A scan is a page that is mostly a picture, with no more text than a scanner's stamp.
_SCAN_SHARE, _STAMP_CHARACTERS = 0.5, 60
_GARBLED_SHARE = 0.3
_HYPHEN_AT_LINE_END = 2  # PDFium's code for it
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}


class Refusal(Exception):
    """Why the file cannot be read."""


@dataclass
class Run:
    """Characters that follow each other on a line. The place is as if the page were turned to make them upright."""

    text: str
    direction: int
    left: float
    right: float
    middle: float
    height: float

    def gap_to(self, other: "Run") -> float:
        return max(other.left - self.right, self.left - other.right) / max(self.height, other.height)

    def is_level_with(self, other: "Run") -> bool:
        return abs(self.middle - other.middle) < _SAME_LINE * max(self.height, other.height)


def read_pages(raw: bytes, most_pages: int, most_characters: int) -> list[list[Line] | None]:
    document = pypdfium2.PdfDocument(raw)
    if len(document) > most_pages:
        raise Refusal(f"{len(document):,} pages is past the limit of {most_pages:,}")
    pages: list[list[Line] | None] = []
    characters = 0
    for index in range(len(document)):
        page = _with_form_fields(document, index)
        text_page = page.get_textpage()
        characters += text_page.count_chars()
        if characters > most_characters:
            raise Refusal(f"{characters:,} or more characters in one document is past the limit of {most_characters:,}")
        runs = list(_runs(text_page))
        pages.append(None if _is_scan(page, "".join(run.text for run in runs)) else _lines(runs))
        page.close()
    return pages


def _with_form_fields(document: pypdfium2.PdfDocument, index: int) -> pypdfium2.PdfPage:
    """What was typed into a form lies on top of the page, until it is flattened into it."""
    page = document[index]
    if pdfium.FPDFPage_Flatten(page, pdfium.FLAT_NORMALDISPLAY) != pdfium.FLATTEN_SUCCESS:
        return page
    page.close()
    return document[index]


def _is_scan(page: pypdfium2.PdfPage, text: str) -> bool:
    """Also true of text that was turned into outlines, or whose font does not say what its characters are."""
    if not text:
        return pdfium.FPDFPage_CountObjects(page) > 0
    if sum(unicodedata.category(character) in ("Cc", "Co") for character in text) > _GARBLED_SHARE * len(text):
        return True
    if len(text) > _STAMP_CHARACTERS:
        return False
    pictures = (picture.get_bounds() for picture in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in pictures)
    return covered > _SCAN_SHARE * math.prod(page.get_size())


def _characters(text_page: pypdfium2.PdfTextPage) -> Iterator[Run]:
    """Each as a run of its own, which begins with a blank if it follows one."""
    box, matrix, blank = pdfium.FS_RECTF(), pdfium.FS_MATRIX(), ""
    handle = text_page.raw
    for index in range(text_page.count_chars()):
        code = pdfium.FPDFText_GetUnicode(handle, index)
        is_hyphen = code == _HYPHEN_AT_LINE_END and pdfium.FPDFText_IsHyphen(handle, index)
        character = "-" if is_hyphen else chr(min(code, sys.maxunicode))
        if character.isspace():
            blank = " "
            continue
        pdfium.FPDFText_GetLooseCharBox(handle, index, ctypes.byref(box))
        pdfium.FPDFText_GetMatrix(handle, index, ctypes.byref(matrix))
        degrees = round(math.degrees(math.atan2(matrix.b, matrix.a)) / _DIRECTION_DEGREES) * _DIRECTION_DEGREES
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        x, y = (box.left + box.right) / 2, (box.bottom + box.top) / 2
        wide, high = abs(box.right - box.left), abs(box.top - box.bottom)
        along, across = x * cos + y * sin, y * cos - x * sin
        width, height = wide * abs(cos) + high * abs(sin), high * abs(cos) + wide * abs(sin)
        yield Run(blank + character, degrees % 360, along - width / 2, along + width / 2, across, max(height, 1.0))
        blank = ""


def _runs(text_page: pypdfium2.PdfTextPage) -> Iterator[Run]:
    """Within a run PDFium's order is kept, which is the order of reading also in Arabic and Hebrew."""
    run = None
    for character in _characters(text_page):
        if run is None or not _continues(run, character):
            if run is not None:
                yield run
            run = character
        else:
            run.text += character.text
            run.left, run.right = min(run.left, character.left), max(run.right, character.right)
    if run is not None:
        yield run


def _continues(run: Run, character: Run) -> bool:
    if run.direction != character.direction or not run.is_level_with(character):
        return False
    return run.gap_to(character) < _CELL_GAP


def _lines(runs: list[Run]) -> list[Line]:
    """From top to bottom, with an empty line for a wide space. Text in a margin's or a stamp's direction comes last."""
    by_direction = defaultdict(list)
    for run in runs:
        by_direction[run.direction].append(run)
    lines: list[Line] = []
    for parallel in sorted(by_direction.values(), key=lambda runs: -sum(len(run.text) for run in runs)):
        above = None
        for level in _levels(parallel):
            first = level[0]
            if lines and (above is None or above.middle - first.middle > (1 + _PARAGRAPH_GAP) * first.height):
                lines.append([])
            lines.append(_cells(level))
            above = first
    return lines


def _levels(runs: list[Run]) -> list[list[Run]]:
    """A run that lies over one of the line's is on the next line, however large a title beside them is."""
    levels: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: -run.middle):
        if levels and all(run.is_level_with(other) for other in levels[-1]):
            levels[-1].append(run)
        else:
            levels.append([run])
    return levels


def _cells(level: list[Run]) -> Line:
    cells: Line = []
    before = None
    for run in sorted(level, key=lambda run: run.left):
        if before is None or before.gap_to(run) >= _CELL_GAP:
            cells.append("")
        elif before.gap_to(run) >= _WORD_GAP:
            cells[-1] += " "
        cells[-1] += _cleaned(run.text)
        before = run
    return cells


def _cleaned(text: str) -> str:
    """PDFium gives a character outside the basic plane as its two UTF-16 halves."""
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return "".join(character for character in whole.translate(_LIGATURES) if character >= " ").strip()


def main(most_pages: int, most_characters: int, memory_bytes: int) -> None:
    with suppress(ImportError, ValueError, OSError):  # not every system has such a limit
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
    answer: object
    try:
        answer = read_pages(sys.stdin.buffer.read(), most_pages, most_characters)
    except Refusal as refusal:
        answer = str(refusal)
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)
        answer = "it is locked; save a copy without the password" if is_locked else "it is damaged, or is no PDF"
    except MemoryError:
        sys.exit(2)
    json.dump(answer, sys.stdout)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
