"""Intents from a few examples each: kernel ridge regression on what texts mean and how they are spelled."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypedDict

import numpy as np
import regex

from fstag.core.errors import InputError, check_count, check_number, expect, settings_from
from fstag.core.schema import Schema
from fstag.core.words import has_word, label_words
from fstag.scoring import ridge
from fstag.scoring.arrays import Floats, softmax, unit

_WORD_OR_EMOJI = regex.compile(r"\w+|\p{So}")


# (texts, whether they are a support's) -> their vectors at unit length
EncodeTexts = Callable[[Sequence[str], bool], Floats]


@dataclass(frozen=True)
class IntentSettings:
    """The defaults were chosen on HWU64.

    Args:
        encoder: The Hub id or folder of a sentence encoder that pools by the mean.
        revision: The encoder's. That of the default encoder is pinned.
        int8: Under the backend "onnx-int8", it runs in 8 bits too.
        part_pieces: A longer text is read in parts, whose vectors are averaged.
        spelling_share: The weight of the cosine between character n-grams, beside that between sentence vectors.
        spelling_size: How many places the n-grams are hashed to.
        sharpness: Of the kernel exp(sharpness·(cosine - 1)).
        ridge: How loosely the examples are fitted; `name_ridge` is the same for the intents' names.
        floor: No intent fits a text on which none scores this much more than on a text that is like no example.
        temperature: Divides the scores before they become confidences.
    """

    encoder: str = "sentence-transformers/all-mpnet-base-v2"
    revision: str | None = None
    int8: bool = False
    part_pieces: int = 128
    spelling_share: float = 0.15
    spelling_size: int = 2048
    shortest_gram: int = 3
    longest_gram: int = 5
    sharpness: float = 2.0
    ridge: float = 0.3
    name_ridge: float = 0.1
    floor: float = 0.1
    temperature: float = 0.05

    @classmethod
    def of(cls, given: object) -> "IntentSettings":
        """From a config's `intents`."""
        return settings_from(cls, "intents", given)

    def __post_init__(self) -> None:
        expect(self.encoder, str, "a Hub id or a folder as the encoder of intents")
        if self.revision is None and self.encoder == IntentSettings.encoder:
            object.__setattr__(self, "revision", "e8c3b32edf5434bc2275fc9bab85f82640a19130")
        expect(self.int8, bool, "True or False for int8")
        check_count("part_pieces", self.part_pieces, 8)
        check_number("spelling_share", self.spelling_share)
        for name in ("spelling_size", "shortest_gram", "longest_gram"):
            check_count(name, getattr(self, name))
        for name in ("sharpness", "ridge", "name_ridge", "temperature"):
            check_number(name, getattr(self, name), 1e-3, 100)
        check_number("floor", self.floor, -1, 1)


class Intent(TypedDict):
    """`name` is None when no intent fits, and `confidence` is then that of "none of these"."""

    name: str | None
    confidence: float


@dataclass(frozen=True)
class Ranking:
    best: Intent
    all: list[Intent]


class IntentClassifier:
    """Each intent's name counts as one more of its examples. "None of these" competes with a constant score.

    A text that is like no example still scores above zero, the more so the fewer intents there are to share that
    score. So the constant is the settings' floor above what such a text gets.
    """

    def __init__(self, schema: Schema, load: Callable[[], EncodeTexts], settings: IntentSettings) -> None:
        if not schema.intents:
            raise InputError(
                'the support has no intent; give examples an "intent" key, or read them from a Rasa or Snips file'
            )
        self._names, self._encoder, self._settings = schema.intents, load(), settings
        examples = sorted({(example.text, example.intent) for example in schema.examples if example.intent})
        shown = [*examples, *((label_words(name), name) for name in self._names)]
        numbers = {name: number for number, name in enumerate(self._names)}
        self._points = self._features([text for text, _ in shown], for_support=True)

        targets = np.eye(len(numbers), dtype=np.float32)[[numbers[name] for _, name in shown]]
        looseness = np.repeat(
            np.array([settings.ridge, settings.name_ridge], np.float32), [len(examples), len(numbers)]
        )
        self._coefficients = ridge.solve(self._kernel(self._points), looseness, targets)

        unrelated = self._kernel(np.zeros_like(self._points[:1])) @ self._coefficients
        self._none_of_these = settings.floor + unrelated.mean().item()

    def __call__(self, texts: Sequence[str]) -> list[Ranking]:
        if not texts:
            return []
        scores = self._kernel(self._features(texts)) @ self._coefficients
        scores[[not has_word(text, 0, len(text)) for text in texts]] = 0
        with_none = np.pad(scores, ((0, 0), (0, 1)), constant_values=self._none_of_these)
        return [self._ranking(row[:-1], row[-1]) for row in softmax(with_none / self._settings.temperature).tolist()]

    def _features(self, texts: Sequence[str], for_support: bool = False) -> Floats:
        """The product of two rows is the weighted mean of their cosines in meaning and in spelling."""
        share = self._settings.spelling_share
        meanings, spellings = self._encoder(texts, for_support), spelling_vectors(texts, self._settings)
        return np.concat([meanings * (1 - share) ** 0.5, spellings * share**0.5], axis=1)

    def _kernel(self, features: Floats) -> Floats:
        return np.exp(self._settings.sharpness * (features @ self._points.T - 1))

    def _ranking(self, chances: list[float], none_fits: float) -> Ranking:
        intents = [Intent(name=name, confidence=chance) for name, chance in zip(self._names, chances, strict=True)]
        intents.sort(key=lambda intent: -intent["confidence"])
        fits = intents[0]["confidence"] > none_fits
        return Ranking(intents[0].copy() if fits else Intent(name=None, confidence=none_fits), intents)


def spelling_vectors(texts: Sequence[str], settings: IntentSettings) -> Floats:
    """(texts, size), at unit length: the character n-grams of each text's words, hashed to a place and a sign."""
    vectors = np.zeros((len(texts), settings.spelling_size), np.float32)
    lengths = range(settings.shortest_gram, settings.longest_gram + 1)
    for vector, text in zip(vectors, texts, strict=True):
        words = {f" {word} " for word in _WORD_OR_EMOJI.findall(text.casefold())}
        grams = {
            word[start : start + size] for word in words for size in lengths for start in range(len(word) - size + 1)
        }
        hashes = np.array([zlib.crc32(gram.encode()) for gram in grams], np.int64)
        np.add.at(vector, hashes % len(vector), np.where(hashes >> 31, 1, -1))
    return unit(vectors)
