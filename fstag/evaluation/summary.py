"""What a report shows, in the one form from which both the terminal's tables and the page are drawn."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from fstag.evaluation.counts import Counts, total
from fstag.evaluation.mistakes import NO_INTENT, Mistake

CONFUSIONS_SHOWN = 10
_INTENT_GROUP = "the intent {}"


@dataclass(frozen=True)
class Table:
    """
    Args:
        text_columns: This many columns hold names, and the rest numbers.
        footer: A last row that sums the others up.
    """

    header: tuple[str, ...]
    rows: list[tuple[str, ...]]
    footer: tuple[str, ...] = ()
    text_columns: int = 1


@dataclass(frozen=True)
class Summary:
    """`mistakes` has each wrong text once, under what it is about. The groups are in the order to show them in."""

    tables: list[Table]
    findings: list[str]
    mistakes: Mapping[str, Sequence[Mistake]]
    texts: int

    @property
    def wrong_texts(self) -> int:
        return sum(map(len, self.mistakes.values()))

    def mistakes_heading(self, count: int) -> str:
        part = f" (the first {count})" if count < self.wrong_texts else ""
        return f"Mistakes in {self.wrong_texts} of {_texts(self.texts)}{part}"

    def first_mistakes(self, count: int) -> Iterator[tuple[str, Sequence[Mistake]]]:
        """Each group's heading and its mistakes, until there have been `count`."""
        for name, mistakes in self.mistakes.items():
            if count > 0:
                yield f"{name} ({_texts(len(mistakes))})", mistakes[:count]
            count -= len(mistakes)


def weakest_first(counts: Mapping[str, Counts]) -> list[str]:
    return sorted(counts, key=lambda name: counts[name].f1)


def grouped_mistakes(
    mistakes: Iterable[Mistake], labels: Mapping[str, Counts], intents: Mapping[str, Counts]
) -> dict[str, list[Mistake]]:
    """A text stands under the weakest label that is wrong in it, or else under the intent that it should have got."""
    groups: dict[str, list[Mistake]] = {name: [] for name in weakest_first(labels)}
    groups |= {_INTENT_GROUP.format(name): [] for name in weakest_first(intents)}
    places = {name: place for place, name in enumerate(groups)}
    for mistake in mistakes:
        wrong = {span.label for span in set(mistake.expected) ^ set(mistake.predicted)}
        name = min(wrong, key=places.__getitem__, default=_INTENT_GROUP.format(mistake.expected_intent))
        groups[name].append(mistake)
    return {name: group for name, group in groups.items() if group}


def percent(rate: float) -> str:
    return f"{100 * rate:.1f}"


def counts_table(counts: Mapping[str, Counts], kind: str, unit: str) -> Table:
    def row(name: str, counted: Counts) -> tuple[str, ...]:
        return name, *map(percent, (counted.precision, counted.recall, counted.f1)), str(counted.expected)

    rows = [row(name, counts[name]) for name in weakest_first(counts)]
    return Table((kind, "precision", "recall", "F1", unit), rows, row(f"all {kind}s", total(counts)))


def confusions_table(confusions: Sequence[tuple[str, str | None, int]], kind: str) -> Table:
    rows: list[tuple[str, ...]] = [
        (wanted, found or NO_INTENT, str(times)) for wanted, found, times in confusions[:CONFUSIONS_SHOWN]
    ]
    return Table((kind, "taken for", "times"), rows, text_columns=2)


def domains_table(domains: Mapping[str, float], mean: float) -> Table:
    footer = ("mean", percent(mean)) if len(domains) > 1 else ()
    return Table(("domain", "mean F1 per episode"), [(name, percent(f1)) for name, f1 in domains.items()], footer)


def _texts(count: int) -> str:
    return f"{count} text{'' if count == 1 else 's'}"
