"""From a support to all that the evidence head needs to know of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from fstag.core.tagset import INSIDE, TagSet
from fstag.scoring import ridge
from fstag.scoring.arrays import Array, Flags, Floats, Numbers, beside, namespace, unit
from fstag.scoring.evidence.points import Points, embed_names, in_context, kernels
from fstag.scoring.evidence.weights import KERNELS, ROLES, Drop, Weights, keep_all

_LEAST_RIDGE = 0.03  # keeps the systems well conditioned, whatever is learned
_WORDS_AT_ONCE = 512
_HALF_FULL_WORDS = 300  # a support of this size counts as half-way to a very large one
_LABEL_PART_GAIN = 0.3


@dataclass(frozen=True)
class Shown:
    """An encoded support, which may have no words, and the encoded words of every label's name."""

    words: Array
    tags: Numbers
    opens: Flags
    name_words: Array
    name_tags: Numbers
    label_count: int

    def members(self, words: Numbers | slice) -> Floats:
        """(words, 1 + labels): 1 in the column of each word's label, or in the first for O."""
        return _one_hot(self.tags[words], self.label_count)

    def targets(self, words: Numbers | slice) -> Floats:
        """(words, labels · ROLES + 1). The last column is all ones, so its fit says how near the support a word is."""
        roles = self._roles[words]
        by_label = (self.members(words)[:, 1:, None] * roles[:, None]).reshape(len(roles), self.label_count * ROLES)
        return np.concatenate([by_label, np.ones((len(roles), 1), np.float32)], 1)

    @cached_property
    def _roles(self) -> Flags:
        """(words, ROLES): if a word is in a span at all, whether it is inside, the first and the last."""
        begins = TagSet.kind(self.tags) != INSIDE
        return np.stack([np.ones_like(begins), begins, np.append(begins[1:], True)[: len(begins)]], 1)

    def parts(self) -> Iterator[slice]:
        """All words, in runs of bounded size. A support without words has one empty run."""
        return (slice(start, start + _WORDS_AT_ONCE) for start in range(0, len(self.tags) or 1, _WORDS_AT_ONCE))


class Fit(NamedTuple):
    centre: Points
    points: Points  # the support's words that queries are compared with
    coefficients: Array  # (KERNELS, points, labels · (ROLES + 1) + 1); see `_with_means`
    means: Array  # (1 + labels, size): the direction of the mean O word, and of each label's
    names: Array  # (labels, size)
    name_shares: Array  # (labels, 3); see `_name_shares`
    label_inputs: Array  # (labels, WIDTH): added to the network's input
    label_parts: Array  # (labels, WIDTH): multiplied by the word's part


def fit(weights: Weights, shown: Shown, max_points: int, drop: Drop = keep_all) -> Fit:
    """A support of more than `max_points` words is fitted on that many, which bounds the cost of a query."""
    support = in_context(weights, shown.words, shown.opens)
    centre = _centre(weights, support)
    kept = ridge.fair_sample(shown.tags, max_points)
    points = support.at(beside(shown.words, kept)).around(centre)
    fitted = [_regress(weights, shown, support, centre, points, kernel) for kernel in range(KERNELS)]
    coefficients = _with_means(namespace(shown.words).stack(fitted), shown.members(kept)[:, 1:])

    means = _mean_directions(shown, centre)
    names = embed_names(weights, _mean_name_words(shown))
    spread = names.shape[1] ** 0.5  # brings the values of a direction to about 1
    label_parts = drop(names * spread) @ weights.name_part + drop(means[1:] * spread) @ weights.mean_part

    counts = np.bincount(shown.tags, minlength=2 * shown.label_count + 1).astype(np.float32)
    spans, words = counts[TagSet.BEGINS], counts[TagSet.BEGINS] + counts[TagSet.INSIDES]
    facts = beside(shown.words, _facts(spans, words, len(shown.tags)))
    return Fit(
        centre,
        points,
        coefficients,
        means,
        names,
        beside(shown.words, _name_shares(spans)),
        facts @ weights.label_facts + weights.input_bias,
        _LABEL_PART_GAIN * (label_parts + weights.label_bias),
    )


def _centre(weights: Weights, support: Points) -> Points:
    """A share of what all of the support's words have in common."""
    xp, share = namespace(support.own), weights.centre_share / max(1, len(support.own))
    return Points(*(share * xp.sum(part, axis=-2, keepdims=True) for part in support))


def _regress(weights: Weights, shown: Shown, support: Points, centre: Points, points: Points, kernel: int) -> Array:
    """One kernel's coefficients (points, labels · ROLES + 1). All at once would take three times the memory."""
    looseness = namespace(shown.words).exp(weights.log_ridge[kernel]) + _LEAST_RIDGE
    to_points = partial(kernels, weights, right=points, which=kernel)
    if len(points.own) == len(shown.tags):
        return ridge.solve(to_points(points), looseness, beside(shown.words, shown.targets(slice(None))))
    parts = (
        (to_points(support.at(part).around(centre)), beside(shown.words, shown.targets(part))) for part in shown.parts()
    )
    return ridge.solve_on_sample(to_points(points), looseness, parts)


def _with_means(coefficients: Array, members: Floats) -> Array:
    """After each label's roles, put a column that gives the kernel's mean over the label's points."""
    xp, (count, labels) = namespace(coefficients), members.shape
    shares = beside(coefficients, members / members.sum(0).clip(1))
    roles = coefficients[..., :-1].reshape(KERNELS, count, labels, ROLES)
    by_label = xp.concat([roles, xp.broadcast_to(shares[..., None], (KERNELS, count, labels, 1))], axis=3)
    return xp.concat([by_label.reshape(KERNELS, count, labels * (ROLES + 1)), coefficients[..., -1:]], axis=2)


def _mean_directions(shown: Shown, centre: Points) -> Array:
    sums = (
        beside(shown.words, shown.members(part)).mT @ unit(shown.words[part] - centre.own) for part in shown.parts()
    )
    return unit(sum(sums))


def _mean_name_words(shown: Shown) -> Array:
    members = _one_hot(shown.name_tags, shown.label_count)[:, 1:]
    return beside(shown.name_words, members / members.sum(0).clip(1)).mT @ shown.name_words


def _name_shares(spans: Floats) -> Floats:
    """Three weights for the cosine to a name: one that fades with the label's spans, 1, and 1 only if it has none."""
    return np.stack([_fading(spans), np.ones_like(spans), spans == 0], 1)


def _facts(spans: Floats, words: Floats, support_words: int) -> Floats:
    """(labels, FACTS), from how many spans and words each label has. The factors bring each to about 1."""
    is_shown = spans > 0
    shortness = spans / words.clip(1)
    commonness = np.sqrt(words / max(1, support_words))
    fullness = np.full_like(spans, support_words / (support_words + _HALF_FULL_WORDS))
    return np.stack([is_shown, 2 * _fading(spans), shortness, 3 * commonness, 2 * fullness], 1)


def _fading(spans: Floats) -> Floats:
    return np.reciprocal(np.sqrt(1 + spans))


def _one_hot(tags: Numbers, label_count: int) -> Floats:
    return (TagSet.group(tags)[:, None] == np.arange(label_count + 1)).astype(np.float32)
