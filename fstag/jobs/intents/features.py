"""A text as one vector: what it means, what its leading words mean, and how it is spelled."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import regex

from fstag.jobs.intents.english import leading_words
from fstag.jobs.intents.settings import IntentSettings
from fstag.scoring.arrays import Floats, unit

_WORD_OR_EMOJI = regex.compile(r"\w+|\p{So}")
_SENTENCE = regex.compile(r"[^.!?;\n]+")


@dataclass(frozen=True)
class Lead:
    """Weighs the words that say what is to be done, as a sentence's mean vector mostly says what it is about.

    In each sentence the first of them weighs 1, and each later one `decay` times as much as the one before.
    """

    decay: float

    def __call__(self, text: str) -> Floats:
        """A weight for each character."""
        weights = np.zeros(len(text), np.float32)
        for sentence in _SENTENCE.finditer(text):
            for place, (_, start, end) in enumerate(leading_words(sentence[0])):
                weights[sentence.start() + start : sentence.start() + end] = self.decay**place
        return weights


class TextEncoder(Protocol):
    def __call__(self, texts: Sequence[str], for_support: bool = False, lead: Lead | None = None) -> Floats:
        """(texts, 1 or 2, size), at unit length: each text's mean piece, and then its mean under `lead`'s weights."""

    def rank(self, word: str) -> int | None:
        """The word's place in the vocabulary, which is roughly by frequency. None if it is not there whole."""


def text_features(
    texts: Sequence[str], encoder: TextEncoder, settings: IntentSettings, for_support: bool = False
) -> Floats:
    """The product of two rows is the weighted mean of their cosines in meaning and in spelling."""
    lead = Lead(settings.lead_decay) if settings.lead_share else None
    shares = [1 - settings.lead_share, settings.lead_share] if lead else [1.0]
    scales = np.array([(share * (1 - settings.spelling_share)) ** 0.5 for share in shares], np.float32)
    meanings = encoder(texts, for_support, lead) * scales[:, None]
    spellings = _spelling_vectors(texts, settings) * settings.spelling_share**0.5
    return np.concat([meanings.reshape(len(texts), -1), spellings], axis=1)


def _spelling_vectors(texts: Sequence[str], settings: IntentSettings) -> Floats:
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
