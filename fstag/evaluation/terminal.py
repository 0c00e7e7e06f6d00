"""A report for a terminal."""

from collections.abc import Iterator, Sequence

import rich.table
from rich import box
from rich.console import Console, RenderableType
from rich.text import Text

from fstag.core.examples import Example, Span
from fstag.core.markup import to_markup
from fstag.core.safe import one_line, visible
from fstag.evaluation.mistakes import Mistake, Stretch, explanations, sides
from fstag.evaluation.summary import Summary, Table

MISTAKES_SHOWN = 10
_EXPLANATIONS_SHOWN = 5
_PLAIN_WIDTH = 120


def terminal_parts(summary: Summary, mistakes: int = MISTAKES_SHOWN) -> Iterator[RenderableType]:
    yield from map(_table, summary.tables)
    yield from map(_literal, summary.findings)
    if summary.mistakes and mistakes:
        yield Text(f"\n{summary.mistakes_heading(mistakes)}", "bold")
    for heading, shown in summary.first_mistakes(mistakes):
        yield Text.assemble("\n", _literal(heading), style="bold")
        yield Text("\n\n").join(map(_mistake, shown))


def plain_text(summary: Summary) -> str:
    console = Console(width=_PLAIN_WIDTH, color_system=None, force_jupyter=False)
    with console.capture() as capture:
        for part in terminal_parts(summary):
            console.print(part, soft_wrap=isinstance(part, Text))
    return "\n".join(line.rstrip() for line in capture.get().splitlines())


def _table(table: Table) -> rich.table.Table:
    drawn = rich.table.Table(box=box.HORIZONTALS, show_edge=True)
    for column, name in enumerate(table.header):
        drawn.add_column(name, justify="left" if column < table.text_columns else "right", overflow="fold")
    for row in table.rows:
        drawn.add_row(*map(_literal, row))
    if table.footer:
        drawn.add_section()
        drawn.add_row(*map(_literal, table.footer))
    return drawn


def _mistake(mistake: Mistake) -> Text:
    expected, predicted = sides(mistake)
    if expected == predicted:
        lines = [Text.assemble("  text     ", _marked(expected, ""))]
    else:
        lines = [
            Text.assemble(("  expected ", "green"), _marked(expected, "bold underline green")),
            Text.assemble(("  found    ", "red"), _marked(predicted, "bold underline red")),
        ]
    reasons = explanations(mistake)
    if len(reasons) > _EXPLANATIONS_SHOWN:
        reasons[_EXPLANATIONS_SHOWN:] = [f"and {len(reasons) - _EXPLANATIONS_SHOWN} more"]
    return Text("\n").join([*lines, *(Text.assemble(("         ^ ", "yellow"), _literal(line)) for line in reasons)])


def _marked(stretches: Sequence[Stretch], style: str) -> Text:
    """Markup, with the spans that differ in this style."""
    line = Text()
    for text, label, differs in stretches:
        markup = to_markup(Example(text, () if label is None else (Span(0, len(text), label),)))
        line.append(visible(one_line(markup)), style if differs else "")
    return line


def _literal(text: str) -> Text:
    return Text(visible(one_line(text)))
