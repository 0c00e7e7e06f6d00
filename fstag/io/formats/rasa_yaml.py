"""Rasa's YAML training data."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from fstag.core.errors import InputError, excerpt, expect
from fstag.core.examples import Example
from fstag.io.formats import rasa
from fstag.io.formats.contents import Contents
from fstag.io.formats.fields import field, has
from fstag.io.formats.source import NoExamples, Source
from fstag.io.parsing import Json, Scalar


def recognises(source: Source) -> bool:
    return source.suffix in (".yml", ".yaml") or re.search(r"^nlu[ \t]*:", source.text, re.MULTILINE) is not None


def read(source: Source) -> Contents:
    # In endpoints.yml, `nlu` is the address of a server.
    sections = [document["nlu"] for document in source.yaml_documents if has(document, "nlu")]
    sections = [section for section in sections if section and not has(section, "url")]
    if not sections:
        raise NoExamples("neither Rasa's `nlu:` nor Snips' `type: intent` is in this YAML file")
    contents = Contents()
    for item in (item for section in sections for item in expect(section, list, "a list under 'nlu'")):
        kind = next((kind for kind in rasa.RULE_KINDS if has(item, kind)), "intent")
        name = str(field(item, kind, str))
        if "examples" not in item and (unknown := item.keys() - {kind, "metadata"}):
            raise InputError(f"the {kind} {excerpt(name)} has {excerpt(min(unknown))} in place of 'examples'")
        lines = list(_lines(item.get("examples", [])))
        if kind == "intent":
            contents.intents.update(filter(None, [name]))
            for number, line in lines:
                rasa.add_example(contents, line, name, f"line {number}", source.options.keep_longest)
        else:
            rasa.add_rules(contents, kind, name, [line for _, line in lines])
    rasa.check_stray_blanks(contents, source.path)
    return contents


def write(examples: Sequence[Example]) -> str:
    if not all(example.intent for example in examples):
        raise InputError("in Rasa's YAML every example has an intent; write .jsonl, which holds any example")
    lines = ['version: "3.1"', "nlu:"]
    for intent, members in groupby(examples, key=lambda example: example.intent):
        lines += [f"- intent: {json.dumps(intent, ensure_ascii=False)}", "  examples: |"]
        lines += [f"    - {rasa.to_line(example)}" for example in members]
    return "\n".join(lines) + "\n"


def _lines(examples: Json) -> Iterator[tuple[int, str]]:
    if not isinstance(examples, Scalar):
        for item in expect(examples, list, "a block of '- ' lines or a list under 'examples'"):
            text = item if isinstance(item, Scalar) else field(item, "text", str)
            yield text.line, text.strip()
    elif not examples.is_null:
        for number, line in enumerate(map(str.strip, examples.split("\n")), examples.line):
            if line and not line.startswith(("-", "#")):
                raise InputError(f"line {number}: an example must begin with '- ', got {excerpt(line)}")
            if line.startswith("-") and line[1:]:
                yield number, line[1:].strip()
