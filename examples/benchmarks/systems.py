"""Each system by its name in the tables, and how it is trained on a fold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

import fstag
from benchmarks import baselines, span_choice
from benchmarks.folds import VALIDATION_EPISODES, Fold
from benchmarks.scoring import adapting, predictor, served
from fstag.core.examples import labels_of
from fstag.core.schema import Episode
from fstag.episodes.sources import EpisodeSource, fingerprint_of
from fstag.evaluation.reports import Predict
from fstag.training.job import new_model

PAPERS_RATE = 1e-5
_TAPNET = {"label_name_weight": 0, "reference_weight": 1}
_ALONE = {"pairwise": False}
# Name: (model, settings).
MODELS: dict[str, tuple[str, dict[str, Any]]] = {
    "SimBERT": ("proto", {"matching": "nearest", "similarity": "cosine", "decoder": "argmax"}),
    "MN": ("proto", {"matching": "sum", "similarity": "cosine", "decoder": "argmax"}),
    "WPZ": ("proto", {"similarity": "euclidean", "decoder": "argmax"}),
    "L-WPZ+CDT": ("proto", {"similarity": "dot", "label_name_weight": 0.5, "pairwise": True}),
    "TapNet": ("ltapnet", _TAPNET | {"decoder": "argmax"}),
    "TapNet+CDT": ("ltapnet", _TAPNET),
    "L-TapNet+CDT": ("ltapnet", {}),
    "DCEN": ("dcen", {}),
    "KernelCRF": ("kernel", {}),
    "L-TapNet": ("ltapnet", {"decoder": "argmax"}),
    "L-TapNet+Rule": ("ltapnet", {"decoder": "rule"}),
    "L-TapNet+CDT without label names": ("ltapnet", {"label_name_weight": 0}),
    "L-TapNet+CDT without prototypes": ("ltapnet", {"reference_weight": 1}),
    "L-TapNet+CDT without nulling": ("ltapnet", {"projection": "none"}),
    "L-TapNet+CDT without pair-wise": ("ltapnet", _ALONE),
    **{
        f"L-TapNet+CDT without pair-wise, dimension {size}": ("ltapnet", _ALONE | {"projection_dimension": size})
        for size in (16, 64, 256)
    },
    "DCEN without CAM": ("dcen", {"global_weight": 0, "local_weight": 1}),
    "DCEN without CWM": ("dcen", {"local_weight": 0, "global_weight": 1}),
    **{f"DCEN, p={share}": ("dcen", {"context_weight": share}) for share in (0, 0.25, 0.75, 1)},
}
ADAPTED, BUNDLED = "KernelCRF after adapt", "Bundled, trained on other sources"
RESCORED = "KernelCRF with rescored spans"
STATIC = ("Bi-LSTM", "WPZ over static vectors")
TRAINED_ON_FOLDS = (*STATIC, "TransferBERT", *MODELS)

# What DCEN's paper has, or may have, and the short schedule leaves out; and what the head's rate does.
_ALL_WEIGHTS, _OFFICIAL = "DCEN, all weights learning", "DCEN, official batches"
PAIRWISE_DCEN, FIVE_SHOT_DCEN = "DCEN, pair-wise", "DCEN, trained at 5-shot"
_FAST_HEAD = "DCEN, head at the trainer's default rate"
DCEN_VARIANTS = (_ALL_WEIGHTS, _OFFICIAL, PAIRWISE_DCEN, FIVE_SHOT_DCEN, _FAST_HEAD)
MODELS |= {name: ("dcen", {"pairwise": name == PAIRWISE_DCEN}) for name in DCEN_VARIANTS}
PAIRWISE_FIVE_SHOT_DCEN, EVIDENCE = "DCEN, pair-wise and trained at 5-shot", "EvidenceCRF"
MODELS |= {
    PAIRWISE_FIVE_SHOT_DCEN: ("dcen", {"pairwise": True}),
    RESCORED: ("kernel", span_choice.SETTINGS),
    EVIDENCE: ("evidence", {}),
}
ALL_SYSTEMS = (*TRAINED_ON_FOLDS, *DCEN_VARIANTS, PAIRWISE_FIVE_SHOT_DCEN, RESCORED, ADAPTED, EVIDENCE)

# Systems that differ from another only after training, and take its weights.
_WEIGHTS_OF = {"L-TapNet+Rule": "L-TapNet", ADAPTED: RESCORED}
_OFFICIAL_QUERIES = {1: 4, 5: 2}  # in a batch, by shot count
_FRESH_QUERIES, _VALIDATION_QUERIES = 12, 8


@dataclass(frozen=True)
class Budget:
    """What every system of one table gets."""

    encoder: str
    training: fstag.TrainingSettings
    official_batches: bool
    glove: Path | None
    runs: Path


@dataclass(frozen=True)
class Prepared:
    """
    Args:
        predictor: Takes the episodes to come.
        facts: Go into each of the system's rows.
        spent_folder: A checkpoint that no other system needs.
    """

    predictor: Callable[[Sequence[Episode]], Predict]
    facts: dict[str, Any]
    spent_folder: Path | None = None


def shots_of(system: str) -> tuple[int, ...]:
    """The shot counts at which a system is scored. It is trained and validated at the first."""
    return (5,) if system in (FIVE_SHOT_DCEN, PAIRWISE_FIVE_SHOT_DCEN) else (1, 5)


def with_all_weights(training: fstag.TrainingSettings) -> fstag.TrainingSettings:
    """The whole encoder and the head learn at the papers' rate."""
    return replace(training, low_rank=0, frozen_layers=0, encoder_rate=PAPERS_RATE, head_rate=PAPERS_RATE, dropout=True)


def prepare(system: str, fold: Fold, budget: Budget) -> Prepared:
    training = budget.training
    precision = training.mixed_precision
    torch.manual_seed(training.seed)
    if system == "Bi-LSTM":
        vectors = baselines.StaticVectors(budget.glove)
        return Prepared(lambda _: baselines.bi_lstm(vectors), {"steps": 0})
    if system in STATIC:
        source = _batches(fold, budget.official_batches)
        static = baselines.static_wpz(baselines.StaticVectors(budget.glove), source, _validation(fold), training)
        return Prepared(lambda _: static, {"steps": training.steps})
    if system == BUNDLED:
        return Prepared(partial(served, fstag.load(budget.encoder)), {"steps": 0})
    kind, settings = MODELS.get(_WEIGHTS_OF.get(system, system), ("proto", {}))
    model = new_model(kind, budget.encoder, settings, training.seed)
    if system == "SimBERT":
        return Prepared(partial(predictor, model, precision), {"steps": 0})
    if system == "TransferBERT":
        source, labels = _batches(fold, budget.official_batches), labels_of(fold.source_sentences())
        transfer = baselines.transfer_bert(model, source, labels, _validation(fold), training)
        return Prepared(lambda _: transfer, {"steps": training.steps})
    return _trained(system, model, fold, _own_budget(system, budget))


def _own_budget(system: str, budget: Budget) -> Budget:
    """A variant that takes the official batches in place of fresh ones takes more of them, for as many queries."""
    training = budget.training
    if system == _ALL_WEIGHTS:
        return replace(budget, training=with_all_weights(training))
    if system == _FAST_HEAD:
        return replace(budget, training=replace(training, head_rate=fstag.TrainingSettings().head_rate))
    if system in DCEN_VARIANTS and not budget.official_batches:
        times = _FRESH_QUERIES // _OFFICIAL_QUERIES[shots_of(system)[0]]
        longer = replace(training, steps=times * training.steps, validate_every=times * training.validate_every)
        return replace(budget, training=longer, official_batches=True)
    return budget


def _trained(system: str, model: fstag.FewShotTaggingModel, fold: Fold, budget: Budget) -> Prepared:
    training, shots, owner = budget.training, shots_of(system)[0], _WEIGHTS_OF.get(system, system)
    source = _batches(fold, budget.official_batches or model.config.pairwise, shots)
    validation = _validation(fold, shots)
    name = f"{Path(budget.encoder).name} {fold.domain} {owner} {fingerprint_of(training, source.fingerprint)}"
    folder = budget.runs / name.replace(" ", "_")
    result = fstag.train(model, source, folder, training, validation)
    facts = {"steps": training.steps, "validation": [[step, round(100 * f1, 1)] for step, f1 in result.curve]}
    if owner == RESCORED:
        span_choice.fit_rescorer_on_sources(model.eval(), fold)
    if model.config.span_choice == "marginals":
        facts["threshold"] = span_choice.choose_threshold(model, validation, training.mixed_precision)
    else:
        model.config.update(MODELS[system][1])
    if system == ADAPTED:
        return Prepared(lambda _: adapting(model, training.mixed_precision), facts)
    spent = None if owner in _WEIGHTS_OF.values() else folder
    return Prepared(partial(predictor, model, training.mixed_precision), facts, spent)


def _batches(fold: Fold, official: bool, shots: int = 1) -> EpisodeSource:
    if official:
        return fstag.FixedEpisodes(fold.sources(shots), _OFFICIAL_QUERIES[shots])
    return fstag.FreshEpisodes(fold.source_sentences(), (1, 1, 2, 5), _FRESH_QUERIES)


def _validation(fold: Fold, shots: int = 1) -> list[Episode]:
    episodes = fold.validation(shots)[:VALIDATION_EPISODES]
    return [replace(episode, query=episode.query[:_VALIDATION_QUERIES]) for episode in episodes]
