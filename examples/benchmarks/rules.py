"""What known values cost in time, and what they add to F1 at each `value_bonus`.

python -m benchmarks.rules --data DATA [--model small] [speed] [bonus]
"""

import argparse
import string
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from statistics import fmean

from recipes.converted import read_domains

from benchmarks.supports import first_shots
from fstag import Example, Tagger
from fstag.cli.common import load_tagger
from fstag.core.examples import copy_key, labels_of
from fstag.core.words import has_word

VALUES = 100_000
TIMED_SENTENCES = 100
BONUSES = (0, 2, 3, 4, 5, 7, 10)
DOMAINS = (("topv2", "navigation"), ("topv2", "music"), ("web_text", "email"), ("sec_filings", "loan agreements"))
SHOTS, TESTED = 5, 80
# A real list has a few everyday words, as "Nice" and "Reading" are among towns.
EVERYDAY_WORDS = 2


def read_split(data: Path, corpus: str, domain: str) -> tuple[list[Example], list[Example], list[Example]]:
    """A support, test sentences, and the other sentences."""
    distinct = {copy_key(row.text): row for row in read_domains(data, f"dev/{corpus}")[domain]}
    rows = Random(0).sample(list(distinct.values()), len(distinct))
    return first_shots(rows[TESTED:], SHOTS), rows[:TESTED], rows[TESTED:]


def values_in(examples: Sequence[Example]) -> dict[str, list[str]]:
    values = defaultdict(list)
    for example in examples:
        for start, end, label in example.spans:
            values[label].append(example.text[start:end])
    return values


def everyday_words(examples: Sequence[Example]) -> list[str]:
    """The words outside all spans, each as often as it occurs."""
    gaps = (
        example.text[start:end]
        for example in examples
        for start, end in zip(
            [0, *(span.end for span in example.spans)], [*(span.start for span in example.spans), None], strict=True
        )
    )
    return [word for gap in gaps for word in gap.split() if len(word) > 3 and has_word(word, 0, len(word))]


def bonus(tagger: Tagger, data: Path) -> None:
    """The values are those of the domain's other sentences, so some test values are unknown, and some ambiguous."""
    random, tasks = Random(0), []
    for corpus, domain in DOMAINS:
        support, tested, others = read_split(data, corpus, domain)
        words = everyday_words(others)
        known = {name: values + random.sample(words, EVERYDAY_WORDS) for name, values in values_in(others).items()}
        tasks.append((support, {name: {"values": values} for name, values in known.items()}, tested))
    print("F1 on", ", ".join(" ".join(pair) for pair in DOMAINS))
    for added in BONUSES:
        tagger.model.config.value_bonus = added
        tagger = tagger.with_model(tagger.model)
        scores = [100 * tagger.bind(support=shown, labels=known).evaluate(tested).f1 for shown, known, tested in tasks]
        print(f"value_bonus {added}:", *(f"{f1:.1f}" for f1 in scores), f"mean {fmean(scores):.1f}", flush=True)


def speed(tagger: Tagger, data: Path) -> None:
    """CPU time for one sentence. The cases take turns, and none is given a text that another has seen."""
    support, _, others = read_split(data, *DOMAINS[0])
    label, random = max(labels_of(support), key=lambda name: len(values_in(others)[name])), Random(0)
    values = set(values_in(others)[label])
    while len(values) < VALUES:
        words = ("".join(random.choices(string.ascii_lowercase, k=7)) for _ in range(random.randint(1, 3)))
        values.add(" ".join(words))
    plain = tagger.bind(support=support)
    knowing = plain.bind(labels={label: {"values": values}})
    other_support = [*support, next(row for row in others if row not in support)]
    cases: dict[str, list[Callable[[str], object]]] = {
        "the bound support": [plain, knowing],
        "another support in the call": [
            lambda text: plain(text, support=other_support),
            lambda text: knowing(text, support=other_support),
        ],
    }
    for number, (name, calls) in enumerate(cases.items()):
        for call in calls:
            call("warm up")
        seconds = [0.0, 0.0]
        for turn, row in enumerate(others[-TIMED_SENTENCES:]):
            for side in (turn % 2, 1 - turn % 2):
                started = time.process_time()
                calls[side](f"{row.text} {2 * number + side}")
                seconds[side] += time.process_time() - started
        without, with_values = (1000 * total / TIMED_SENTENCES for total in seconds)
        print(f"{name}: {without:.2f} ms, and {with_values:.2f} with {VALUES:,} values: {with_values / without:.3f}")


PARTS = {"speed": speed, "bonus": bonus}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", default="small")
    parser.add_argument("--backend", default="auto")
    arguments = parser.parse_args()
    tagger = load_tagger(arguments.model, backend=arguments.backend)
    for part in arguments.parts:
        PARTS[part](tagger, arguments.data)


if __name__ == "__main__":
    main()
