"""How many fields and line items `extract` gets right, and how well its review finds the rest.

python -m benchmarks.extraction [--model base] [--data DATA] [--documents 20] [--tuning]

Five kinds of made-up document are rendered to PDF, and read back through fstag's reader. The five marked documents of a
kind have five layouts, and tests are on other documents in those, and on documents that each have a new one. New
layouts draw their captions from the same short lists, so a last setting marks five documents of one layout.
With `--data`, the two invoices of invoice2data are read too, with the same five marked invoices.

Settings were chosen with `--tuning`, which has other layouts and values, and neither hotel bills nor payslips.
"""

import argparse
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import fstag
from benchmarks.extraction_documents.kinds import KINDS, Draw, Kind
from benchmarks.extraction_documents.layouts import Layout
from benchmarks.extraction_documents.pages import CONTINUED, read_back
from fstag.core.examples import Example
from fstag.io.documents import pdf
from fstag.io.documents.document import Document
from fstag.jobs.records import Extraction

MARKED = 5
TUNING_KINDS = ("Invoices", "Lab reports", "Order letters")
FIRST_SHARE = 0.2
SETTINGS = ("Names alone", "Five marked, same layouts", "Five marked, new layouts", "Five of one layout, new layouts")
# From the expected results that come with them; the customers and the second one's sums are read off the page.
REAL_INVOICES = {
    "AzureInterior": (
        ("Azure Interior", "YourCompany", "INV/2023/03/0008", "2023-03-20", "2023-04-04", 16.94, 279.84),
        [
            ("Beeswax XL", 1, 42, 42),
            ("Office Chair", 1, 70, 70),
            ("Olive Oil", 1, 1, 0.9),
            ("Luxury Truffles", 15, 10, 150),
        ],
    ),
    "SammyMaystoneLinesTest": (
        ("Sammy Maystone", "Taylor Riddel", "invoice_number_1", "2022-01-01", "2022-01-31", 0, 127.5),
        [("Service A", 12, 10, 120), ("Service B", 5, 1.5, 7.5)],
    ),
}


class Case(NamedTuple):
    """A document and what is right for it. Of money, only the amount is compared."""

    example: Example
    fields: Mapping[str, Any]
    items: Sequence[Mapping[str, Any]]


class Run(NamedTuple):
    marked: Sequence[Case]
    tested: Sequence[Case]


class Outcome(NamedTuple):
    counts: Counter[str]
    wrong_fields: list[str]
    extraction: Extraction

    @property
    def errors(self) -> int:
        """Wrong fields, and line items that are wrong, missing or made up."""
        counts = self.counts
        return len(self.wrong_fields) + max(counts["items"], counts["items found"]) - counts["items right"]


def make_case(kind: Kind, layout_name: str, seed: str) -> Case:
    layout = Layout(layout_name, kind.locale)
    lines = kind.write(layout, Draw(seed, kind.locale))
    fields, items = {}, [dict[str, Any]()]
    for _, label, value in (part for line in lines for cell in line for part in cell.parts):
        if label is None or value is CONTINUED:
            continue
        if "record" not in kind.labels[label]:
            fields[label] = value
        elif label in items[-1]:
            items.append({label: value})
        else:
            items[-1][label] = value
    return Case(read_back(lines, layout.font), fields, items)


def make_runs(name: str, series: str, documents: int) -> dict[str, Run]:
    """For each setting, the marked documents and those that are tested."""
    stem = f"{series} {name}"

    def cases(part: str, layouts: Iterable[int]) -> list[Case]:
        return [make_case(KINDS[name], f"{stem} {layout}", f"{stem} {part} {n}") for n, layout in enumerate(layouts)]

    varied, uniform = cases("varied", range(MARKED)), cases("uniform", [0] * MARKED)
    same = cases("same", (number % MARKED for number in range(documents)))
    new = cases("new", range(MARKED, MARKED + documents))
    return dict(zip(SETTINGS, map(Run, ([], varied, varied, uniform), (new, same, new, new)), strict=True))


def real_invoices(data: Path) -> Iterator[Case]:
    names = list(KINDS["Invoices"].labels)
    for stem, (fields, items) in REAL_INVOICES.items():
        (document,) = pdf.read((data / f"invoice-x/invoice2data/tests/compare/{stem}.pdf").read_bytes(), stem)
        assert isinstance(document, Document)
        rows = [dict(zip(names[len(fields) :], item, strict=True)) for item in items]
        yield Case(Example(document.text), dict(zip(names, fields, strict=False)), rows)


def judge(case: Case, extraction: Extraction) -> Outcome:
    def plain(values: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value.get("amount") if isinstance(value, dict) else value for name, value in values.items()}

    data = plain(extraction["data"])
    (records,) = (value for value in data.values() if isinstance(value, list))
    wanted, found = (Counter(frozenset(plain(item).items()) for item in items) for items in (case.items, records))
    wrong = [name for name, value in case.fields.items() if data[name] != value]
    counts = {
        "fields": len(case.fields),
        "fields right": len(case.fields) - len(wrong),
        "items": wanted.total(),
        "items found": found.total(),
        "items right": (wanted & found).total(),
    }
    return Outcome(Counter(counts), wrong, extraction)


def accuracy(outcomes: Sequence[Outcome]) -> str:
    """A made-up line item counts against the share of items, as a missed one does."""
    counts = sum((outcome.counts for outcome in outcomes), Counter[str]())
    items = sum(max(outcome.counts["items"], outcome.counts["items found"]) for outcome in outcomes)
    return f"{counts['fields right'] / counts['fields']:.0%} / {counts['items right'] / items:.0%}"


def review_row(outcomes: Sequence[Outcome]) -> str:
    ranked = sorted(outcomes, key=lambda outcome: -outcome.extraction["doubt"])
    first = ranked[: round(FIRST_SHARE * len(ranked))]
    share = sum(outcome.errors for outcome in first) / max(1, sum(outcome.errors for outcome in ranked))
    flagged = [outcome.errors > 0 for outcome in ranked if outcome.extraction["review"]]
    unflagged = [outcome.errors > 0 for outcome in ranked if not outcome.extraction["review"]]
    return f"{share:.0%} | {sum(flagged)} of {len(flagged)} | {sum(unflagged)} of {len(unflagged)}"


def report(outcomes: Mapping[str, Mapping[str, list[Outcome]]]) -> str:
    """From the outcomes by kind and setting."""
    together = {
        setting: [outcome for kind in outcomes if kind in KINDS for outcome in outcomes[kind][setting]]
        for setting in SETTINGS
    }
    lines = [f"| Fields / line items | {' | '.join(SETTINGS)} |", "|---" * (1 + len(SETTINGS)) + "|"]
    for kind, of_kind in {**outcomes, "All made-up kinds": together}.items():
        lines.append(f"| {kind} | {' | '.join(accuracy(of_kind[one]) if one in of_kind else '' for one in SETTINGS)} |")
    lines += ["", "| Review | Errors in the first fifth | Flagged and wrong | Unflagged and wrong |", "|---" * 4 + "|"]
    lines += [f"| {setting} | {review_row(together[setting])} |" for setting in SETTINGS]
    for setting in SETTINGS:
        wrong = Counter(name for outcome in together[setting] for name in outcome.wrong_fields)
        lines += ["", f"{setting}, wrong most often: {wrong.most_common(8)}"]
    return "\n".join(lines)


def measure(tagger: fstag.Tagger, labels: object, run: Run, locale: str) -> list[Outcome]:
    support, texts = [case.example for case in run.marked], [case.example.text for case in run.tested]
    extractions = tagger.extract(texts, labels=labels, support=support or None, locale=locale)
    return [judge(case, extraction) for case, extraction in zip(run.tested, extractions, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="base")
    parser.add_argument("--data", type=Path)
    parser.add_argument("--documents", type=int, default=20, help="for each kind and setting")
    parser.add_argument("--tuning", action="store_true")
    arguments = parser.parse_args()
    tagger, outcomes = fstag.load(arguments.model), {}
    for name in TUNING_KINDS if arguments.tuning else KINDS:
        labels, locale, _ = KINDS[name]
        runs = make_runs(name, "tuning" if arguments.tuning else "reported", arguments.documents)
        outcomes[name] = {setting: measure(tagger, labels, run, locale) for setting, run in runs.items()}
        if name == "Invoices" and arguments.data and not arguments.tuning:
            real = list(real_invoices(arguments.data))
            outcomes["invoice2data"] = {
                setting: measure(tagger, labels, Run(run.marked, real), "en_US")
                for setting, run in runs.items()
                if setting != SETTINGS[1]
            }
    print(report(outcomes))


if __name__ == "__main__":
    main()
