"""The program that pdf.py starts: a PDF on stdin, and as JSON on stdout its pages, or else why it cannot be read.

PDFium gives characters with their places, in the order in which they were drawn. Here they are joined into runs.
"""

import ctypes
import json
import math
import re
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import pypdfium2
import pypdfium2.raw as pdfium

from fstag.io.documents.pdf_lines import CELL_GAP, WORD_GAP, Line, Run, to_lines

_DIRECTION_DEGREES = 15  # text whose directions round to the same multiple of this is read together
# A scan is a page that is mostly a picture, with no more text than a scanner's stamp.
_SCAN_SHARE, _STAMP_CHARACTERS = 0.5, 60
_GARBLED_SHARE = 0.3
_HYPHEN_AT_LINE_END = 2  # PDFium's code for it
_SPACED_OUT = re.compile(r"(?: ?\b[^\W\d]\b){5}(?: \S)*")  # a heading with room between its letters
_CONTROL_CODE = re.compile(r"[\x00-\x1f]")  # in place of a character that the font does not name
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}


class Refusal(Exception):
    """Why the file cannot be read."""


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
        runs = _runs(text_page)
        pages.append(None if _is_scan(page, "".join(run.text for run in runs)) else to_lines(_cleaned(runs)))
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


def _runs(text_page: pypdfium2.PdfTextPage) -> list[Run]:
    groups: list[list[Run]] = []
    extent = None
    for character in _characters(text_page):
        if extent is None or not _continues(extent, character):
            groups.append([])
            extent = replace(character)
        groups[-1].append(character)
        extent.left, extent.right = min(extent.left, character.left), max(extent.right, character.right)
    return list(map(_joined, groups))


def _joined(characters: list[Run]) -> Run:
    text = "".join(character.text for character in characters)
    if _SPACED_OUT.fullmatch(text):  # PDFium has put a blank in every gap, but only the wider ones part words
        gaps = [before.gap_to(after) for before, after in pairwise(characters)]
        widest_in_word = min(gaps) + WORD_GAP
        blanks = ["", *(" " if gap > widest_in_word else "" for gap in gaps)]
        text = "".join(blank + character.text.strip() for blank, character in zip(blanks, characters, strict=True))
    left, right = min(one.left for one in characters), max(one.right for one in characters)
    return replace(characters[0], text=text, left=left, right=right)


def _continues(run: Run, character: Run) -> bool:
    if run.direction != character.direction or not run.is_level_with(character):
        return False
    return run.gap_to(character) < CELL_GAP


def _cleaned(runs: list[Run]) -> list[Run]:
    for run in runs:
        # PDFium gives a character outside the basic plane as its two UTF-16 halves.
        text = run.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_LIGATURES)
        run.text = _CONTROL_CODE.sub("\ufffd", text).strip()
    return runs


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
