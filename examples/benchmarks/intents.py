"""Intents at 5-shot on Banking77, and how many out-of-scope messages are refused, with the default settings.

python -m benchmarks.intents --data DATA [--model base] [--supports 3] [--every 1]

The settings were chosen on HWU64 alone. `--corpus hwu64` scores that instead, with Banking77 as the other topic.
"""

import argparse
import gzip
import json
import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random
from statistics import fmean

from torch import Tensor

import fstag
from fstag.cli.common import load_tagger
from fstag.inference.sentence_encoder import SentenceEncoder
from fstag.jobs.intents import IntentClassifier

CORPORA = ("banking77", "hwu64")
OTHER_TOPIC_MESSAGES = 300
# (intents, examples of each, supports for each of --supports); None is every intent
SIZES = ((None, 5, 1), (50, 5, 1), (10, 5, 5), (3, 3, 10), (2, 3, 10))


class Remembering(SentenceEncoder):
    """Keeps the vectors of queries too, so that each message is encoded once for all supports."""

    def __call__(self, texts: Sequence[str], for_support: bool = False) -> Tensor:
        return super().__call__(texts, for_support=True)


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


def measure(
    classifier: IntentClassifier, intents: Sequence[str], test: Sequence[fstag.Example], others: Sequence[str]
) -> list[float]:
    """Accuracy with and without refusal; the shares refused of another topic, and of intents that were left out."""
    rankings = list(zip(test, classifier([example.text for example in test]), strict=True))
    in_scope = [(example.intent, ranking) for example, ranking in rankings if example.intent in intents]
    left_out = [ranking.best["name"] is None for example, ranking in rankings if example.intent not in intents]
    return [
        fmean(ranking.best["name"] == intent for intent, ranking in in_scope),
        fmean(ranking.all[0]["name"] == intent for intent, ranking in in_scope),
        fmean(ranking.best["name"] is None for ranking in classifier(others)),
        fmean(left_out) if left_out else math.nan,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", default="base")
    parser.add_argument("--corpus", choices=CORPORA, default=CORPORA[0])
    parser.add_argument("--supports", type=int, default=3, help="seeded draws of five examples per intent")
    parser.add_argument("--every", type=int, default=1, help="take only every n-th test message")
    arguments = parser.parse_args()
    model = load_tagger(arguments.model, backend="torch").model
    encoder = Remembering.of(model)
    train = read_split(arguments.data, arguments.corpus, "train")
    test = read_split(arguments.data, arguments.corpus, "test")[:: arguments.every]
    (other_corpus,) = set(CORPORA) - {arguments.corpus}
    other_test = read_split(arguments.data, other_corpus, "test")
    others = [example.text for example in Random(0).sample(other_test, OTHER_TOPIC_MESSAGES)]
    draws = [draw_shots(train, seed) for seed in range(arguments.supports)]

    print(f"{len(test)} test messages of {arguments.corpus}, and {len(others)} of {other_corpus}")
    print("| Intents × examples | Accuracy | Without refusal | Other topic refused | Left-out intents refused |")
    for count, shots, repeats in SIZES:
        random, results = Random(0), []
        for drawn in draws * repeats:
            intents = random.sample(sorted(drawn), count or len(drawn))
            schema = fstag.Schema(example for intent in intents for example in drawn[intent][:shots])
            classifier = IntentClassifier(schema, lambda: encoder, model.config.intent_settings)
            results.append(measure(classifier, intents, test, others))
        means = " | ".join(f"{100 * fmean(column):.1f}" for column in zip(*results, strict=True))
        accuracies = [100 * accuracy for accuracy, *_ in results]
        spread = f"accuracy from {min(accuracies):.1f} to {max(accuracies):.1f} over {len(results)} supports"
        print(f"| {count or len(draws[0])} × {shots} | {means} | {spread}", flush=True)


if __name__ == "__main__":
    main()
