"""Keeping scores honest: none is taken on a sentence that the tagger has learned from."""

import hashlib
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fstag.core.errors import InputError
from fstag.core.examples import Example, copy_key

# How a model's record of its training data names a user's examples.
ADAPTED_CORPUS = "A user's examples, by adapt"


def digests(examples: Iterable[Example]) -> frozenset[str]:
    """Copies of a text have the same one."""
    keys = (copy_key(example.text).encode(errors="replace") for example in examples)
    return frozenset(hashlib.blake2b(key, digest_size=8).hexdigest() for key in keys)


def is_adapted(provenance: Mapping[str, Any] | None) -> bool:
    return any(row.get("corpus") == ADAPTED_CORPUS for row in (provenance or {}).get("data", []))


@dataclass(frozen=True)
class Learned:
    """Whether the weights were adapted to a user's texts, and the digests of those, as far as they were saved."""

    is_adapted: bool
    texts: frozenset[str]

    def check_unlearned(self, examples: Sequence[Example]) -> None:
        """Folds can keep an example out of the support, but not out of the weights."""
        if self.is_adapted and (not self.texts or self.texts & digests(examples)):
            raise InputError(
                "cross-validation would test this adapted tagger on what it has learned; cross-validate the tagger "
                "that it was adapted from, or evaluate it on other examples"
            )

    def unseen(self, support: Sequence[Example], tested: Sequence[Example]) -> list[Example]:
        """The test examples that are neither in the support nor learned."""
        seen = self.texts | digests(support)
        kept = [example for example in tested if not digests([example]) <= seen]
        if not kept:
            raise InputError(
                "every test example is one that the tagger has been shown; evaluate it on other examples, or "
                "cross-validate"
            )
        if len(kept) < len(tested):
            left_out = len(tested) - len(kept)
            warnings.warn(
                f"{left_out} test examples are left out of the score, as the tagger has been shown them", stacklevel=4
            )
        return kept
