"""The text that a browser would show of a page. Nothing that the page refers to is fetched."""

import re
from collections.abc import Mapping

from fstag.io import streams
from fstag.io.documents.flow import Flow

_UNSHOWN = {"title", "script", "style", "template", "datalist", "svg", "xml"}
_PARAGRAPHS = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "ul", "ol", "dl", "hr"}
_LINES = {
    "address", "article", "aside", "caption", "center", "dd", "details", "div", "dt", "fieldset", "figcaption",
    "figure", "footer", "form", "header", "legend", "li", "main", "nav", "option", "section", "summary", "table",
    "textarea",
}  # fmt: skip
_CELLS = {"td", "th"}
_INPUTS_WITHOUT_TEXT = {"hidden", "password", "checkbox", "radio", "submit", "reset", "button", "image"}
_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)


def read(raw: bytes, encoding: str | None, name: str) -> str:
    from bs4.dammit import EncodingDetector  # slow to import

    declared = EncodingDetector.find_declared_encoding(raw, is_html=True)
    return to_text(streams.decode(raw, encoding or streams.known_encoding(declared), name))


def to_text(markup: str) -> str:
    from lxml import etree

    parser = etree.HTMLParser(target=_Page(), huge_tree=True, encoding="utf-8")
    parser.feed(markup.encode("utf-8", "replace") or b" ")
    return str(parser.close())


class _Page:
    """A target for lxml's parser, which gives an end for every start. No tree is built, so no nesting is too deep."""

    def __init__(self) -> None:
        self._flow = Flow()
        self._unshown_depth = 0
        self._open_pres = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        is_hidden = "hidden" in attributes or _HIDING_STYLE.search(attributes.get("style", ""))
        if self._unshown_depth or tag in _UNSHOWN or is_hidden:
            self._unshown_depth += 1
        elif tag == "br":
            self._flow.end_line(keep_empty=True)
        elif tag == "tr":
            self._flow.start_row()
        elif tag == "input" and attributes.get("type", "").lower() not in _INPUTS_WITHOUT_TEXT:
            self._flow.add(f" {attributes.get('value', '')} ")
        elif tag in _PARAGRAPHS or tag in _LINES:
            self._flow.end_line()
            self._open_pres += tag == "pre"

    def end(self, tag: str) -> None:
        if self._unshown_depth:
            self._unshown_depth -= 1
        elif tag == "tr":
            self._flow.end_row()
        elif tag in _CELLS:
            self._flow.end_cell()
        elif tag in _PARAGRAPHS:
            self._flow.end_paragraph()
            self._open_pres -= tag == "pre"
        elif tag in _LINES:
            self._flow.end_line()

    def data(self, text: str) -> None:
        if self._unshown_depth:
            return
        *ended, rest = text.split("\n") if self._open_pres else [text]
        for line in ended:
            self._flow.add(line)
            self._flow.end_line(keep_empty=True)
        self._flow.add(rest)

    def close(self) -> str:
        return self._flow.text()
