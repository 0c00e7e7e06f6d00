"""Fitting KernelCRF's rescorer to a trained model, on the spans that it proposes in training episodes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

import fstag
from fstag.core.tags import example_words, word_spans
from fstag.evaluation.reports import progress_bar
from fstag.models.rescoring.network import INPUTS, Rescorer
from fstag.models.serving.network import TorchHead, TorchNetwork
from fstag.runtime.engine import Engine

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


def fit_rescorer(model: fstag.FewShotTaggingModel, episodes: fstag.EpisodeSource, pools: int) -> None:
    assert model.rescorer is not None
    fit_network(model.rescorer, proposals(model, episodes, pools))


def proposals(model: fstag.FewShotTaggingModel, episodes: fstag.EpisodeSource, pools: int) -> Proposals:
    """Episodes with a label that has no example are passed over: a fold's model has no name term."""
    engine = Engine(TorchNetwork(model.eval()))
    batches = (episodes.batch(pool, seed=-2) for pool in progress_bar(range(pools), "pools", True))
    drawn = (one for batch in batches for one in batch if len(one.schema.shown_labels) == len(one.schema.labels))
    parts = [part for episode in drawn for part in _proposed(engine, episode)]
    return Proposals._make(map(torch.cat, zip(*parts, strict=True)))


def _proposed(engine: Engine, episode: fstag.Episode) -> Iterator[Proposals]:
    head = engine.fit(episode.schema).head
    assert isinstance(head, TorchHead) and head.rescorer is not None and head.marginals is not None
    queries = [(query, words) for query in episode.query if (words := example_words(query))]
    passages = [one for query, words in queries for one in engine.splitter.passages(query.text, words)]
    lengths = [len(words) for _, words in queries]
    reading = head.read(passages, np.concat([np.arange(length) == 0 for length in lengths]))
    found = head.marginals(np.split(reading.emissions, np.cumsum(lengths)[:-1]), engine.settings.least_score)
    if any(found):
        spans = head.rescorer.candidates(found, lengths)
        wanted = [set(word_spans(query.spans, words)) for query, words in queries]
        right = torch.tensor([float(span in own) for one, own in zip(found, wanted, strict=True) for span, _ in one])
        weights = torch.ones_like(right) / (SMOOTHING_SPANS + right.sum())
        inputs = head.rescorer.inputs(torch.as_tensor(reading.notes, device=spans.scores.device), spans)
        yield Proposals(inputs, spans.scores.logit(SUREST), right, weights)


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
