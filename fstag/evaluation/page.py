"""A report as HTML that needs no other file, and runs no script."""

import html
from collections.abc import Sequence

from fstag.core.safe import visible
from fstag.evaluation.mistakes import Mistake, Stretch, explanations, sides
from fstag.evaluation.summary import Summary, Table

# Every rule is under one class, so that in a notebook it touches nothing else.
_STYLE = """
.fstag-report .tables { display: flex; flex-wrap: wrap; gap: 1.5em 3em; align-items: flex-start; margin: 1.5em 0; }
.fstag-report table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
.fstag-report th, .fstag-report td { padding: .25em .7em; text-align: right; border-bottom: 1px solid #8883; }
.fstag-report .name { text-align: left; overflow-wrap: anywhere; }
.fstag-report tfoot { font-weight: 600; }
.fstag-report h3 { margin-bottom: 0; overflow-wrap: anywhere; }
.fstag-report li { padding: .6em 0; border-bottom: 1px solid #8883; }
.fstag-report li::marker { color: #888; font-size: .8em; }
.fstag-report dl { display: grid; grid-template-columns: 5em 1fr; margin: 0; line-height: 1.9; }
.fstag-report dt { color: #888; }
.fstag-report dd { margin: 0; white-space: pre-wrap; overflow-wrap: anywhere; }
.fstag-report .why { font-size: .85em; }
.fstag-report mark, .fstag-report .same { padding: .1em .35em; border-radius: .3em; background: #8882; }
.fstag-report mark { color: #111; font-weight: 600; }
.fstag-report mark.expected { background: #b9e8b0; }
.fstag-report mark.found { background: #f7b9c4; }
.fstag-report small { margin-inline-start: .5em; font-size: .7em; opacity: .8; unicode-bidi: isolate; }
"""

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
:root {{ color-scheme: light dark; }}
body {{ font: 16px system-ui, sans-serif; max-width: 60em; margin: 0 auto; padding: 1em 1em 2em; }}
</style>
<h1>{title}</h1>
{report}
</html>
"""


def page(summary: Summary, title: str) -> str:
    return _PAGE.format(title=_escape(title), report=fragment(summary, summary.wrong_texts))


def fragment(summary: Summary, mistakes: int) -> str:
    parts = [f"<p>{_escape(finding)}</p>" for finding in summary.findings]
    parts += ['<div class="tables">', *map(_table, summary.tables), "</div>"]
    if summary.mistakes and mistakes:
        parts.append(f"<h2>{summary.mistakes_heading(mistakes)}</h2>")
    for heading, shown in summary.first_mistakes(mistakes):
        parts += [f"<h3>{_escape(heading)}</h3>", "<ol>", *map(_mistake, shown), "</ol>"]
    return "\n".join([f'<div class="fstag-report"><style>{_STYLE}</style>', *parts, "</div>"])


def _table(table: Table) -> str:
    def row(cells: Sequence[str], tag: str = "td") -> str:
        kinds = ["name" if column < table.text_columns else "number" for column in range(len(cells))]
        drawn = (f'<{tag} class="{kind}">{_escape(cell)}</{tag}>' for kind, cell in zip(kinds, cells, strict=True))
        return f"<tr>{''.join(drawn)}</tr>\n"

    footer = f"<tfoot>{row(table.footer)}</tfoot>" if table.footer else ""
    body = "".join(map(row, table.rows))
    return f"<table><thead>{row(table.header, 'th')}</thead><tbody>{body}</tbody>{footer}</table>"


def _mistake(mistake: Mistake) -> str:
    expected, predicted = sides(mistake)
    shown = {"text": expected} if expected == predicted else {"expected": expected, "found": predicted}
    lines = [f'<dt>{side}</dt><dd dir="auto">{_marked(stretches, side)}</dd>' for side, stretches in shown.items()]
    reasons = "\n".join(map(_escape, explanations(mistake)))
    return f'<li><dl>{"".join(lines)}<dt>differs</dt><dd class="why">{reasons}</dd></dl></li>'


def _marked(stretches: Sequence[Stretch], side: str) -> str:
    parts = []
    for text, label, differs in stretches:
        if label is None:
            parts.append(_escape(text))
        else:
            span = f"{_escape(text)}<small>{_escape(label)}</small>"
            parts.append(f'<mark class="{side}">{span}</mark>' if differs else f'<span class="same">{span}</span>')
    return "".join(parts)


def _escape(text: str) -> str:
    return html.escape(visible(text.replace("\r\n", "\n")))
