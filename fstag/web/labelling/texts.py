"""The texts to label."""

import re
from collections.abc import Iterable
from datetime import datetime

from fstag.core.errors import InputError
from fstag.core.limits import check_limit
from fstag.core.words import has_word
from fstag.io.texts import Row, Texts
from fstag.web.labelling.work import text_key

# Nobody checks a longer text as one example, and ten of them would come near the limit on a support.
PAGE_CHARACTERS = 20_000
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


class Input:
    """Read once, so the file may change or be a pipe.

    Attributes:
        rows: All of them, for the tagged table.
        by_text: The first row of each text that can be an example.
        offered: One of each set of copies among those texts.
    """

    def __init__(self, name: str, table: Texts) -> None:
        self.name, self.table, self.rows = name, table, list(table)
        self.by_text: dict[str, Row] = {}
        self.offered: list[str] = []
        self.too_long = 0
        self._places: dict[str, int] = {}
        for row in self.rows:
            if len(row.text) > PAGE_CHARACTERS:
                self.too_long += 1
            elif _can_be_saved(row.text):
                self.by_text.setdefault(row.text, row)
        for text in self.by_text:
            if (key := text_key(text)) not in self._places:
                self._places[key] = len(self.offered)
                self.offered.append(text)
        if not self.offered and self.too_long:
            raise InputError(f"every text is past the page's limit of {PAGE_CHARACTERS:,} characters; split them")
        if not self.offered:
            raise InputError("there is no text to label")
        self.has_documents = table.kind in ("folder", "document") or any(row.is_converted for row in self.rows)

    def now_of(self, text: str) -> datetime | None:
        return self.by_text[text].now if text in self.by_text else None

    def place_of(self, text: str) -> str | None:
        """A document's name, or a row's number."""
        return self.by_text[text].place if text in self.by_text else None

    def places_of(self, keys: Iterable[str]) -> set[int]:
        return {self._places[key] for key in keys if key in self._places}


def check_page_text(text: str) -> None:
    check_limit(len(text), PAGE_CHARACTERS, "characters in a text to label")
    if not _can_be_saved(text):
        raise InputError("the text is empty, or holds half of a UTF-16 character")


def _can_be_saved(text: str) -> bool:
    return has_word(text, 0, len(text)) and not _HALF_CHARACTER.search(text)
