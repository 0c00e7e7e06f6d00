"""Intents from a few examples each: kernel ridge regression on what texts mean and how they are spelled."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypedDict

import numpy as np

from fstag.core.errors import InputError
from fstag.core.schema import Schema
from fstag.core.words import has_word, label_words
from fstag.jobs.intents.english import is_english
from fstag.jobs.intents.features import TextEncoder, text_features
from fstag.jobs.intents.negation import Negated, asking_verbs, find_negated
from fstag.jobs.intents.settings import IntentSettings
from fstag.jobs.intents.typos import Speller
from fstag.scoring import ridge
from fstag.scoring.arrays import Floats, Numbers, softmax


class Intent(TypedDict):
    """`name` is None when no intent fits, and `confidence` is then that of "none of these"."""

    name: str | None
    confidence: float


@dataclass(frozen=True)
class Ranking:
    best: Intent
    all: list[Intent]

    @classmethod
    def of(cls, intents: Iterable[Intent], none_fits: float) -> "Ranking":
        ranked = sorted(intents, key=lambda intent: -intent["confidence"])
        fits = ranked[0]["confidence"] > none_fits
        return cls(ranked[0].copy() if fits else Intent(name=None, confidence=none_fits), ranked)


def check_has_intents(schema: Schema) -> None:
    if not schema.intents:
        raise InputError(
            'the support has no intent; give examples an "intent" key, or read them from a Rasa or Snips file'
        )


class IntentClassifier:
    """Each intent's name counts as one more of its examples. "None of these" competes with a constant score.

    A text that is like no example still scores above zero, the more so the fewer intents there are to share that
    score. So the constant is the settings' floor above what such a text gets.
    """

    def __init__(self, schema: Schema, load: Callable[[], TextEncoder], settings: IntentSettings) -> None:
        check_has_intents(schema)
        examples = sorted({(example.text, example.intent) for example in schema.examples if example.intent})
        shown = [*examples, *((label_words(name), name) for name in schema.intents)]
        texts = [text for text, _ in shown]
        if examples and not is_english(texts[: len(examples)]):
            settings = replace(settings, lead_share=0.0, typos=False, negation=False)
        self._names, self._encoder, self._settings = schema.intents, load(), settings
        self._speller = Speller(texts, self._encoder.rank, settings.common_words) if settings.typos else None
        self._verbs = asking_verbs(texts if settings.negation else ())
        self._points = text_features(texts, self._encoder, settings, for_support=True)

        numbers = {name: number for number, name in enumerate(self._names)}
        intents = np.array([numbers[name] for _, name in shown])
        targets = np.eye(len(numbers), dtype=np.float32)[intents]
        looseness = [*_looseness(intents[: len(examples)], settings), *[settings.name_ridge] * len(numbers)]
        self._coefficients = ridge.solve(self._kernel(self._points), np.array(looseness, np.float32), targets)

        unrelated = self._kernel(np.zeros_like(self._points[:1])) @ self._coefficients
        floor = settings.floor + settings.floor_growth * math.log2(len(numbers))
        self._none_of_these = floor + unrelated.mean().item()

    def __call__(self, texts: Sequence[str]) -> list[Ranking]:
        if not texts:
            return []
        none_of_these = np.full(len(texts), self._none_of_these, np.float32)
        if self._speller:
            texts = list(map(self._speller, texts))
            none_of_these[list(map(self._speller.knows_no_word, texts))] += self._settings.gibberish_floor
        scores = self._scores(texts)
        if self._settings.negation:
            for row, text in enumerate(texts):
                if negated := find_negated(text):
                    scores[row] = self._without_declined(scores[row], negated)
        chances = softmax(np.column_stack([scores, none_of_these]) / self._settings.temperature)
        return [self._ranking(row[:-1], row[-1]) for row in chances.tolist()]

    def _scores(self, texts: Sequence[str]) -> Floats:
        """(texts, intents)"""
        scores: Floats = self._kernel(text_features(texts, self._encoder, self._settings)) @ self._coefficients
        scores[[not has_word(text, 0, len(text)) for text in texts]] = 0
        return scores

    def _without_declined(self, scores: Floats, negated: Negated) -> Floats:
        """A clause that negates one of the support's verbs asks for nothing: "don't reschedule" is not "cancel".

        Another declines the intents that it fits better without its negation, so "don't mail me" may be unsubscribe.
        """
        clause, affirmed, rest = self._scores([negated.clause, negated.affirmed, negated.rest])
        declined = (affirmed > clause) | bool(negated.verbs & self._verbs)
        if not declined[scores.argmax()]:
            return scores
        return rest if rest.max() > self._none_of_these else np.where(declined, 0, scores)

    def _kernel(self, features: Floats) -> Floats:
        return np.exp(self._settings.sharpness * (features @ self._points.T - 1))

    def _ranking(self, chances: list[float], none_fits: float) -> Ranking:
        intents = [Intent(name=name, confidence=chance) for name, chance in zip(self._names, chances, strict=True)]
        return Ranking.of(intents, none_fits)


def _looseness(intents: Numbers, settings: IntentSettings) -> list[float]:
    """The ridge of each example, given their intents. It is the settings' own in an intent of a small, usual size."""
    if not len(intents):
        return []
    sizes = np.bincount(intents)
    usual = np.quantile(sizes[sizes > 0], 0.25)
    return list(settings.ridge * (sizes[intents] / usual) ** settings.balance)
