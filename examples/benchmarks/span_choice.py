"""Choosing spans by their marginals and a rescorer, with all that it needs learned from one fold."""

from dataclasses import asdict
from functools import partial

from recipes.corpora import Corpus
from recipes.mixture import Mixture, Part

import fstag
from benchmarks.folds import Fold
from benchmarks.rescoring import fit_rescorer
from benchmarks.scoring import predictor
from fstag.evaluation.reports import score_episodes

SETTINGS = {
    "span_choice": "marginals",
    "rescoring": asdict(fstag.RescoringSettings()),
    "threshold": 0.2,
    "temperature": 1.3,
    "value_bonus": 3.0,
    "tokenization": "text",
}
_POOLS = 20
_THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5)


def fit_rescorer_on_sources(model: fstag.FewShotTaggingModel, fold: Fold) -> None:
    domains: dict[str, list[fstag.Example]] = {}
    for example in dict.fromkeys(fold.source_sentences()):
        domains.setdefault(example.domain, []).append(example)
    corpus = Corpus(fold.benchmark, source="", licence="", credit="", domains=domains)
    fit_rescorer(model, Mixture([Part(corpus, 1)], large_share=1), _POOLS)


def choose_threshold(model: fstag.FewShotTaggingModel, validation: list[fstag.Episode], precision: str) -> float:
    """Decoding by marginals returns unlikely spans too. Sets the threshold that is best on the validation domain."""
    predict, scores = predictor(model, precision, validation), {}
    for threshold in _THRESHOLDS:
        scores[threshold] = score_episodes(partial(predict, threshold=threshold), validation).f1
    model.config.threshold = max(scores, key=scores.__getitem__)
    return model.config.threshold
