"""JSON and YAML as plain values, with line numbers for messages. Neither can build an object or exhaust memory."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import yaml

from fstag.core import limits
from fstag.core.errors import InputError, excerpt, located

Json = Any
Records = list[tuple[str, Json]]  # each value with its place

_TOO_DEEP = f"nested past the limit of {limits.FILE_NESTING} levels"
_ALIAS_GROWTH = 20
_YAML_LOADER = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader
_YAML_TAGS = "tag:yaml.org,2002:"


class Scalar(str):
    """A YAML value, always as text (`no` and `007` stay as written), that knows the line it begins on."""

    line: int
    is_null: bool


class WrittenNumber(float):
    """A JSON number that prints as it was written. A float alone would change `1.10`, `1e400` and a long fraction."""

    def __init__(self, written: str) -> None:
        self._written = written

    def __repr__(self) -> str:
        return self._written


def json_records(text: str) -> Records:
    """Each item of a JSON list, or each value of a text that has one or more."""
    values = list(_json_values(text))
    match values:
        case [(_, [str(), {"entities": _}])]:  # one spaCy pair, not a list of two examples
            pass
        case [(_, list())]:
            values = list(_json_values(text, text.index("[") + 1))
    if len(values) > 1 and values[0][0] == values[-1][0]:
        return [(f"line {line}, item {number}", value) for number, (line, value) in enumerate(values, 1)]
    return [(f"line {line}", value) for line, value in values]


def first_json_records(text: str) -> Records:
    """The whole items or values at the start of a text that was cut off."""
    list_start = text.index("[") + 1 if text.lstrip().startswith("[") else 0
    readings: list[Records] = []
    for start in {0, list_start}:  # each line may be a list of its own
        readings.append([])
        with suppress(InputError):
            for line, value in _json_values(text, start):
                readings[-1].append((f"line {line}", value))
    return max(readings, key=len)


def json_value(text: str, numbers_as_text: bool = False) -> Json:
    number = str if numbers_as_text else None
    try:
        value = json.loads(text, object_pairs_hook=_unique, parse_int=number, parse_float=number or WrittenNumber)
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    except InputError:
        raise
    except ValueError as error:
        is_one_line = "\n" not in text.strip()  # then its place is the caller's to name
        raise InputError(f"broken JSON: {getattr(error, 'msg', error) if is_one_line else error}") from None
    _check_nesting(value)
    return value


def yaml_documents(text: str) -> list[Json]:
    """Built from the node tree, so that no tag can construct an object."""
    budget = _ALIAS_GROWTH * len(text)

    def plain(node: yaml.Node, depth: int) -> Json:
        nonlocal budget
        budget -= 1 + len(node.value)
        line = node.start_mark.line + 1
        if budget < 0:
            raise InputError(f"line {line}: aliases make the file {_ALIAS_GROWTH} times larger")
        if depth > limits.FILE_NESTING:
            raise InputError(f"line {line}: {_TOO_DEEP}")
        if not (node.tag.startswith(_YAML_TAGS) and node.tag.removeprefix(_YAML_TAGS).isalpha()):
            raise InputError(f"line {line}: the YAML tag {excerpt(node.tag)} is not allowed")
        if isinstance(node, yaml.SequenceNode):
            return [plain(item, depth + 1) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            pairs = [(str(plain(key, depth + 1)), plain(value, depth + 1)) for key, value in node.value]
            with located(f"line {line}"):
                return _unique(pairs)
        scalar = Scalar(node.value)
        scalar.line = line + (getattr(node, "style", None) in ("|", ">"))
        scalar.is_null = node.tag == _YAML_TAGS + "null"
        return scalar

    try:
        _check_yaml_nesting(text)
        return [plain(node, 0) for node in yaml.compose_all(text, _YAML_LOADER)]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        # libyaml looks ahead, and may meet a limit of its own before ours is met.
        cause = _TOO_DEEP if "nesting" in str(error.problem) else f"broken YAML: {error.problem}"
        raise InputError(f"line {line}: {cause}") from None
    except (yaml.YAMLError, UnicodeError) as error:
        raise InputError(f"broken YAML: {' '.join(str(error).split())}") from None


def _check_yaml_nesting(text: str) -> None:
    """Before the tree is built, which libyaml does by a recursion that nothing limits."""
    depth = 0
    for event in yaml.parse(text, _YAML_LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > limits.FILE_NESTING:
            raise InputError(_TOO_DEEP)


def _json_values(text: str, list_start: int = 0) -> Iterator[tuple[int, Json]]:
    decoder = json.JSONDecoder(object_pairs_hook=_unique, parse_float=WrittenNumber)
    next_value = re.compile(r"[^\s,]" if list_start else r"\S")
    counted, position, line = 0, list_start, 1
    while (start := next_value.search(text, position)) and not (list_start and start[0] == "]"):
        line += text.count("\n", counted, start.start())
        counted = start.start()
        try:
            value, position = decoder.raw_decode(text, start.start())
            _check_nesting(value)
        except json.JSONDecodeError as error:
            raise InputError(f"line {error.lineno}: broken JSON: {error.msg}") from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"line {line}: {error if isinstance(error, ValueError) else _TOO_DEEP}") from None
        yield line, value


def _unique(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    """Parsers keep the last of two equal keys, which would drop the first one's examples."""
    mapping: dict[str, Json] = {}
    for key, value in pairs:
        if key in mapping:
            raise InputError(f"the key {excerpt(key)} appears twice")
        mapping[key] = value
    return mapping


def _check_nesting(value: Json) -> None:
    level = [value]
    for _ in range(limits.FILE_NESTING + 1):
        parents = [item for item in level if isinstance(item, list | dict)]
        if not parents:
            return
        level = [child for item in parents for child in (item.values() if isinstance(item, dict) else item)]
    raise InputError(_TOO_DEEP)
