"""What Rasa's YAML, Markdown and JSON share: its markup, and what its entities, regexes and lookups mean."""

import json
import re
import warnings
from collections.abc import Iterable
from pathlib import Path

from fstag.core.errors import InputError, excerpt, located
from fstag.core.examples import Example, Span, make_example
from fstag.core.labels import ROLE_MARK
from fstag.core.markup import chunks_of
from fstag.core.rows import with_intent
from fstag.io.formats.contents import Contents
from fstag.io.formats.fields import field
from fstag.io.formats.offsets import entity_label
from fstag.io.parsing import Json
from fstag.io.streams import read_text

RULE_KINDS = ("synonym", "regex", "lookup")

_ANNOTATED = re.compile(r"\[(?P<text>[^\[\]]++)\](?=[({]|\[\s*\{)")
_SHORT_FORM = re.compile(r"\((?P<entity>[^():]+)(?::(?P<value>[^)]*))?\)")
_BROKEN = re.compile(r"\][({]")
_STRAY_BLANK = re.compile(r"""\[(?P<text>[^\[\]]++)\]\s++(?:\((?P<entity>[\w.-]++)[:)]|\{\s*+["'])""")
_LETTER = re.compile(r"(?<!\\)[^\W\d_]")


def add_example(contents: Contents, line: str, intent: str, place: str, keep_longest: bool) -> None:
    """One line of markup: `[NYC](city)`, `[NYC](city:New York)` or `[NYC]{"entity": "city", "role": "to"}`."""
    parts, spans, position, length = [], [], 0, 0
    with located(place):
        while found := _ANNOTATED.search(line, position):
            before, value = _plain(line[position : found.start()]), found["text"]
            entities, position = _annotation(line, found)
            start, length = length + len(before), length + len(before) + len(value)
            spans += [Span(start, length, note_entity(contents, entity, value)) for entity in entities]
            parts += [before, value]
        example = make_example("".join(parts) + _plain(line[position:]), spans, keep_longest=keep_longest)
    contents.add(with_intent(example, intent), place)


def check_stray_blanks(contents: Contents, file: Path) -> None:
    """To Rasa `[Oslo] (city)` is text, as `see [1] (above)` is. The entities of the whole file tell which is a slip."""
    marked = {name for name, entity in contents.entities.by_name.items() if entity.labels}
    for example, place, _ in contents.entries:
        for found in _STRAY_BLANK.finditer(example.text):
            has_letters = _LETTER.search(found["text"])
            if found["entity"] in (None, *marked) or (has_letters and not marked):
                raise InputError(
                    f"{place}: a blank parts a value from its entity in {excerpt(example.text)}; write [value](entity)"
                )
            if has_letters:
                warnings.warn(
                    f"{file}: {place}: {excerpt(found[0])} is read as text; to mark a span, remove the blank",
                    stacklevel=2,
                )


def note_entity(contents: Contents, annotation: Json, text: str) -> str:
    """Record what one annotation says about its entity, and return the span's label."""
    name, shown = field(annotation, "entity", str).strip(), text.strip()
    entity = contents.entities[name]
    entity.labels.add(name)  # the rules of `city` serve `city.to` too
    entity.shown.add(shown.casefold())
    canonical = annotation.get("value")
    if isinstance(canonical, str | int | float) and str(canonical).strip() != shown:
        entity.spellings.append((shown, str(canonical).strip()))
    return entity_label(annotation)


def add_rules(contents: Contents, kind: str, name: str, items: Iterable[str]) -> None:
    if kind == "synonym":
        contents.entities.synonyms[str(name)] += items
    elif kind == "lookup":
        contents.entities[name].values += items
    else:  # Rasa's extractor ignores letter case
        contents.entities[name].patterns += [f"(?i){item}" if _LETTER.search(item) else item for item in items]


def add_lookup_file(contents: Contents, name: str, written: str, folder: Path | None, encoding: str | None) -> None:
    """Rasa takes the path from the project's root. Only a file in or below `folder` is opened, whatever it says."""
    if folder is not None and "\0" not in written:
        inside = folder.resolve()
        for root in (inside, *inside.parents):
            path = (root / written).resolve()
            if path.is_relative_to(inside) and path.is_file():
                with located(written):
                    add_rules(contents, "lookup", name, map(str.strip, read_text(path, encoding).splitlines()))
                return
    contents.entities[name].unread.append(written)


def to_line(example: Example) -> str:
    parts = []
    for value, label in chunks_of(example):
        entity, _, role = (label or "").partition(ROLE_MARK)
        if label is None:
            parts.append(value)
        elif not role and not re.search(r"[():]", label):
            parts.append(f"[{value}]({label})")
        else:
            annotation = {"entity": entity, "role": role} if role else {"entity": label}
            parts.append(f"[{value}]{json.dumps(annotation, ensure_ascii=False)}")
    return "".join(parts)


def _annotation(line: str, found: re.Match[str]) -> tuple[list[Json], int]:
    """The entities that follow a bracketed value, and where they end."""
    if short := _SHORT_FORM.match(line, found.end()):
        return [short.groupdict()], short.end()
    if line[found.end()] == "(":
        raise InputError(f"broken annotation in {excerpt(line[found.start() :])}")
    try:
        entities, end = json.JSONDecoder().raw_decode(line, found.end())
    except (ValueError, RecursionError):
        raise InputError(f"broken JSON in the annotation of {excerpt(found['text'])}") from None
    return entities if isinstance(entities, list) else [entities], end


def _plain(text: str) -> str:
    if _BROKEN.search(text):
        raise InputError(f"broken annotation in {excerpt(text)}")
    return text
