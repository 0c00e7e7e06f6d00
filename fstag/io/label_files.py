"""A YAML or JSON file of what `labels=` takes, or the JSON Schema of an object."""

from pathlib import Path

from fstag.core.errors import InputError, excerpt
from fstag.core.json_schema import is_json_schema, options_by_label
from fstag.core.labels import Label, to_labels
from fstag.io import parsing, streams
from fstag.io.parsing import Json, Scalar

_SWITCHES = ("many", "required")
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def read_labels(path: Path, encoding: str | None = None) -> tuple[Label, ...]:
    """Every name and value is text as written, so `no`, `007` and `1.10` stay. Only a few options are not."""
    text = streams.with_line_feeds(streams.read_text(path, encoding))
    if streams.suffix_of(path) == ".json":
        documents = [parsing.json_value(text, numbers_as_text=True)]
    else:
        documents = [document for document in parsing.yaml_documents(text) if not _is_null(document)]
    labels: list[Label] = []
    for document in documents:
        if not isinstance(document, list | dict):
            raise InputError(f"expected a list of label names, or a mapping by name, got {excerpt(document)}")
        if isinstance(document, dict) and is_json_schema(document):
            document = options_by_label(_plain(document))
        for item in document if isinstance(document, list) else [document]:
            by_name = {name: _options(options) for name, options in item.items()} if isinstance(item, dict) else None
            labels += to_labels([_plain(item)] if by_name is None else by_name)
    if not labels:
        raise InputError("it holds no labels")
    return to_labels(labels)


def _options(given: Json) -> Json:
    options = None if _is_null(given) else _plain(given)
    if not isinstance(options, dict):
        return options
    for switch in _SWITCHES:
        if isinstance(written := options.get(switch), str):
            options[switch] = _TRUTHS.get(written.lower(), written)
    if isinstance(options.get("threshold"), str):
        try:
            options["threshold"] = float(options["threshold"])
        except ValueError:
            raise InputError(f"expected a number for threshold, got {excerpt(options['threshold'])}") from None
    return options


def _plain(value: Json) -> Json:
    """A key with nothing after it has None. In a list, `null` is a value like any other."""
    if isinstance(value, dict):
        return {key: None if _is_null(item) else _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return str(value) if isinstance(value, Scalar) else value


def _is_null(value: Json) -> bool:
    return isinstance(value, Scalar) and value.is_null
