"""Fitting the rescorer's network to a trained model, on the spans that it proposes in training episodes."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

import fstag
from fstag.core.tags import example_words, word_spans
from fstag.encoding.passages import PieceSplitter
from fstag.evaluation.reports import progress_bar
from fstag.inference.decoding import Reading
from fstag.inference.engine import Engine
from fstag.models.rescoring import INPUTS, Rescorer

POOLS = 130
STEPS, STEP_SPANS, RATE, DECAY = 1000, 1024, 5e-3, 0.05
# An episode's spans weigh one over this plus its right ones, so that no large or easy episode leads.
SMOOTHING_SPANS = 50
SUREST = 1e-4


class Proposals(NamedTuple):
    """Each field has one row per span."""

    inputs: Tensor
    log_odds: Tensor
    right: Tensor
    weights: Tensor


def fit_rescorer(model: fstag.FewShotTaggingModel, episodes: fstag.EpisodeSource, pools: int = POOLS) -> None:
    assert model.rescorer is not None
    fit_network(model.rescorer, proposals(model, episodes, pools))


def proposals(model: fstag.FewShotTaggingModel, episodes: fstag.EpisodeSource, pools: int) -> Proposals:
    engine = Engine(model, PieceSplitter(model.tokenizer, model.config))
    drawn = (episode for pool in progress_bar(range(pools), "pools", True) for episode in episodes.batch(pool, seed=-2))
    parts = [part for episode in drawn for part in _proposed(engine, episode)]
    return Proposals._make(map(torch.cat, zip(*parts, strict=True)))


def _proposed(engine: Engine, episode: fstag.Episode) -> Iterator[Proposals]:
    fitted = engine.fit(episode.schema)
    rescorer = fitted.decoder.rescorer
    assert rescorer is not None
    queries = [(query, words) for query in episode.query if (words := example_words(query))]
    reading = engine.read(
        fitted, [one for query, words in queries for one in engine.splitter.passages(query.text, words)]
    )
    lengths = [len(words) for _, words in queries]
    found = fitted.decoder.candidates(list(map(Reading, *(part.split(lengths) for part in reading))))
    if any(found):
        spans = rescorer.candidates(found, lengths)
        wanted = [set(word_spans(query.spans, words)) for query, words in queries]
        right = torch.tensor([float(span in own) for one, own in zip(found, wanted, strict=True) for span, _ in one])
        weights = torch.ones_like(right) / (SMOOTHING_SPANS + right.sum())
        yield Proposals(rescorer.inputs(reading.evidence, spans), spans.scores.logit(SUREST), right, weights)


def fit_network(rescorer: Rescorer, spans: Proposals) -> None:
    """It learns on standardised inputs, and then takes their mean and spread into its first layer."""
    mean, spread = spans.inputs.mean(0), spans.inputs.std(0) + 1e-3
    inputs, weights = (spans.inputs - mean) / spread, spans.weights / spans.weights.mean()
    random = torch.Generator().manual_seed(0)
    learned = [tensor.zero_() for tensor in rescorer.buffers()]
    rescorer.hidden_weights.normal_(std=(3 * INPUTS) ** -0.5, generator=random)
    optimizer = torch.optim.AdamW([tensor.requires_grad_() for tensor in learned], RATE, weight_decay=DECAY)
    rates = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, STEPS)
    for rows in torch.randint(len(inputs), (STEPS, STEP_SPANS), generator=random):
        log_odds = spans.log_odds[rows] + rescorer(inputs[rows])
        binary_cross_entropy_with_logits(log_odds, spans.right[rows], weights[rows]).backward()
        optimizer.step()
        optimizer.zero_grad()
        rates.step()
    for tensor in learned:
        tensor.requires_grad_(False)
    rescorer.hidden_weights /= spread[:, None]
    rescorer.hidden_bias -= mean @ rescorer.hidden_weights
