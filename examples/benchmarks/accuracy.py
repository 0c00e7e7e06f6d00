"""How well a checkpoint tags the selection corpora, with its default settings.

python -m benchmarks.accuracy --data DATA [--model base] shots many off-topic languages pool document adapt
"""

import argparse
import time
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from random import Random
from statistics import fmean

import numpy as np
from recipes.converted import read_domains

import fstag
from benchmarks.selection import COMMANDS, LANGUAGES, PROSE, SUPPORTS, Task, tasks
from fstag.core.examples import Example, Span
from fstag.core.markup import chunks_of, example_from_chunks
from fstag.evaluation.counts import count_spans, total

SHOTS = (0, 1, 2, 5, 10)
LOW_THRESHOLD = 0.03
CALIBRATION_BINS = 10
OFF_TOPIC_TEXTS = 150
MANY_EXAMPLES = 100
ADAPT_QUERY_WORDS = 4000


@dataclass
class Outcome:
    """What was found in some episodes, and what should have been."""

    found: list[list[fstag.Entity]] = field(default_factory=list)
    wanted: list[tuple[Span, ...]] = field(default_factory=list)

    @classmethod
    def of(cls, tagger: fstag.Tagger, episodes: Iterable[fstag.Episode], threshold: float | None = None) -> "Outcome":
        outcome = cls()
        for episode in episodes:
            texts = [query.text for query in episode.query]
            outcome.found += tagger(texts, support=episode.schema, threshold=threshold)
            outcome.wanted += [query.spans for query in episode.query]
        return outcome

    @property
    def counts(self) -> fstag.Counts:
        return total(count_spans([list(map(span_of, entities)) for entities in self.found], self.wanted))

    @property
    def f1(self) -> float:
        return 100 * self.counts.f1

    @property
    def scores(self) -> list[tuple[float, bool]]:
        """Each span's score, and whether it is right."""
        pairs = zip(self.found, self.wanted, strict=True)
        return [(entity["score"], span_of(entity) in wanted) for entities, wanted in pairs for entity in entities]


def span_of(entity: fstag.Entity) -> Span:
    return Span(entity["start"], entity["end"], entity["entity_group"])


def calibration_error(scored: Sequence[tuple[float, bool]]) -> float:
    """The gap between mean score and precision in each of 10 equal bins, weighted by the bin's share of spans."""
    scores, right = np.array(scored).T
    bins = np.minimum(CALIBRATION_BINS - 1, (CALIBRATION_BINS * scores).astype(int))
    return np.abs(np.bincount(bins, scores - right)).sum() / len(scores)


def episodes_of(corpus: Sequence[Task], shots: int, count: int = SUPPORTS) -> list[fstag.Episode]:
    return [episode for task in corpus for episode in task.episodes(shots, count)]


def possible(tagger: fstag.Tagger, shot_counts: Sequence[int]) -> list[int]:
    return [count for count in shot_counts if count or not tagger.needs_examples]


def print_row(title: str, figures: Iterable[float], digits: int = 1) -> None:
    print(f"| {title} |", " | ".join(f"{figure:.{digits}f}" for figure in figures), "|", flush=True)


def print_means(rows: Mapping[str, Sequence[float]]) -> None:
    for title, corpora in (("Commands", COMMANDS), ("Prose", PROSE), ("Mean", COMMANDS + PROSE)):
        if rows.keys() >= set(corpora):
            print_row(title, map(fmean, zip(*(rows[corpus] for corpus in corpora), strict=True)))


def shots(tagger: fstag.Tagger, options: argparse.Namespace) -> None:
    counts = possible(tagger, options.shots)
    print("F1 by shots:", counts)
    f1, scores, recalls = {}, defaultdict(list), []
    for name in options.corpora or COMMANDS + PROSE:
        corpus = tasks(options.data, name)
        outcomes = {count: Outcome.of(tagger, episodes_of(corpus, count)) for count in counts}
        f1[name] = [outcome.f1 for outcome in outcomes.values()]
        print_row(name, f1[name])
        for count, outcome in outcomes.items():
            scores[count] += outcome.scores
        both = (Outcome.of(tagger, episodes_of(corpus, 1), threshold) for threshold in (None, LOW_THRESHOLD))
        recalls.append([100 * outcome.counts.recall for outcome in both])
    print_means(f1)
    print_row("Calibration error", map(calibration_error, scores.values()), digits=3)
    print_row(f"1-shot recall by default, and at {LOW_THRESHOLD}", map(fmean, zip(*recalls, strict=True)))


def many(tagger: fstag.Tagger, options: argparse.Namespace) -> None:
    """With examples drawn at random, so that labels are as unevenly shown as a user's would be."""
    print(f"F1 with {MANY_EXAMPLES} examples")
    rows = {}
    for name in options.corpora or COMMANDS + PROSE:
        episodes = (fstag.Episode(task.rest[:MANY_EXAMPLES], task.queries) for task in tasks(options.data, name))
        rows[name] = [Outcome.of(tagger, episodes).f1]
        print_row(name, rows[name])
    print_means(rows)


def languages(tagger: fstag.Tagger, options: argparse.Namespace) -> None:
    counts = possible(tagger, options.shots)
    print("F1 by shots:", counts)
    for name in options.corpora or LANGUAGES:
        corpus = tasks(options.data, name)
        print_row(name, (Outcome.of(tagger, episodes_of(corpus, count, 2)).f1 for count in counts))


def off_topic(tagger: fstag.Tagger, options: argparse.Namespace) -> None:
    """The share of off-topic sentences that get any span. No support holds a sentence without one."""
    counts = possible(tagger, (0, 1, 5))
    print("Percent with a span, by shots:", counts)
    banking = sorted(row.text for rows in read_domains(options.data, "intents/banking77").values() for row in rows)
    texts = Random(0).sample(banking, OFF_TOPIC_TEXTS)

    def share(episode: fstag.Episode) -> float:
        return 100 * fmean(map(bool, tagger(texts, support=episode.schema)))

    for name in ("mit_movie", "restaurants8k", "m2m", "topv2"):
        print_row(name, (fmean(map(share, episodes_of(tasks(options.data, name), count, 2))) for count in counts))


def pool(tagger: fstag.Tagger, options: argparse.Namespace) -> None:
    [movies] = tasks(options.data, "mit_movie")
    for size in (10, 20, 50, 100, 200, 500, 1000, 2000):
        print_row(f"{size} examples", [100 * tagger.evaluate(movies.queries, support=movies.rest[:size]).f1])


def document(tagger: fstag.Tagger, options: argparse.Namespace) -> None:
    """The movie questions one by one, and as one text."""
    [episode] = episodes_of(tasks(options.data, "mit_movie"), 5, 1)
    print_row("one by one", [100 * tagger.evaluate(episode.query, support=episode.support).f1])
    for name, joint in (("full stops", ". "), ("line breaks", "\n"), ("blanks only", " ")):
        whole = example_from_chunks(chunk for query in episode.query for chunk in (*chunks_of(query), (joint, None)))
        print_row(f"joined by {name}", [100 * tagger.evaluate([whole], support=episode.support).f1])


def adapt(tagger: fstag.Tagger, options: argparse.Namespace) -> None:
    """On each corpus's largest domain."""
    print(f"F1 before, F1 after and CPU seconds: at 5-shot, then with {MANY_EXAMPLES} examples")
    rows = {}
    for name in options.corpora or COMMANDS + PROSE:
        task = tasks(options.data, name)[0]
        few, lots = task.episodes(5, 1)[0].support, task.rest[:MANY_EXAMPLES]
        shown = {*few, *lots}
        unseen = [*task.queries, *(row for row in task.rest if row not in shown)]
        queries = unseen[: bisect(list(accumulate(len(row.text.split()) for row in unseen)), ADAPT_QUERY_WORDS)]
        rows[name] = [figure for support in (few, lots) for figure in before_and_after(tagger, support, queries)]
        print_row(name, rows[name])
    print_means(rows)


def before_and_after(tagger: fstag.Tagger, support: Sequence[Example], queries: Sequence[Example]) -> list[float]:
    started = time.process_time()
    adapted = fstag.adapt(tagger.bind(support=support), progress=False)
    seconds = time.process_time() - started
    return [100 * tagger.evaluate(queries, support=support).f1, 100 * adapted.evaluate(queries).f1, seconds]


PARTS: dict[str, Callable[[fstag.Tagger, argparse.Namespace], None]] = {
    "shots": shots,
    "many": many,
    "off-topic": off_topic,
    "languages": languages,
    "pool": pool,
    "document": document,
    "adapt": adapt,
}


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", default="base", help="a bundled checkpoint, a folder or a Hub id")
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--corpora", nargs="+", choices=COMMANDS + PROSE + LANGUAGES, metavar="NAME")


def load(options: argparse.Namespace) -> fstag.Tagger:
    return fstag.load(options.model, backend=options.backend)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    add_model_options(parser)
    parser.add_argument("--shots", type=int, nargs="+", default=SHOTS)
    options = parser.parse_args()
    tagger = load(options)
    for part in options.parts:
        PARTS[part](tagger, options)


if __name__ == "__main__":
    main()
