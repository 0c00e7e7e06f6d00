"""Intents from a few examples: accuracy, refusals and calibration, on Banking77 and on small bots with hard messages.

python -m benchmarks.intents --data DATA [--model base] [--supports 3] [--every 1] [--set floor=0.1]

Settings are chosen with `--corpus hwu64 --bots tuning`. Without `--data`, only the bots are scored.
"""

import argparse
import gzip
import json
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random
from statistics import fmean

import numpy as np

import fstag
from benchmarks.intents_bots import KINDS, PARTS, read_bots
from fstag.jobs.intents import IntentClassifier, Lead, TextEncoder
from fstag.scoring.arrays import Floats

CORPORA = ("banking77", "hwu64")
OTHER_TOPIC_MESSAGES = 300
# (intents, examples of each, supports for each of --supports); None is every intent
SIZES = ((None, 5, 1), (10, 5, 5), (3, 3, 10))
CONFIDENCE_BINS = 10

Fit = Callable[[fstag.Schema], IntentClassifier]


class Remembering:
    """Keeps the vectors of queries too, so that each message is encoded once for all supports."""

    def __init__(self, encoder: TextEncoder) -> None:
        self._encoder, self.rank = encoder, encoder.rank

    def __call__(self, texts: Sequence[str], for_support: bool = False, lead: Lead | None = None) -> Floats:
        return self._encoder(texts, True, lead)


@cache
def read_split(data: Path, corpus: str, split: str) -> list[fstag.Example]:
    with gzip.open(data / "spans" / "intents" / f"{corpus}.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = [row for row in map(json.loads, lines) if row["split"] == split]
    return [fstag.Example(row["text"], intent=row["intent"]) for row in rows]


def draw_shots(train: Sequence[fstag.Example], seed: int) -> dict[str, list[fstag.Example]]:
    by_intent = defaultdict(list)
    for example in train:
        by_intent[example.intent].append(example)
    random, most = Random(seed), max(shots for _, shots, _ in SIZES)
    return {intent: random.sample(examples, most) for intent, examples in sorted(by_intent.items())}


def calibration_error(answers: Sequence[tuple[float, bool]]) -> float:
    """How far confidence is from the share that is right, as the mean over answers, which are binned by confidence."""
    confidences, right = np.array(answers).T
    bins = np.minimum(confidences * CONFIDENCE_BINS, CONFIDENCE_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidences - right)).sum() / len(answers))


def score_bots(fit: Fit, part: str) -> None:
    by_kind = defaultdict(list)
    for bot in read_bots(part):
        rankings = fit(bot.schema)([message.text for message in bot.messages])
        for message, ranking in zip(bot.messages, rankings, strict=True):
            by_kind[message.kind].append((ranking.best["confidence"], ranking.best["name"] in message.answers))
    everything = [answer for answers in by_kind.values() for answer in answers]
    print(f"| The bots in {part} | Messages | Errors |")
    for title, answers in [*((title, by_kind[kind]) for kind, title in KINDS.items()), ("All", everything)]:
        print(f"| {title} | {len(answers)} | {sum(not right for _, right in answers)} |")
    print(f"Calibration error: {calibration_error(everything):.3f}\n", flush=True)


def score_corpus(fit: Fit, data: Path, corpus: str, supports: int, every: int) -> None:
    test = read_split(data, corpus, "test")[::every]
    (other_corpus,) = set(CORPORA) - {corpus}
    others = [row.text for row in Random(0).sample(read_split(data, other_corpus, "test"), OTHER_TOPIC_MESSAGES)]
    draws = [draw_shots(read_split(data, corpus, "train"), seed) for seed in range(supports)]

    print(f"{len(test)} test messages of {corpus}, and {len(others)} of {other_corpus}")
    print("| Intents × examples | Accuracy | Without refusal | Other topic refused | Left-out refused | Calibration |")
    for count, shots, repeats in SIZES:
        random, answers, shares = Random(0), [], []
        for drawn in draws * repeats:
            intents = random.sample(sorted(drawn), count or len(drawn))
            classifier = fit(fstag.Schema(example for intent in intents for example in drawn[intent][:shots]))
            rankings = list(zip(test, classifier([example.text for example in test]), strict=True))
            in_scope = [(example.intent, ranking) for example, ranking in rankings if example.intent in intents]
            left_out = [ranking.best["name"] is None for example, ranking in rankings if example.intent not in intents]
            own = [(ranking.best["confidence"], ranking.best["name"] == intent) for intent, ranking in in_scope]
            accuracy = fmean(right for _, right in own)
            without_refusal = fmean(ranking.all[0]["name"] == intent for intent, ranking in in_scope)
            refused = fmean(ranking.best["name"] is None for ranking in classifier(others))
            shares.append((accuracy, without_refusal, refused, fmean(left_out) if left_out else math.nan))
            answers += own
        means = " | ".join(f"{100 * fmean(column):.1f}" for column in zip(*shares, strict=True))
        accuracies = [100 * accuracy for accuracy, *_ in shares]
        spread = f"accuracy from {min(accuracies):.1f} to {max(accuracies):.1f} over {len(shares)} supports"
        print(
            f"| {count or len(draws[0])} × {shots} | {means} | {calibration_error(answers):.3f} | {spread}", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--model", default="base")
    parser.add_argument("--corpus", choices=CORPORA, default=CORPORA[0])
    parser.add_argument("--bots", choices=PARTS, default="reported")
    parser.add_argument("--supports", type=int, default=3, help="seeded draws of five examples per intent")
    parser.add_argument("--every", type=int, default=1, help="take only every n-th test message")
    parser.add_argument("--set", nargs="+", default=(), metavar="NAME=JSON", help="fields of IntentSettings to change")
    arguments = parser.parse_args()
    snapshot = fstag.load(arguments.model)._runner.snapshot
    changes = {name: json.loads(value) for name, value in (change.split("=") for change in arguments.set)}
    encoder, settings = Remembering(snapshot.sentence_encoder()), replace(snapshot.network.settings.intents, **changes)

    def fit(schema: fstag.Schema) -> IntentClassifier:
        return IntentClassifier(schema, lambda: encoder, settings)

    score_bots(fit, arguments.bots)
    if arguments.data:
        score_corpus(fit, arguments.data, arguments.corpus, arguments.supports, arguments.every)


if __name__ == "__main__":
    main()
