"""Write the tables of docs/papers.md and RESULTS.md, and the plot, from results.json: python -m benchmarks.tables"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.folds import DOMAIN_NAMES, DOMAINS
from benchmarks.plans import PLANS
from benchmarks.published import ABLATIONS, BIGRAM_KINDS, BIGRAMS, published
from benchmarks.results import RESULTS, Row, read_rows
from benchmarks.systems import (
    ALL_SYSTEMS,
    BUNDLED,
    DCEN_VARIANTS,
    EVIDENCE,
    FIVE_SHOT_DCEN,
    PAIRWISE_DCEN,
    PAIRWISE_FIVE_SHOT_DCEN,
    RESCORED,
    shots_of,
)

MANUAL_PAGE = Path(__file__).parents[2] / "docs" / "papers.md"
RESULTS_PAGE = Path(__file__).with_name("RESULTS.md")
SHOTS = (1, 5)
UNSEEN = ("Bo", "Se", "Re")  # the domains that had no part in KernelCRF's design
Rows = list[Row]

_ORDER = (*ALL_SYSTEMS, BUNDLED)
# The manual's columns, by benchmark: a heading, a plan and a system. One that has not been run is left out.
_MAIN_COLUMNS = {
    "snips": [
        ("SimBERT", "simbert", "SimBERT"),
        ("L-TapNet+CDT", "bert-pairwise", "L-TapNet+CDT"),
        ("DCEN", "bert-deep", "DCEN"),
        (FIVE_SHOT_DCEN, "bert-deep-five", FIVE_SHOT_DCEN),
        (PAIRWISE_DCEN, "bert-deep-epoch", PAIRWISE_DCEN),
        (PAIRWISE_FIVE_SHOT_DCEN, "bert-deep-five-pairwise", PAIRWISE_FIVE_SHOT_DCEN),
        ("KernelCRF", "bert-marginals", RESCORED),
        (EVIDENCE, "bert-evidence", EVIDENCE),
    ],
    "ner": [
        ("`base`, trained on other sources", "ner-base", BUNDLED),
        ("L-TapNet+CDT, trained on the other domain", "ner-open", "L-TapNet+CDT"),
    ],
}


def grouped(rows: Rows, *keys: str) -> dict[tuple[Any, ...], Rows]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[key] for key in keys)].append(row)
    return groups


def f1(rows: Rows, domains: Sequence[str]) -> list[float | None]:
    """For each shot count, the mean over seeds and then over domains, if every domain has been run."""
    runs = grouped(rows, "shots", "domain")
    scores = [[[row["f1"] for row in runs[shots, domain]] for domain in domains] for shots in SHOTS]
    return [fmean(map(fmean, each)) if all(each) else None for each in scores]


def cell(scores: Sequence[float | None], form: str = "z.1f") -> str:
    if all(score is None for score in scores):
        return ""
    return " / ".join("–" if score is None else format(score, form).replace("-", "−") for score in scores)


def table(lines: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(line)} |" for line in (lines[0], ["---"] * len(lines[0]), *lines[1:]))


def varied(system: str) -> str | None:
    """The system that this one is an ablation of."""
    if system in ABLATIONS:
        return ABLATIONS[system][0]
    if system in DCEN_VARIANTS:
        return "DCEN"
    parent = re.match(r"(.*)(, dimension|, p=| without nulling)", system)
    return parent[1] if parent else None


def is_ablated(system: str, rows: Rows) -> bool:
    """Whether `rows` hold the system that this one varies, to compare it with."""
    return any(row["system"] == varied(system) for row in rows)


def means(rows: Rows, domains: Sequence[str]) -> tuple[str, str]:
    """One system's and the published one. The papers give no validation scores."""
    first = rows[0]
    on_test = "validation episodes" not in first["plan"]
    known = [published(first["benchmark"], first["system"], shots, domains) for shots in SHOTS if on_test]
    return cell(f1(rows, domains)), cell(known)


def score_table(rows: Rows, domains: list[str]) -> Iterator[list[str]]:
    yield ["System", *domains, "Mean", "Published mean", "Seeds", "Minutes"]
    for (system, encoder), own in grouped(rows, "system", "encoder").items():
        if is_ablated(system, rows):
            continue
        name = system if own[0]["plan"].startswith(encoder) else f"{system} ({encoder})"
        cost = [str(len(grouped(own, "seed"))), f"{fmean(row['minutes'] for row in own):.1f}"]
        yield [name, *(cell(f1(own, [each])) for each in domains), *means(own, domains), *cost]
        if {*UNSEEN} <= {*domains} and any(row["system"].startswith("KernelCRF") for row in rows):
            yield [f"{name} on Bo, Se, Re", *[""] * len(domains), *means(own, UNSEEN), "", ""]


def ablation_table(rows: Rows, domains: list[str]) -> Iterator[list[str]]:
    """Over the domains on which any variant was run."""
    ablated = [row for row in rows if is_ablated(row["system"], rows)]
    domains = [domain for domain in domains if any(row["domain"] == domain for row in ablated)]
    yield ["Variant", *domains, "Mean", "Change", "Published change"]
    systems = grouped(rows, "system")
    for (system,), own in grouped(ablated, "system").items():
        pairs = zip(f1(own, domains), f1(systems[varied(system),], domains), strict=True)
        change = [None if new is None or old is None else new - old for new, old in pairs]
        known = ABLATIONS[system][1] if system in ABLATIONS else ()
        scores = [*(cell(f1(own, [domain])) for domain in domains), cell(f1(own, domains))]
        yield [system, *scores, cell(change, "+z.1f"), cell(known, "+z.1f")]


def bigram_table(rows: Rows) -> Iterator[list[str]]:
    yield ["1-shot accuracy by tag bigram", *BIGRAM_KINDS]
    runs = grouped(rows, "system", "shots")
    if all(runs[system, 1] for system in BIGRAMS):
        for system, known in BIGRAMS.items():
            found = [row["bigram_accuracy"] for row in runs[system, 1]]
            values = [[each[kind] for each in found if kind in each] for kind in BIGRAM_KINDS]
            yield [system, *(cell([fmean(each) if each else None]) for each in values)]
            yield [f"{system}, published", *(cell([each]) for each in known)]


def place_of(row: dict[str, Any]) -> tuple[Any, ...]:
    """SNIPS first, then by encoder, the shorter training first."""
    steps = re.search(r", (\d+) steps", row["plan"])
    plan = row["plan"].split(",")[0], int(steps[1]) if steps else 0, -row["episodes"], row["plan"]
    return row["benchmark"] != "snips", plan, _ORDER.index(row["system"])


def tables(rows: Rows) -> str:
    sections = []
    marked = [
        row | {"plan": f"{row['plan']} (outdated: {row['outdated']})"} if "outdated" in row else row for row in rows
    ]
    for (benchmark, plan), members in grouped(sorted(marked, key=place_of), "benchmark", "plan").items():
        domains = [domain for domain in DOMAINS[benchmark] if any(row["domain"] == domain for row in members)]
        parts = score_table(members, domains), ablation_table(members, domains), bigram_table(members)
        sections += [f"### {benchmark.upper()}: {plan}", *(table(each) for each in map(list, parts) if len(each) > 1)]
    return "\n\n".join(sections)


def main_rows(rows: Rows, plan: str, system: str) -> Rows:
    """Precisions and bundled weights are kept apart: of those, the one with most rows, and then the latest."""
    own = [row for row in rows if row["system"] == system and row["plan"].startswith(PLANS[plan].title)]
    titles = grouped([row for row in own if "outdated" not in row], "plan")
    return max(reversed(titles.values()), key=len, default=[])


def main_columns(rows: Rows, benchmark: str) -> list[tuple[str, str, Rows]]:
    """The heading, system and rows of each that has been run."""
    columns = [(heading, system, main_rows(rows, plan, system)) for heading, plan, system in _MAIN_COLUMNS[benchmark]]
    return [(heading, system, own) for heading, system, own in columns if own]


def main_table(rows: Rows, benchmark: str) -> Iterator[list[str]]:
    """A line per domain and a column per system, with the published figures in brackets."""
    columns = main_columns(rows, benchmark)
    domains = [domain for domain in DOMAINS[benchmark] if domain in DOMAIN_NAMES]
    if benchmark == "ner":  # ours did not train on the published system's sources, so that gets its own column
        columns.append(("L-TapNet+CDT, published", "L-TapNet+CDT", []))
    yield [benchmark.upper(), *(heading for heading, _, _ in columns)]
    for name, chosen in (*((DOMAIN_NAMES[domain], [domain]) for domain in domains), ("**Mean**", domains)):
        cells = []
        for _, system, own in columns:
            ours, known = cell(f1(own, chosen)), cell([published(benchmark, system, size, chosen) for size in SHOTS])
            if benchmark == "ner":
                cells.append(ours if own else known)
            else:
                cells.append((ours or "not run") + (f" ({known})" if known else ""))
        yield [name, *cells]


def main_tables(rows: Rows) -> str:
    return "\n\n".join(table(list(main_table(rows, benchmark))) for benchmark in _MAIN_COLUMNS)


def plot(rows: Rows, path: Path) -> None:
    """The main SNIPS table: the mean F1 of each domain beside the papers', and the learning curves."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 3.8), layout="constrained")
    scores, curves = figure.subplots(1, 2, width_ratios=(3, 2))
    runs = [(heading, system, own) for heading, system, own in main_columns(rows, "snips") if 1 in shots_of(system)]
    for number, (heading, system, own) in enumerate(runs):
        colour, domains = f"C{number}", DOMAINS["snips"]
        places = [place + 0.6 * ((number + 0.5) / len(runs) - 0.5) for place in range(len(domains))]
        measured = [f1(own, [domain])[0] for domain in domains]
        scores.scatter(places, measured, color=colour, label=heading)
        known = [ours and published("snips", system, 1, [each]) for each, ours in zip(domains, measured, strict=True)]
        scores.scatter(places, known, edgecolors=colour, facecolors="none")
        points = [point for row in own if row["shots"] == 1 for point in row.get("validation", ())]
        if points and None not in measured:  # a mean over fewer folds would not be comparable
            steps = sorted({step for step, _ in points})
            curve = [fmean(score for step, score in points if step == each) for each in steps]
            curves.plot(steps, curve, marker="o", color=colour)
    scores.set_xticks(range(len(DOMAINS["snips"])), DOMAINS["snips"])
    scores.set(title="Test domains: measured (full) and published (hollow)", ylabel="1-shot F1")
    curves.set(title="Validation domains, mean of seven folds", xlabel="Step", ylabel="1-shot F1")
    figure.legend(loc="outside lower center", ncols=len(runs), frameon=False)
    figure.savefig(path, dpi=100)


def write_pages(rows: Rows) -> None:
    generated = re.compile(r"(?<=<!-- tables -->\n).*(?=\n<!-- end -->)", re.DOTALL)
    for page, written in ((MANUAL_PAGE, main_tables(rows)), (RESULTS_PAGE, tables(rows))):
        before, after = generated.split(page.read_text("utf-8"))
        page.write_text(before + written + after, "utf-8")


def main() -> None:
    rows = read_rows(RESULTS)
    write_pages(rows)
    plot(rows, RESULTS_PAGE.with_name("results.png"))


if __name__ == "__main__":
    main()
