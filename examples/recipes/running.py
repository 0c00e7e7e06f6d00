"""Running one stage of training, after those that it needs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import torch
from benchmarks import selection
from torch import nn
from transformers import AutoModel

import fstag
from fstag.core.examples import copy_key
from fstag.core.rows import in_domain
from fstag.encoding.shapes import SHAPES_NAME
from fstag.training.job import new_model
from fstag.training.parts import keep_share
from recipes import corpora, shares
from recipes.converted import read_domains
from recipes.mixture import Mixture
from recipes.stages import STAGES, Stage
from recipes.teaching import Lessons


@dataclass(frozen=True)
class Runs:
    """
    Args:
        folder: It gets a checkpoint for each stage, or the state from which a killed one resumes.
        given: Checkpoints that stand for stages, by the stage's name.
    """

    data: Path
    folder: Path
    precision: str = "no"
    given: Mapping[str, str] = field(default_factory=dict)

    def model(self, name: str) -> fstag.FewShotTaggingModel:
        """The model that a stage ends with, trained now if it has not been."""
        location = Path(self.given.get(name, self.folder / name))
        if not (location / "config.json").exists():
            self._train(STAGES[name], location)
        return AutoModel.from_pretrained(location)

    def averaged(self, name: str, kept: float) -> fstag.FewShotTaggingModel:
        """The model that a stage ends with, with only this share of what that stage changed."""
        model = self.model(name)
        if kept < 1:
            keep_share(model, self._start(STAGES[name]).state_dict(), kept)
        return model

    def _train(self, stage: Stage, folder: Path) -> None:
        model, settings = self._start(stage), replace(stage.training, mixed_precision=self.precision)
        if not settings.low_rank:
            _learn_only_matrices(model.encoder)
        if not stage.families:
            fstag.train(model, self._snips(stage), folder, settings)
            return
        parts = shares.parts(self.data, stage.families, self._held_out, stage.without)
        mixture = Mixture(parts, large_share=stage.large_share)
        device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        lessons = Lessons(mixture, self.model(stage.teacher).to(device) if stage.teacher else None, stage.say)
        with lessons.taught_to(model):
            fstag.train(model, lessons, folder, settings)

    def _start(self, stage: Stage) -> fstag.FewShotTaggingModel:
        if isinstance(stage.start, str):
            return self.model(stage.start)
        encoder, revision = stage.start
        return new_model(stage.model, encoder, {"revision": revision, **stage.settings}, seed=0)

    def _snips(self, stage: Stage) -> fstag.EpisodeSource:
        corpus = corpora.snips(self.data)
        examples = [in_domain(example, name) for name, examples in corpus.domains.items() for example in examples]
        episodes = fstag.FreshEpisodes(examples, stage.shots, stage.queries)
        episodes.summary = [{"corpus": corpus.name}]
        return episodes

    @cached_property
    def _held_out(self) -> frozenset[str]:
        """Every text of the corpora that the checkpoints are scored on."""
        english = (f"dev/{name}" for name in selection.COMMANDS + selection.PROSE)
        foreign = {f"multilingual/{name.partition(':')[0]}" for name in selection.LANGUAGES}
        domains = (rows for name in (*english, *foreign) for rows in read_domains(self.data, name).values())
        return frozenset(copy_key(row.text) for rows in domains for row in rows)


def _learn_only_matrices(encoder: nn.Module) -> None:
    """A bundled checkpoint stores no other change to its encoder."""
    matrices = {f"{name}.weight" for name, module in encoder.named_modules() if isinstance(module, nn.Linear)}
    for name, weight in encoder.named_parameters():
        weight.requires_grad_(name in matrices or name == SHAPES_NAME)
