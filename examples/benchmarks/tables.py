"""Write the tables and the plot of docs/papers.md from results.json: python -m benchmarks.tables"""

import re
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.folds import DOMAINS
from benchmarks.papers import BUNDLED, RESULTS, read_rows

DOCS = Path(__file__).parents[2] / "docs"
Rows = list[dict[str, Any]]

# F1 per domain at 1-shot and at 5-shot, with BERT-base: Hou et al. (2020), tables 2, 3, 9 and 10; DCEN, table III.
_HOU_NER = ((44.30, 12.04, 20.80, 15.17), (45.35, 11.65, 23.30, 20.95))
PUBLISHED = {
    ("snips", "Bi-LSTM"): (
        (10.36, 17.13, 17.52, 53.84, 18.44, 22.56, 8.64),
        (25.17, 39.80, 46.13, 74.60, 53.47, 40.35, 25.10),
    ),
    ("snips", "SimBERT"): (
        (36.10, 37.08, 35.11, 68.09, 41.61, 42.82, 23.91),
        (53.46, 54.13, 42.81, 75.54, 57.10, 55.30, 32.38),
    ),
    ("snips", "TransferBERT"): (
        (55.82, 38.01, 45.65, 31.63, 21.96, 41.79, 38.53),
        (59.41, 42.00, 46.07, 20.74, 28.20, 67.75, 58.61),
    ),
    ("snips", "MN"): (
        (21.74, 10.68, 39.71, 58.15, 24.21, 32.88, 69.66),
        (36.67, 33.67, 52.60, 69.09, 38.42, 33.28, 72.10),
    ),
    ("snips", "WPZ"): (
        (46.72, 40.07, 50.78, 68.73, 60.81, 55.58, 67.67),
        (67.82, 55.99, 46.02, 72.17, 73.59, 60.18, 66.89),
    ),
    ("snips", "TapNet"): (
        (51.12, 40.65, 48.41, 77.50, 49.77, 54.79, 61.39),
        (53.03, 49.80, 54.90, 83.36, 63.07, 59.84, 67.02),
    ),
    ("snips", "TapNet+CDT"): (
        (66.30, 55.93, 57.55, 83.32, 64.45, 65.65, 67.91),
        (66.48, 66.36, 68.23, 85.76, 73.60, 64.20, 68.47),
    ),
    ("snips", "L-WPZ+CDT"): (
        (71.23, 47.38, 59.57, 81.98, 69.83, 66.52, 62.84),
        (74.68, 56.73, 52.20, 78.79, 80.61, 69.59, 67.46),
    ),
    ("snips", "L-TapNet+CDT"): (
        (71.53, 60.56, 66.27, 84.54, 76.27, 70.79, 62.89),
        (71.64, 67.16, 75.88, 84.38, 82.58, 70.05, 73.41),
    ),
    ("ner", "L-TapNet+CDT"): _HOU_NER,
    ("ner", BUNDLED): _HOU_NER,
    ("snips", "DCEN"): ((78.26, 61.95, 73.55, 86.02, 78.76, 76.71, 68.57), None),
}


def grouped(rows: Rows, *keys: str) -> dict[tuple[Any, ...], Rows]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[key] for key in keys)].append(row)
    return groups


def f1(rows: Rows, shots: int, domains: list[str]) -> float | None:
    """The mean over seeds and then over domains, if every domain has been run."""
    scores = [[row["f1"] for row in rows if (row["shots"], row["domain"]) == (shots, domain)] for domain in domains]
    return fmean(map(fmean, scores)) if all(scores) else None


def published(benchmark: str, system: str, shots: int, domains: list[str]) -> float | None:
    scores = PUBLISHED.get((benchmark, system), (None, None))[shots == 5]
    return scores and fmean(scores[DOMAINS[benchmark].index(domain)] for domain in domains)


def cell(*scores: float | None) -> str:
    return " / ".join("–" if score is None else f"{score:.1f}" for score in scores)


def table(lines: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(line)} |" for line in (lines[0], ["---"] * len(lines[0]), *lines[1:]))


def tables(rows: Rows) -> str:
    sections = []
    for (benchmark, plan), members in grouped(rows, "benchmark", "plan").items():
        domains = [domain for domain in DOMAINS[benchmark] if any(row["domain"] == domain for row in members)]
        lines = [["System", *domains, "Mean", "Published mean", "Seeds"]]
        for (system, encoder), own in grouped(members, "system", "encoder").items():
            cells = [cell(f1(own, 1, each), f1(own, 5, each)) for each in (*([domain] for domain in domains), domains)]
            known = cell(*(published(benchmark, system, shots, domains) for shots in (1, 5)))
            name = system if plan.startswith(encoder) else f"{system} ({encoder})"
            lines.append([name, *cells, known, str(len({row["seed"] for row in own}))])
            if system.startswith("KernelCRF") and (unseen := f1(own, 1, ["Bo", "Se", "Re"])):
                mean = cell(unseen, f1(own, 5, ["Bo", "Se", "Re"]))
                lines.append([f"{system}, Bo, Se and Re only", *[""] * len(domains), mean, "", ""])
        sections.append(f"### {benchmark.upper()}: {plan}\n\n{table(lines)}")
    one_shot = [row for row in rows if row["shots"] == 1 and row["system"] in ("L-TapNet", "L-TapNet+CDT")]
    if len(grouped(one_shot, "system")) == 2:
        kinds = sorted({kind for row in one_shot for kind in row["bigram_accuracy"]})
        lines = [["System", *kinds]]
        for (system, plan), own in grouped(one_shot, "system", "plan").items():
            means = [
                fmean(row["bigram_accuracy"][kind] for row in own if kind in row["bigram_accuracy"]) for kind in kinds
            ]
            lines.append([f"{system} ({plan})", *map(cell, means)])
        sections.append(f"### Accuracy by tag bigram, 1-shot\n\n{table(lines)}")
    return "\n\n".join(sections)


def plot(rows: Rows, path: Path) -> None:
    """One dot per system, domain and shot count that has a published figure."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 4.4), layout="constrained")
    axes = figure.subplots()
    for (benchmark, system, encoder), own in grouped(rows, "benchmark", "system", "encoder").items():
        dots = [(published(benchmark, system, row["shots"], [row["domain"]]), row["f1"]) for row in own]
        if dots := [dot for dot in dots if dot[0]]:
            axes.scatter(*zip(*dots, strict=True), s=22, label=f"{system} ({Path(encoder).name})")
    axes.axline((0, 0), slope=1, color="grey", linewidth=0.8)
    axes.set(xlabel="Published F1 (BERT-base)", ylabel="Measured F1", xlim=(0, 95), ylim=(0, 95))
    axes.legend(fontsize=7, frameon=False)
    figure.savefig(path, dpi=110)


def main() -> None:
    rows, page = read_rows(RESULTS), DOCS / "papers.md"
    generated = re.compile(r"(?<=<!-- tables -->\n).*(?=\n<!-- end -->)", re.DOTALL)
    page.write_text(generated.sub(lambda _: tables(rows), page.read_text("utf-8")), "utf-8")
    plot(rows, DOCS / "papers.png")


if __name__ == "__main__":
    main()
