"""Training a small model on a larger one's emissions, beside the right tags."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.nn.functional import kl_div

import fstag
from fstag.episodes.sources import fingerprint_of
from fstag.models.base import FewShotTaggingOutput

TEMPERATURE = 2.0
TEACHERS_SHARE = 0.5  # of the loss


class Lessons:
    """Episodes that the teacher tags as they are drawn. Both models see the same words, whatever their pieces."""

    def __init__(self, episodes: fstag.EpisodeSource, teacher: fstag.FewShotTaggingModel) -> None:
        assert teacher.tokenizer is not None
        self._episodes, self._teacher = episodes, teacher.eval()
        self._collator = fstag.EpisodeCollator(teacher.tokenizer, teacher.config, with_tags=False)
        self._emissions = torch.empty(0)
        self.summary = episodes.summary
        self.fingerprint = fingerprint_of(episodes.fingerprint, "distilled", TEMPERATURE, TEACHERS_SHARE)

    @torch.no_grad()
    def batch(self, number: int, seed: int) -> list[fstag.Episode]:
        episodes = list(self._episodes.batch(number, seed))
        self._emissions = self._teacher(**self._collator(episodes)).logits
        return episodes

    @contextmanager
    def taught_to(self, student: fstag.FewShotTaggingModel) -> Iterator[None]:
        """Inside, the student's loss on the batch that was drawn last includes how far it is from the teacher."""
        with student.register_forward_hook(self._add_to_loss):
            yield

    def _add_to_loss(self, student: nn.Module, inputs: object, output: FewShotTaggingOutput) -> None:
        assert output.loss is not None and output.logits is not None and output.mask is not None
        gap = divergence(output.logits, self._emissions.to(output.logits.device), output.mask)
        output.loss = torch.lerp(output.loss, gap, TEACHERS_SHARE)


def divergence(student: Tensor, teacher: Tensor, mask: Tensor) -> Tensor:
    """Between the words' softened tag probabilities, summed over a query's words as the CRF's loss is."""
    own, wanted = ((emissions[mask] / TEMPERATURE).log_softmax(1) for emissions in (student, teacher))
    return kl_div(own, wanted, reduction="sum", log_target=True) * TEMPERATURE**2 / len(mask)
