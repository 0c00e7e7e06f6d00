"""The steps of a run: learning from batches, validating, and saving the state."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from random import Random

import torch
from torch import Tensor
from torch.nn.parallel import DistributedDataParallel
from torch.nn.utils import clip_grad_norm_

from fstag.core.errors import InputError
from fstag.core.schema import Episode
from fstag.episodes.sources import EpisodeSource
from fstag.evaluation.reports import score_episodes
from fstag.models.base import FewShotTaggingModel
from fstag.models.collator import EpisodeCollator
from fstag.models.config import FewShotTaggingConfig
from fstag.models.serving.network import TorchNetwork
from fstag.runtime.engine import Engine
from fstag.training.folder import check_room
from fstag.training.optimizer import build_optimizer, schedule
from fstag.training.processes import Processes
from fstag.training.settings import TrainingSettings
from fstag.training.state import TrainingState
from fstag.training.tracking import watched

GRADIENT_NORM = 1.0
_HALF_TYPES = {"bf16": torch.bfloat16, "fp16": torch.float16}
_STATE_COPIES = 3  # of each trained weight: itself, and Adam's two moments


def check_descriptions(episode: Episode, config: FewShotTaggingConfig) -> None:
    if config.name_reading is None and any(label.description for label in episode.labels):
        raise InputError("this model reads no label names, so it cannot use the episodes' descriptions")


class Steps:
    """Takes `model` from where `state` stands to the end of the run."""

    def __init__(
        self,
        model: FewShotTaggingModel,
        episodes: EpisodeSource,
        held_out: list[Episode],
        settings: TrainingSettings,
        processes: Processes,
        state: TrainingState,
        folder: Path | None,
    ) -> None:
        assert model.tokenizer is not None
        self.model, self.episodes, self.held_out, self.settings = model, episodes, held_out, settings
        self.processes, self.state, self.folder = processes, state, folder
        self.collator = EpisodeCollator(model.tokenizer, model.config, query_masking=settings.query_masking)
        model.to(processes.device).zero_grad()
        self.trained = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
        self.optimizer = build_optimizer(model, settings)
        self.scaler = torch.amp.GradScaler(processes.device.type, enabled=settings.mixed_precision == "fp16")
        if state.step:
            self._load(state.weights)
            self.optimizer.load_state_dict(state.optimizer)
            self.scaler.load_state_dict(state.scaler)
        self.shared = processes.share(model)

    def finish(self, checkpoint_bytes: int) -> None:
        """Leaves the model with the weights that were best on validation, or else with the last."""
        settings, state = self.settings, self.state
        if self.folder is not None and self.processes.is_main:
            copies = _STATE_COPIES + bool(self.held_out)
            check_room(self.folder, copies * sum(weight.nbytes for weight in self.trained.values()), checkpoint_bytes)
        try:
            with watched(settings, state, self.folder, self.processes.is_main) as log:
                while not self._done():
                    figures = {"loss": self._step()}
                    state.step += 1
                    if self.held_out and (state.step % settings.validate_every == 0 or self._done()):
                        figures["validation_f1"] = self._validate()
                    if state.step % settings.save_every == 0 or self._done():
                        self._save()
                    log(figures)
        finally:
            self.model.eval().zero_grad()
            for weight in self.trained.values():
                weight.requires_grad_(True)
        self._load(state.best_weights)

    def _done(self) -> bool:
        return self.state.step >= self.settings.steps or 0 < self.settings.patience <= self.state.stale

    def _step(self) -> float:
        settings, processes = self.settings, self.processes
        self.model.train()
        self.model.encoder.train(settings.dropout)
        schedule(self.optimizer, self.state.step, settings)
        total = 0.0
        for part in range(settings.accumulation):
            batch = self._batch((self.state.step * settings.accumulation + part) * processes.count + processes.index)
            with self._exchanging_gradients(part == settings.accumulation - 1):
                with self._autocast():
                    loss = self.shared(**batch).loss / settings.accumulation
                self.scaler.scale(loss).backward()
            total += loss.item()
        self.scaler.unscale_(self.optimizer)
        norm = clip_grad_norm_(self.trained.values(), GRADIENT_NORM)
        if not self.scaler.is_enabled() and not norm.isfinite():
            raise InputError(f"the gradient is not finite at step {self.state.step + 1}; lower the learning rates")
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.optimizer.zero_grad()
        return total

    def _batch(self, number: int) -> dict[str, Tensor]:
        """Also seeds torch, so that masking and dropout follow from the batch's number."""
        torch.manual_seed(Random(f"{self.settings.seed}/{number}").getrandbits(63))
        episodes = self.episodes.batch(number, self.settings.seed)
        for episode in episodes:
            if isinstance(episode, Episode):  # a source of the user's own may give rows
                check_descriptions(episode, self.model.config)
        return {name: tensor.to(self.processes.device) for name, tensor in self.collator(episodes).items()}

    def _validate(self) -> float:
        """Every process scores its share of the episodes at once, and all get the same mean."""
        self.model.eval()
        share = self.held_out[self.processes.index :: self.processes.count]
        engine = Engine(TorchNetwork(self.model))
        with self._autocast():
            summed = sum(score_episodes(engine.predict, [episode]).f1 for episode in share)
        f1, state = self.processes.sum(summed) / len(self.held_out), self.state
        state.stale += 1
        state.curve.append((state.step, f1))
        if state.best_f1 is None or f1 > state.best_f1:
            state.best_f1, state.best_step, state.stale = f1, state.step, 0
            state.best_weights = {name: weight.detach().to("cpu", copy=True) for name, weight in self.trained.items()}
        return f1

    def _save(self) -> None:
        if self.folder is not None and self.processes.is_main:
            self.state.weights = {name: weight.detach() for name, weight in self.trained.items()}
            self.state.optimizer, self.state.scaler = self.optimizer.state_dict(), self.scaler.state_dict()
            self.state.save(self.folder)

    @torch.no_grad()
    def _load(self, weights: dict[str, Tensor]) -> None:
        for name, weight in weights.items():
            self.trained[name].copy_(weight)

    def _exchanging_gradients(self, now: bool) -> AbstractContextManager[object]:
        return self.shared.no_sync() if isinstance(self.shared, DistributedDataParallel) and not now else nullcontext()

    def _autocast(self) -> AbstractContextManager[object]:
        half = _HALF_TYPES.get(self.settings.mixed_precision)
        return torch.autocast(self.processes.device.type, half, enabled=half is not None)
