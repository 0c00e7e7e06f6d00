"""The record of a redaction, as a page to read or as JSON Lines. It holds the original values."""

import html
import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from fstag.core.errors import InputError
from fstag.core.safe import one_line, visible
from fstag.jobs.redaction.hits import Part
from fstag.jobs.redaction.results import Redaction
from fstag.jobs.redaction.vault import private_file

Entry = Mapping[str, Any]

_PAGE_SUFFIXES, _LINES_SUFFIXES = (".html", ".htm"), (".jsonl", ".ndjson")
_CONTEXT = 50  # characters on either side
_LONGEST_SHOWN = 300  # characters of an original, on the page
_SCORE_DIGITS = 4

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Audit of a redaction</title>
<style>
:root {{ color-scheme: light dark; }}
body {{ font: 15px system-ui, sans-serif; max-width: 80em; margin: 0 auto; padding: 0 1em 2em; }}
table {{ border-collapse: collapse; width: 100%; }}
th, td {{ padding: .35em .8em .35em 0; border-bottom: 1px solid #8883; text-align: left; vertical-align: top; }}
td {{ overflow-wrap: break-word; }}
td.text {{ overflow-wrap: anywhere; width: 45%; }}
mark {{ background: #ffd98a; color: #000; border-radius: .2em; padding: 0 .15em; }}
.notice {{ border-left: .3em solid #c33; padding: .5em 1em; background: #c332; }}
</style>
<h1>Audit of a redaction</h1>
<p class="notice"><b>This page holds the original values.</b> Keep it as safe as the input.</p>
<p>{summary}</p>
<h2>Left, though it came close ({left})</h2>
<p>The likeliest come first. Sensitive text that the model did not notice at all is not listed.</p>
{near_misses}
<h2>Replaced ({replaced})</h2>
{replacements}
</html>
"""


def check_audit_name(path: Path) -> None:
    if path.suffix.lower() not in (*_PAGE_SUFFIXES, *_LINES_SUFFIXES):
        raise InputError(f"{path}: an audit is a page or JSON Lines; end its name in .html or .jsonl")


@contextmanager
def audit(path: Path) -> Iterator[Callable[[str, Part, Redaction], None]]:
    """Yields the function to tell of each part. The file appears when the block ends well."""
    is_page = path.suffix.lower() in _PAGE_SUFFIXES
    kept: list[Entry] = []
    with private_file(path) as stream:

        def record(file: str, part: Part, redaction: Redaction) -> None:
            for entry in _entries(file, part, redaction):
                if is_page:
                    kept.append(entry)
                else:
                    stream.write(visible(json.dumps(entry, ensure_ascii=False)) + "\n")

        yield record
        if is_page:
            _write_page(kept, stream)


def _entries(file: str, part: Part, redaction: Redaction) -> Iterator[Entry]:
    text, line, counted = part.text, 1, 0
    has_lines = "\n" in text.rstrip("\n")
    items: list[Entry] = [*redaction["replacements"], *redaction["near_misses"]]
    for item in sorted(items, key=lambda item: item["start"]):
        start, end = item["start"], item["end"]
        line, counted = line + text.count("\n", counted, start), start
        yield {
            "file": file,
            "place": ", ".join(filter(None, [part.place, f"line {line}" if has_lines else ""])),
            "replaced": "replacement" in item,
            **item,
            "score": round(item["score"], _SCORE_DIGITS),
            "original": text[start:end],
            "before": text[max(start - _CONTEXT, 0) : start],
            "after": text[end : end + _CONTEXT],
        }


def _write_page(entries: list[Entry], stream: TextIO) -> None:
    replaced = [entry for entry in entries if entry["replaced"]]
    left = sorted((entry for entry in entries if not entry["replaced"]), key=lambda entry: -entry["score"])
    counts = Counter(entry["label"] for entry in replaced).most_common()
    page = _PAGE.format(
        summary=" · ".join(f"{_escaped(label)}: <b>{count:,}</b>" for label, count in counts),
        left=len(left),
        near_misses=_table(left, {"reason": "Why it was left"}),
        replaced=len(replaced),
        replacements=_table(replaced, {"cause": "Cause", "replacement": "Replacement"}),
    )
    stream.write(page)


def _table(entries: list[Entry], own_columns: Mapping[str, str]) -> str:
    def row(entry: Entry) -> str:
        original = entry["original"][:_LONGEST_SHOWN] + "…" * (len(entry["original"]) > _LONGEST_SHOWN)
        text = f"{_escaped(entry['before'])}<mark>{_escaped(original)}</mark>{_escaped(entry['after'])}"
        place = ", ".join(filter(None, [entry["file"], entry["place"]]))
        rest = [entry["label"], f"{entry['score']:.2f}", *(entry[key] for key in own_columns)]
        cells = "".join(f"<td>{_escaped(cell)}</td>" for cell in rest)
        return f'<tr><td>{_escaped(place)}</td><td class="text" dir="auto">{text}</td>{cells}</tr>\n'

    header = "".join(f"<th>{name}</th>" for name in ("Place", "Text", "Label", "Score", *own_columns.values()))
    return f"<table>\n<tr>{header}</tr>\n{''.join(map(row, entries))}</table>" if entries else "<p>Nothing.</p>"


def _escaped(text: str) -> str:
    return html.escape(visible(one_line(text)))
