"""Time and peak memory as the input grows. Each case runs in a process of its own (Linux).

python -m benchmarks.scale --data DATA [--model base] [--backend auto] CASE...

The cases are such as bulk:2000, text:100000, labels:2000000, support:5000 and churn:3000.
"""

import argparse
import multiprocessing
import resource
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import fstag
from benchmarks.selection import tasks
from benchmarks.speed import seconds, weather
from fstag.core import limits


def peak() -> str:
    return f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB"


def measure(case: str, data: Path, model: str, backend: str) -> str:
    kind, size = case.split(":")[0], int(case.split(":")[1])
    support, texts = weather(data)
    # A number at the end keeps repeated sentences distinct, so that none is encoded for free.
    endless = (f"{text.strip()} {number}" for number, text in enumerate(cycle(texts)))
    tagger = fstag.load(model, support=support, backend=backend)
    tagger(texts[0])
    result = f"{case}: {peak()} after the first call; "
    if kind == "bulk":
        result += f"{size / seconds(lambda: sum(1 for _ in tagger(islice(endless, size)))):.0f} sentences/s"
    elif kind == "text":
        result += f"{seconds(partial(tagger, '. '.join(islice(endless, size // 20))[:size])):.1f} s"
    elif kind == "labels":  # a text of this size, and the most labels that there can be
        examples = [f"rain in [City {number}](place {number})" for number in range(limits.LABELS)]
        text = ". ".join(islice(endless, size // 20))[:size]
        result += f"{seconds(partial(tagger, text, support=examples)):.1f} s"
    elif kind == "support":  # movie questions, with its labels split up to make 200
        examples = [
            replace(each, spans=tuple(span._replace(label=f"{span.label} {number % 17}") for span in each.spans))
            for number, each in enumerate(tasks(data, "mit_movie")[0].rest[:size])
        ]
        tagger = tagger.bind(support=examples)
        result += f"{len(tagger.labels)} labels, first call {seconds(partial(tagger, texts[0])):.0f} s, "
        result += f"then {1000 * median(seconds(partial(tagger, text)) for text in texts[:30]):.0f} ms a sentence"
    elif kind == "churn":  # a new text and a new support set for every call
        for number, text in enumerate(islice(endless, size), 1):
            tagger(text, support=[f"rain in [City {number}](city)", *support[: number % 5]])
            result += f"{peak()} after {number} calls, " if number in (size // 10, size // 2) else ""
        result += "at the end"
    else:
        raise ValueError(f"unknown case {case}")
    return f"{result}, {peak()}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", default="base")
    parser.add_argument("--backend", default="auto")
    arguments = parser.parse_args()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as processes:
        run = partial(measure, data=arguments.data, model=arguments.model, backend=arguments.backend)
        for line in processes.map(run, arguments.cases):
            print(line, flush=True)


if __name__ == "__main__":
    main()
