"""One small module per file format, and the choice among them, which is made once for a whole file.

A file format has `recognises(source)` and `read(source)`. A JSON format has `matches(record)` and
`read(records, options)`, and serves a Dataset's rows too. Both tables are tried in order.
"""

from pathlib import Path
from types import ModuleType

from fstag.core.errors import InputError
from fstag.core.markup import seems_marked
from fstag.io.formats import (
    brat,
    conll,
    dialogflow,
    doccano,
    episode_file,
    foreign,
    gliner,
    json_rows,
    label_studio,
    massive,
    parallel,
    plain,
    prodigy,
    rasa_json,
    rasa_markdown,
    rasa_yaml,
    rivals,
    snips_json,
    snips_yaml,
    spacy,
    spacy_binary,
    table,
    tagged,
    value_table,
)
from fstag.io.formats.contents import Contents
from fstag.io.formats.fields import has
from fstag.io.formats.source import NoExamples, ReadOptions, Source
from fstag.io.parsing import Records

# These are known by a file's name, before it is taken for JSON or text.
_NAMED_FORMATS: dict[str, ModuleType] = {"spacy-binary": spacy_binary, "seq": parallel, "brat": brat}
_TABLE_FORMATS: dict[str, ModuleType] = {"conll": conll, "csv": table, "values": value_table}
_TEXT_FORMATS: dict[str, ModuleType] = {
    "snips-yaml": snips_yaml,
    "rasa-markdown": rasa_markdown,
    "rasa-yaml": rasa_yaml,
    **_TABLE_FORMATS,
    "markup": plain,
}
FILE_FORMATS = {**_NAMED_FORMATS, **_TEXT_FORMATS, "dialogflow": dialogflow}
JSON_FORMATS: dict[str, ModuleType] = {
    "tagged": tagged,
    "rasa-json": rasa_json,
    "episodes": episode_file,
    "label-studio": label_studio,
    "massive": massive,
    "gliner": gliner,
    "prodigy": prodigy,
    "spacy": spacy,
    "doccano": doccano,
    "rows": json_rows,
    "snips-json": snips_json,
}
FORMATS = (*FILE_FORMATS, *JSON_FORMATS)


def read_source(source: Source) -> Contents:
    format = source.options.format or _file_format(source)
    if format == "label-studio" and not source.is_json:
        return table.read(source)
    if format in FILE_FORMATS:
        contents: Contents = FILE_FORMATS[format].read(source)
        return contents
    return read_records(source.records, source.options, source.path.parent)


def read_records(records: Records, options: ReadOptions, folder: Path | None = None) -> Contents:
    records = rivals.without_rivals(records, options.label_columns)
    format = options.format or _record_format(records)
    if format == "rasa-json":
        return rasa_json.read(records, options, folder)
    contents: Contents = JSON_FORMATS[format].read(records, options)
    return contents


def can_be_cut(source: Source) -> bool:
    """Whether the file's beginning can be read by itself, as that of a text file can."""
    return not (source.is_workbook or _first_to_recognise(_NAMED_FORMATS, source))


def is_companion(path: Path) -> bool:
    """Whether the file is read as a part of another."""
    return parallel.is_companion(path) or brat.is_companion(path)


def _file_format(source: Source) -> str | None:
    """None for JSON, whose format its records show."""
    if format := _first_to_recognise(_NAMED_FORMATS, source):
        return format
    if source.is_workbook:
        return _first_to_recognise(_TABLE_FORMATS, source)
    foreign.refuse(source)
    if source.is_json:
        return "dialogflow" if dialogflow.recognises(source) else None
    if not source.text.strip():
        raise NoExamples("it holds no examples")
    if format := _first_to_recognise(_TEXT_FORMATS, source):
        return format
    raise NoExamples(
        "it has no span and no intent: no line marks one as [value](label), and the lines are not words with tags, "
        'a table, YAML or JSON. To take them as texts with nothing to mark, use format="markup" '
        "(--support-format markup)"
    )


def _first_to_recognise(formats: dict[str, ModuleType], source: Source) -> str | None:
    return next((name for name, module in formats.items() if module.recognises(source)), None)


def _record_format(records: Records) -> str:
    """The first format that any record shows. A record that it cannot read is then an error, not another format."""
    name = next((name for name, module in JSON_FORMATS.items() if any(module.matches(r) for _, r in records)), None)
    if name == "prodigy":  # its reader would take another tool's record for a text without spans
        for place, record in records:
            if doccano.matches(record) and not prodigy.matches(record):
                raise InputError(f"{place}: this is not a Prodigy task, as the others are; give it a file of its own")
    if name is not None or not records:
        return name or "rows"
    texts = [record for _, record in records if has(record, "text")]
    if not texts:
        raise NoExamples(f"{records[0][0]}: its keys fit none of the known formats ({', '.join(JSON_FORMATS)})")
    if not any(seems_marked(str(record["text"])) or record.get("intent") for record in texts):
        json_rows.read(records, ReadOptions())  # a key that may hold annotations is the better thing to report
        raise NoExamples('it has no span and no intent: no text marks one as [value](label), and there are no "spans"')
    return "rows"
