"""Choosing spans as the bundled checkpoints do, with all that it needs learned from one fold."""

from dataclasses import replace

from recipes import bundle, mixture
from recipes.corpora import Corpus
from recipes.rescoring import fit_rescorer

import fstag
from benchmarks.folds import Fold
from benchmarks.scoring import predictor
from fstag.evaluation.reports import score_episodes

SETTINGS = bundle.SCORING | {"tokenization": "text"}
_POOLS = 20
_POOL_STYLE = replace(mixture.LARGE, names=False, lists=False)  # a fold's model has no name term
_THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5)


def fit_rescorer_on_sources(model: fstag.FewShotTaggingModel, fold: Fold) -> None:
    domains: dict[str, list[fstag.Example]] = {}
    for example in dict.fromkeys(fold.source_sentences()):
        domains.setdefault(example.domain, []).append(example)
    corpus = Corpus(fold.benchmark, source="", licence="", credit="", domains=domains)
    fit_rescorer(model, mixture.Mixture([(corpus, 1)], _POOL_STYLE), _POOLS)


def choose_threshold(model: fstag.FewShotTaggingModel, validation: list[fstag.Episode], precision: str) -> float:
    """Decoding by marginals returns unlikely spans too. Sets the threshold that is best on the validation domain."""
    predict, scores = predictor(model, precision, validation), {}
    for threshold in _THRESHOLDS:
        model.config.threshold = threshold
        scores[threshold] = score_episodes(predict, validation).f1
    model.config.threshold = max(scores, key=scores.__getitem__)
    return model.config.threshold
