"""The report: what came of scoring a tagger."""

import json
import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from fstag.core.errors import InputError
from fstag.evaluation import page, terminal
from fstag.evaluation.counts import Counts, total
from fstag.evaluation.mistakes import Mistake, differences
from fstag.evaluation.summary import Summary, confusions_table, counts_table, domains_table, grouped_mistakes, percent
from fstag.io.files import staged_file


@dataclass(frozen=True, repr=False)
class Report:
    """Print it, show it in a notebook, or `save` it as a page. Rates are from 0 to 1.

    Args:
        labels: Counts, with precision, recall and F1, for each label.
        mistakes: The texts whose spans or intent were not all right.
        needs_examples: Labels with under 5 spans or an F1 under 0.7, worst first (cross-validation).
        domains: Each domain's mean F1 per episode (episodes).
        intents: Counts for each intent, over the examples that have one.
        texts: How many were scored.
    """

    labels: dict[str, Counts]
    mistakes: list[Mistake]
    needs_examples: list[str] = field(default_factory=list)
    domains: dict[str, float] = field(default_factory=dict)
    intents: dict[str, Counts] = field(default_factory=dict)
    texts: int = 0

    @property
    def overall(self) -> Counts:
        return total(self.labels)

    @property
    def f1(self) -> float:
        """On episodes, the papers' score: the mean over episodes, then over domains. Otherwise F1 over all spans."""
        return fmean(self.domains.values()) if self.domains else self.overall.f1

    @property
    def wholly_right(self) -> float:
        """The share of texts with no mistake."""
        return 1 - len(self.mistakes) / self.texts if self.texts else 0.0

    @property
    def intent_accuracy(self) -> float | None:
        """None if no intent was scored. A refusal counts as an error."""
        return total(self.intents).recall if self.intents else None

    @property
    def confusions(self) -> list[tuple[str, str, int]]:
        """(expected label, found label, times) for spans that overlap, the most frequent first."""
        pairs = Counter(
            (wanted.label, found.label)
            for mistake in self.mistakes
            for wanted, found in differences(mistake)
            if wanted and found and wanted.label != found.label
        )
        return [(wanted, found, times) for (wanted, found), times in pairs.most_common()]

    @property
    def intent_confusions(self) -> list[tuple[str, str | None, int]]:
        """(expected intent, found intent or None, times), the most frequent first."""
        pairs = Counter((mistake.expected_intent, mistake.predicted_intent) for mistake in self.mistakes)
        return [(wanted, found, times) for (wanted, found), times in pairs.most_common() if wanted and wanted != found]

    def to_dict(self) -> dict[str, Any]:
        return {
            "f1": self.f1,
            "overall": self.overall.to_dict(),
            "texts": self.texts,
            "wholly_right": self.wholly_right,
            "domains": self.domains,
            "labels": {label: counts.to_dict() for label, counts in self.labels.items()},
            "confusions": _plain_confusions(self.confusions),
            "needs_examples": self.needs_examples,
            "intent_accuracy": self.intent_accuracy,
            "intents": {intent: counts.to_dict() for intent, counts in self.intents.items()},
            "intent_confusions": _plain_confusions(self.intent_confusions),
            "mistakes": [_plain_mistake(mistake) for mistake in self.mistakes],
        }

    def save(self, path: str | os.PathLike[str], title: str = "Evaluation") -> None:
        """Write a page with every mistake (`.html`), or `to_dict()` (`.json`)."""
        file = Path(path)
        check_report_name(file)
        as_json = file.suffix.lower() == ".json"
        content = json.dumps(self.to_dict(), indent=1) + "\n" if as_json else page.page(summary_of(self), title)
        with staged_file(file) as stage:
            stage.write_text(content, encoding="utf-8")

    def __repr__(self) -> str:
        return terminal.plain_text(summary_of(self))

    def _repr_html_(self) -> str:
        return page.fragment(summary_of(self), terminal.MISTAKES_SHOWN)


def check_report_name(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm", ".json"):
        raise InputError(f"{path}: a report is written as .html or .json")


def summary_of(report: Report) -> Summary:
    tables = [
        counts_table(report.labels, "label", "spans"),
        confusions_table(report.confusions, "label"),
        domains_table(report.domains, report.f1),
        counts_table(report.intents, "intent", "texts"),
        confusions_table(report.intent_confusions, "intent"),
    ]
    right = report.texts - len(report.mistakes)
    findings = [f"Wholly right: {percent(report.wholly_right)}% of texts ({right} of {report.texts})"]
    if report.intent_accuracy is not None:
        refused = sum(times for _, found, times in report.intent_confusions if found is None)
        findings.append(f"Intent accuracy: {percent(report.intent_accuracy)}% ({refused} refused)")
    if kinds := Counter(difference.kind for mistake in report.mistakes for difference in differences(mistake)):
        findings.append("Spans: " + ", ".join(f"{times} {kind}" for kind, times in kinds.most_common()))
    if report.needs_examples:
        findings.append(f"Add examples of: {', '.join(report.needs_examples)}")
    mistakes = grouped_mistakes(report.mistakes, report.labels, report.intents)
    return Summary([table for table in tables if table.rows], findings, mistakes, report.texts)


def _plain_confusions(confusions: Iterable[tuple[str, str | None, int]]) -> list[dict[str, str | int | None]]:
    return [{"expected": wanted, "predicted": found, "number": times} for wanted, found, times in confusions]


def _plain_mistake(mistake: Mistake) -> dict[str, Any]:
    return asdict(mistake) | {
        "expected": [span._asdict() for span in mistake.expected],
        "predicted": [span._asdict() for span in mistake.predicted],
    }
