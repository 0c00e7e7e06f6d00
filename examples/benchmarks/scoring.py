"""Scoring a system on the official episodes: F1, and accuracy by tag bigram."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import torch

import fstag
from fstag.core.examples import Example, Span
from fstag.core.schema import Episode, Schema
from fstag.core.tags import tagged_tokens
from fstag.core.words import split_words
from fstag.evaluation.reports import Predict, score_episodes
from fstag.models.base import FewShotTaggingModel
from fstag.models.serving.network import TorchNetwork
from fstag.runtime.engine import Engine
from fstag.training.processes import default_device

DTYPES = {"bf16": torch.bfloat16, "fp16": torch.float16, "no": torch.float32}
DEVICE = default_device()


def predictor(model: FewShotTaggingModel, precision: str, episodes: Sequence[Episode] = ()) -> Predict:
    """The tagger's engine, with the model's encoder cast to `precision`. `episodes` are encoded in bulk first."""
    assert model.tokenizer is not None
    model.to(DEVICE, DTYPES[precision]).eval()
    return _after_encoding(Engine(TorchNetwork(model)), episodes)


def served(tagger: fstag.Tagger, episodes: Sequence[Episode]) -> Predict:
    """The same for a tagger that `fstag.load` gave, on its own backend."""
    with tagger._running() as caches:
        return _after_encoding(caches.engine, episodes)


def _after_encoding(engine: Engine, episodes: Sequence[Episode]) -> Predict:
    """Episodes share many sentences, and each is encoded only once."""
    if episodes and not engine.settings.pairwise:
        texts = sorted({example.text for episode in episodes for example in episode.support + episode.query})
        passages = [passage for text in texts for passage in engine.splitter.passages(text, split_words(text))]
        engine.sentences.of_passages(passages, for_support=True)
    return engine.predict


def adapting(model: FewShotTaggingModel, precision: str) -> Predict:
    """Fine-tunes a copy of the model on each support set, as `adapt` does by default."""
    tagger = fstag.Tagger(model, backend="torch")

    def predict(schema: Schema, queries: Sequence[Example]) -> list[list[Span]]:
        return predictor(fstag.adapt(tagger.bind(support=schema), progress=False).model, precision)(schema, queries)

    return predict


def bigrams(example: Example, predicted: Sequence[Span]) -> Iterator[tuple[str, bool]]:
    """Each pair of neighbouring tags by its kind (Hou et al., table 6), and whether both were right."""
    truth, guess = (tagged_tokens(each)[1] for each in (example, replace(example, spans=tuple(predicted))))
    for wanted, found in zip(pairwise(truth), pairwise(guess), strict=True):
        kind = f"{wanted[0][0]}-{wanted[1][0]}"
        yield "I-B/B-B" if kind in ("I-B", "B-B") else kind, wanted == found


def evaluate(predict: Predict, episodes: Sequence[Episode]) -> dict[str, Any]:
    pairs: Counter[tuple[str, bool]] = Counter()

    def watched(schema: Schema, queries: Sequence[Example]) -> list[list[Span]]:
        predicted = predict(schema, queries)
        pairs.update(pair for query, spans in zip(queries, predicted, strict=True) for pair in bigrams(query, spans))
        return predicted

    f1 = score_episodes(watched, episodes, progress=True).f1
    kinds = sorted({kind for kind, _ in pairs})
    accuracy = {kind: round(100 * pairs[kind, True] / (pairs[kind, True] + pairs[kind, False]), 1) for kind in kinds}
    return {"f1": round(100 * f1, 2), "episodes": len(episodes), "bigram_accuracy": accuracy}
