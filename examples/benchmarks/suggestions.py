"""F1 after labelling suggested texts, against random ones. The corpus's own spans stand in for the person.

python -m benchmarks.suggestions --data DATA [--model base] [--plot suggestions.png]
"""

import argparse
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from random import Random

import numpy as np

import fstag
from benchmarks.accuracy import add_model_options, load, print_row
from benchmarks.selection import COMMANDS, PROSE, Task, tasks
from fstag.core.examples import Example
from fstag.core.words import split_words
from fstag.runtime.suggestions import SuggestionPool

COUNTS = (5, 10, 20, 40)
RANDOM_ORDERS = 3
CURVES = ("Suggested", "Random", "Random, as many words")


def schema_of(tagger: fstag.Tagger, task: Task, examples: Sequence[Example]) -> fstag.Schema:
    """All labels are named from the start, if the model can use that."""
    return fstag.Schema(examples, () if tagger.needs_examples else task.labels)


def f1_with(tagger: fstag.Tagger, task: Task, examples: Sequence[Example]) -> float:
    schema = schema_of(tagger, task, examples)
    return 100 * tagger.evaluate(task.queries, support=schema).f1 if schema.labels else 0.0


def suggested(tagger: fstag.Tagger, task: Task, unlabelled: Sequence[Example]) -> list[Example]:
    """One at a time, as on the labelling page."""
    pool = SuggestionPool(tagger, [example.text for example in unlabelled])
    while pool.encode_more():
        pass
    labelled: list[Example] = []
    for _ in range(max(COUNTS)):
        schema = schema_of(tagger, task, labelled)
        labelled += [
            unlabelled[index] for index in pool.choose(tagger.bind(support=schema) if schema.labels else tagger, 1)
        ]
    return labelled


def words_so_far(examples: Sequence[Example]) -> list[int]:
    return list(accumulate(len(split_words(example.text)) for example in examples))


def curves(tagger: fstag.Tagger, task: Task, pool_size: int) -> np.ndarray:
    """F1 as (curves, counts)."""
    unlabelled = task.rest[:pool_size]
    chosen = suggested(tagger, task, unlabelled)
    words = [words_so_far(chosen[:count])[-1] for count in COUNTS]
    by_count, by_words = [], []
    for seed in range(RANDOM_ORDERS):
        order = Random(seed).sample(unlabelled, len(unlabelled))
        by_count.append([f1_with(tagger, task, order[:count]) for count in COUNTS])
        # The text that passes the budget is included, which favours the random order.
        by_words.append(
            [f1_with(tagger, task, order[: end + 1]) for end in np.searchsorted(words_so_far(order), words)]
        )
    ours = [f1_with(tagger, task, chosen[:count]) for count in COUNTS]
    return np.array([ours, np.mean(by_count, 0), np.mean(by_words, 0)])


def plot(means: np.ndarray, path: Path) -> None:
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(5.6, 3.4), layout="constrained")
    styles = ({"color": "#1f6fb2"}, {"color": "#777777"}, {"color": "#777777", "linestyle": "--"})
    for name, curve, style in zip(CURVES, means, styles, strict=True):
        axes.plot(COUNTS, curve, marker="o", label=name, **style)
    axes.set(xlabel="Texts labelled", ylabel="Mean F1", xticks=COUNTS)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_model_options(parser)
    parser.add_argument("--pool", type=int, default=400, help="unlabelled texts for each corpus")
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    tagger, results = load(options), []
    print(f"F1 with {COUNTS} texts:", "; ".join(CURVES))
    # The domains of RAMS are too small to choose from.
    for name in options.corpora or [name for name in COMMANDS + PROSE if name != "rams"]:
        results.append(curves(tagger, tasks(options.data, name)[0], options.pool))
        print_row(name, results[-1].flatten())
    print_row("Mean", np.mean(results, 0).flatten())
    if options.plot:
        plot(np.mean(results, 0), options.plot)


if __name__ == "__main__":
    main()
