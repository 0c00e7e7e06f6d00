"""Rasa's Markdown training data: lists under `## intent:`, `## synonym:`, `## regex:` and `## lookup:`."""

import re

from fstag.core.errors import InputError, excerpt
from fstag.io.formats import rasa
from fstag.io.formats.contents import Contents
from fstag.io.formats.source import Source

_SECTION = re.compile(r"^[ \t]*##[ \t]*(?P<kind>intent|synonym|regex|lookup)[ \t]*:(?P<name>.*)", re.MULTILINE)
_COMMENT = re.compile(r"<!--.*?(-->|\Z)", re.DOTALL)
_BULLETS = ("-", "*", "+")


def recognises(source: Source) -> bool:
    return source.suffix not in (".yml", ".yaml") and _SECTION.search(source.text) is not None


def read(source: Source) -> Contents:
    contents, options = Contents(), source.options
    kind = name = ""
    for number, line in enumerate(map(str.strip, _without_comments(source.text).split("\n")), 1):
        if section := _SECTION.match(line):
            kind, name = section["kind"], section["name"].strip()
            if kind == "intent" and name:
                contents.intents.add(name)
        elif line.startswith("##") and kind:
            raise InputError(f"line {number}: {excerpt(line)} is no intent, synonym, regex or lookup")
        elif not line or line in _BULLETS or line.startswith("#") or not (kind or "](" in line):
            continue  # a title, or an introduction
        elif kind == "lookup" and not line.startswith(_BULLETS):
            rasa.add_lookup_file(contents, name, line, source.path.parent, options.encoding)
        elif not (kind and line.startswith(_BULLETS)):
            raise InputError(f"line {number}: expected '- ' and an item under a '## ' heading, got {excerpt(line)}")
        elif kind == "intent":
            rasa.add_example(contents, line[1:].strip(), name, f"line {number}", options.keep_longest)
        else:
            rasa.add_rules(contents, kind, name, [line[1:].strip()])
    rasa.check_stray_blanks(contents, source.path)
    return contents


def _without_comments(text: str) -> str:
    def line_breaks(comment: re.Match[str]) -> str:
        if not comment[1]:
            raise InputError(f"line {text.count(chr(10), 0, comment.start()) + 1}: this comment is never closed")
        return "\n" * comment[0].count("\n")

    return _COMMENT.sub(line_breaks, text)
