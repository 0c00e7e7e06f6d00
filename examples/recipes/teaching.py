"""The loss of the bundled checkpoints: the CRF's own, towards the right tags and towards a frozen teacher's."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

import fstag
from fstag.core.tagset import BEGIN, TagSet
from fstag.episodes.sources import fingerprint_of
from fstag.models import crf
from fstag.models.base import FewShotTaggingOutput
from recipes.mixture import Mixture, Origin

# An episode's loss is divided by its spans, plus this much for each query and this much more, so all count about alike.
QUERY_WEIGHT, EPISODE_WEIGHT = 0.25, 4.0


@dataclass(frozen=True)
class Say:
    """
    Args:
        shares: By the origin of a pool, the teacher's share of the target. The right tags have the rest.
        imitation: On public pools, the weight of arranging the words' vectors as the teacher does.
    """

    shares: Mapping[Origin, float]
    imitation: float


class _Lesson(NamedTuple):
    """How often the teacher expects each emission and each transition, in queries that are weighed as in the loss."""

    counts: tuple[Tensor, ...]
    features: Tensor
    share: float
    imitation: float


class Lessons:
    """Episodes that a teacher tags as they are drawn. Both models see the same words, whatever their pieces."""

    def __init__(
        self, mixture: Mixture, teacher: fstag.FewShotTaggingModel | None = None, say: Say | None = None
    ) -> None:
        self._mixture, self._teacher, self._say = mixture, teacher, say or Say({}, 0.0)
        self._collator = teacher and fstag.EpisodeCollator(teacher.tokenizer, teacher.config)
        self._lesson: _Lesson | None = None
        self.summary = mixture.summary
        self.fingerprint = fingerprint_of(mixture.fingerprint, say)

    def batch(self, number: int, seed: int) -> list[fstag.Episode]:
        episodes, origin = self._mixture.draw(number, seed)
        share, imitation = self._say.shares.get(origin, 0.0), self._say.imitation * (origin is Origin.PUBLIC)
        self._lesson = _Lesson(*self._ask_teacher(episodes), share, imitation) if share else None
        return episodes

    @contextmanager
    def taught_to(self, student: fstag.FewShotTaggingModel) -> Iterator[None]:
        """Inside, the student has this loss on the batch that was drawn last."""
        with student.register_forward_hook(self._set_loss, with_kwargs=True):
            yield

    def _ask_teacher(self, episodes: list[fstag.Episode]) -> tuple[tuple[Tensor, ...], Tensor]:
        """The gradient of a CRF's log-normaliser is its expected counts."""
        teacher = self._teacher.eval()
        batch = {name: tensor.to(teacher.device) for name, tensor in self._collator(episodes).items()}
        with torch.no_grad():
            output = teacher(**batch)
            scores = [part.requires_grad_() for part in (output.logits, *teacher.transitions(output.logits.shape[2]))]
        normalisers = crf.log_normaliser(scores[0], output.mask, crf.Transitions(*scores[1:]))
        counts = torch.autograd.grad(normalisers @ query_weights(batch), scores, materialize_grads=True)
        return counts, output.features[output.mask]

    def _set_loss(self, student: nn.Module, _: object, batch: dict[str, Tensor], output: FewShotTaggingOutput) -> None:
        weights, transitions = query_weights(batch), student.transitions(output.logits.shape[2])
        target = crf.path_score(output.logits, batch["query_tags"], output.mask, transitions) @ weights
        unlikeness = 0.0
        if (lesson := self._lesson) is not None:
            pairs = zip(lesson.counts, (output.logits, *transitions), strict=True)
            expected = sum((counts.to(scores.device) * scores).sum() for counts, scores in pairs)
            target = torch.lerp(target, expected, lesson.share)
            unlikeness = lesson.imitation * (1 - alignment(output.features[output.mask], lesson.features.to(weights)))
        output.loss = crf.log_normaliser(output.logits, output.mask, transitions) @ weights - target + unlikeness


def query_weights(batch: Mapping[str, Tensor]) -> Tensor:
    """(queries,): each one's weight in a loss that is the mean over the episodes."""
    episodes, spans = batch["query_tasks"][:, 0], (TagSet.kind(batch["query_tags"]) == BEGIN).sum(1)
    sizes = torch.bincount(episodes, spans + QUERY_WEIGHT) + EPISODE_WEIGHT
    return 1 / (sizes[episodes].float() * len(sizes))


def alignment(own: Tensor, other: Tensor) -> Tensor:
    """Linear centred kernel alignment (Kornblith et al., 2019) of two sets of vectors, which may differ in size.

    It is 1 if the words are arranged alike, up to a rotation and a scale.
    """
    own, other = own - own.mean(0), other - other.mean(0)
    return (own.T @ other).square().sum() / ((own.T @ own).norm() * (other.T @ other).norm())
