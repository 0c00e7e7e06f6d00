"""A training run as a whole: what it is given, whether it resumes, and what it leaves."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path

import torch

from fstag.core.errors import InputError, InputTypeError, excerpt, located
from fstag.core.schema import Episode
from fstag.episodes.loading import check_episodes
from fstag.episodes.sources import EpisodeSource, fingerprint_of
from fstag.models.base import FewShotTaggingModel
from fstag.storage.updates import LowRank
from fstag.training.folder import STATE_NAME, check_folder, holds_finished, remove_partial_files
from fstag.training.job import centre_head
from fstag.training.parts import trained_part
from fstag.training.processes import Processes
from fstag.training.settings import TrainingSettings
from fstag.training.state import TrainingState
from fstag.training.steps import Steps, check_descriptions
from fstag.training.tracking import tracker_classes

# These may change between a killed run and its resumption.
_COSMETIC = ("log_with", "progress", "save_every")


@dataclass(frozen=True)
class TrainingResult:
    """
    Args:
        step: That of the weights kept: the best on validation, or else the last.
        curve: The step and F1 of each validation.
        update: The matrices that `low_rank` trained.
    """

    step: int
    validation_f1: float | None
    curve: list[tuple[int, float]]
    update: LowRank
    is_main_process: bool


def train(
    model: FewShotTaggingModel,
    episodes: EpisodeSource,
    output: str | os.PathLike[str] | None = None,
    settings: TrainingSettings | None = None,
    validation: object = None,
) -> TrainingResult:
    """Train `model` in place, on as many processes as were launched.

    `output` ends up a checkpoint. Until then it holds the state of the run: after Ctrl-C, an error or a kill, the same
    call goes on from there, and ends with the weights that an unbroken run would have. To that end, a call with an
    `output` that does not finish leaves `model` as it was given.

    Args:
        validation: Episodes that choose the step to keep, in any form that `FixedEpisodes` takes.
    """
    settings = settings or TrainingSettings()
    folder = None if output is None else Path(output)
    _check_arguments(model, episodes, settings, folder)
    held_out = [] if validation is None else _validation_episodes(validation, model)
    processes = Processes.join()
    if settings.mixed_precision == "fp16" and processes.device.type == "cpu":
        raise InputError("fp16 needs a GPU; use bf16 on a CPU")
    model._set_tuned(None)  # what `adapt` fitted to the features as they are now would not fit those to come
    run = _identify_run(model, episodes, held_out, settings, processes.count)
    finished = folder is not None and holds_finished(folder, run)
    state = TrainingState.resume(folder, run)
    processes.wait()
    if folder is not None and finished and not state.step:
        return _take_finished(model, folder, processes)

    if folder is not None and processes.is_main:
        remove_partial_files(folder)
    checkpoint_bytes = sum(weight.nbytes for weight in model.parameters())
    with nullcontext() if folder is None else _undone_on_failure(model):
        with _seeded(settings.seed):
            centre_head(model.to(processes.device), episodes, settings.seed)
            with trained_part(model.encoder, settings) as update:
                Steps(model, episodes, held_out, settings, processes, state, folder).finish(checkpoint_bytes)
        _record(model, episodes, held_out, state, _run_record(settings, processes.count))
        if folder is not None and processes.is_main:
            model.save_pretrained(folder)
            (folder / STATE_NAME).unlink(missing_ok=True)
    processes.wait()
    return TrainingResult(state.kept_step, state.best_f1, state.curve, update, processes.is_main)


def _check_arguments(
    model: FewShotTaggingModel, episodes: EpisodeSource, settings: TrainingSettings, folder: Path | None
) -> None:
    if model.tokenizer is None:
        raise InputError("the model has no tokenizer; set model.tokenizer, or make it with from_encoder_pretrained")
    if not hasattr(episodes, "fingerprint"):
        raise InputTypeError(f"expected FreshEpisodes(examples) or FixedEpisodes(episodes), got {excerpt(episodes)}")
    tracker_classes(settings, folder)
    if folder is not None:
        check_folder(folder)


def _validation_episodes(validation: object, model: FewShotTaggingModel) -> list[Episode]:
    """Checked against the model now, and not after the steps before the first validation."""
    with located("validation"):
        held_out = check_episodes(validation, for_training=False)
        for position, episode in enumerate(held_out):
            with located(f"episode {position}"):
                model.config.check_schema(episode.schema)
                check_descriptions(episode, model.config)
    return held_out


def _identify_run(
    model: FewShotTaggingModel,
    episodes: EpisodeSource,
    held_out: list[Episode],
    settings: TrainingSettings,
    process_count: int,
) -> str:
    """A fingerprint of all that decides the final weights."""
    # A fresh head is random, and a resumed run replaces it, so only the encoder tells which model this is.
    first_values = [float(weight.detach().flatten()[0]) for weight in model.encoder.parameters()]
    start = model.config.to_json_string(), first_values
    return fingerprint_of(start, episodes.fingerprint, held_out, _decisive(settings), process_count)


def _decisive(settings: TrainingSettings) -> dict[str, object]:
    return {name: value for name, value in asdict(settings).items() if name not in _COSMETIC}


def _run_record(settings: TrainingSettings, process_count: int) -> dict[str, object]:
    """What it takes to repeat a run, with the encoder's rate spelled out where it was left to its default."""
    return _decisive(settings) | {"encoder_rate": settings.peak_encoder_rate, "processes": process_count}


@contextmanager
def _undone_on_failure(model: FewShotTaggingModel) -> Iterator[None]:
    """Put back the weights and the config, from which a run is recognised and a low-rank update starts."""
    weights = {name: weight.to("cpu", copy=True) for name, weight in model.state_dict().items()}
    configs = [(config, dict(vars(config))) for config in (model.config, model.config.encoder_config)]
    try:
        yield
    except BaseException:
        model.load_state_dict(weights)
        for config, attributes in configs:
            vars(config).clear()
            vars(config).update(attributes)
        raise


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Seed torch, and give the caller's random state back afterwards."""
    with torch.random.fork_rng(range(torch.cuda.device_count())):
        torch.manual_seed(seed % 2**63)
        yield


def _take_finished(model: FewShotTaggingModel, folder: Path, processes: Processes) -> TrainingResult:
    stored = type(model).from_pretrained(folder)
    model.load_state_dict(stored.state_dict())
    record = model.config.provenance = stored.config.provenance
    curve = [(step, f1) for step, f1 in record.get("curve", [])]
    return TrainingResult(record["step"], record["validation_f1"], curve, {}, processes.is_main)


def _record(
    model: FewShotTaggingModel,
    episodes: EpisodeSource,
    held_out: list[Episode],
    state: TrainingState,
    run: dict[str, object],
) -> None:
    """Add this run to what the model card says. Scores of earlier weights no longer hold, and go."""
    earlier = model.config.provenance or {}
    scores = []
    if state.best_f1 is not None:
        domains = ", ".join(dict.fromkeys(episode.domain for episode in held_out))
        on = f"{len(held_out)} validation episodes of {domains}, which also chose the checkpoint"
        scores = [{"on": on, "F1": round(100 * state.best_f1, 1)}]
    model.config.provenance = {
        "run": state.run,
        "step": state.kept_step,
        "validation_f1": state.best_f1,
        "curve": list(map(list, state.curve)),
        "data": [*earlier.get("data", []), *episodes.summary],
        "training": [*earlier.get("training", []), run],
        "notes": earlier.get("notes", []),
        "scores": scores,
    }
