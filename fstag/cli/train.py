"""fstag train"""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from fstag.cli import common
from fstag.training import inputs
from fstag.training.folder import check_folder
from fstag.training.settings import TrainingSettings as Settings

VALIDATION_EPISODES = 20

Kind = Literal["evidence", "ltapnet", "dcen", "kernel", "proto"]


def _option(panel: str, help: str, **more: Any) -> Any:
    return typer.Option(help=help, rich_help_panel=panel, **more)


def train(
    encoder: Annotated[str, typer.Option(help="A text encoder's Hub id or folder.")],
    sources: Annotated[list[Path], typer.Option("--train", help="Examples or episodes. Repeat it for more domains.")],
    output: Annotated[Path, typer.Option(help="Ends up a checkpoint. After a kill, the same command resumes.")],
    model: Annotated[Kind, typer.Option(help="Which model. The bundled checkpoints are evidence.")] = "evidence",
    model_settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A setting of the model, as in pairwise=false."),
    ] = None,
    steps: Annotated[int, typer.Option(help="Optimiser steps.")] = Settings.steps,
    validation: Annotated[Path | None, typer.Option(help="Examples or episodes that choose the best step.")] = None,
    push_to_hub: Annotated[str | None, typer.Option(metavar="REPO", help="Upload the checkpoint when done.")] = None,
    private: Annotated[bool, typer.Option("--private", help="Create that repository as private.")] = False,
    seed: common.Seed = Settings.seed,
    fixed_episodes: Annotated[
        bool, typer.Option("--fixed-episodes", help="Use episode files as they stand.", rich_help_panel="Episodes")
    ] = False,
    shots: Annotated[
        list[int] | None, _option("Episodes", "Repeat it for a mix. By default 1, 2 and 5; pair-wise, 1.")
    ] = None,
    queries: Annotated[int | None, _option("Episodes", "Per episode. By default 12; pair-wise, 4.")] = None,
    batch_size: Annotated[int, _option("Episodes", "Episodes per batch.")] = 1,
    keep_longest: common.KeepLongest = False,
    accumulation: Annotated[int, _option("Learning", "Batches per step and process.")] = Settings.accumulation,
    encoder_rate: Annotated[float | None, _option("Learning", "By default 5e-5, or 5e-4 with --low-rank.")] = None,
    head_rate: Annotated[float, _option("Learning", "For the head's vectors and matrices.")] = Settings.head_rate,
    scalar_rate: Annotated[float, _option("Learning", "For transitions and scales.")] = Settings.scalar_rate,
    layer_decay: Annotated[float, _option("Learning", "A layer's share of the rate above it.")] = Settings.layer_decay,
    frozen_layers: Annotated[
        int, _option("Learning", "Never train the embeddings and this many lowest layers.")
    ] = Settings.frozen_layers,
    frozen_steps: Annotated[int, _option("Learning", "Freeze the encoder this long.")] = Settings.frozen_steps,
    unfreeze_every: Annotated[
        int, _option("Learning", "Then thaw a layer per this many steps.")
    ] = Settings.unfreeze_every,
    low_rank: Annotated[int, _option("Learning", "Train a LoRA update of this rank.")] = Settings.low_rank,
    dropout: Annotated[bool, _option("Learning", "The encoder's dropout.")] = Settings.dropout,
    mixed_precision: Annotated[Literal["no", "bf16", "fp16"], _option("Learning", "For the encoder.")] = "no",
    validate_every: Annotated[int, _option("Watching", "Steps between validations.")] = Settings.validate_every,
    validation_episodes: Annotated[
        int, _option("Watching", "The most to score per domain.", min=1)
    ] = VALIDATION_EPISODES,
    patience: Annotated[int, _option("Watching", "Stop after this many with no gain; 0 never.")] = Settings.patience,
    save_every: Annotated[int, _option("Watching", "Steps between saves for resuming.")] = Settings.save_every,
    log_with: Annotated[list[str] | None, _option("Watching", "An Accelerate tracker, such as tensorboard.")] = None,
) -> None:
    """Train a model on episodes from one or more source domains."""
    settings = Settings(
        steps=steps,
        accumulation=accumulation,
        encoder_rate=encoder_rate,
        head_rate=head_rate,
        scalar_rate=scalar_rate,
        layer_decay=layer_decay,
        frozen_layers=frozen_layers,
        frozen_steps=frozen_steps,
        unfreeze_every=unfreeze_every,
        low_rank=low_rank,
        dropout=dropout,
        mixed_precision=mixed_precision,
        validate_every=validate_every,
        patience=patience,
        save_every=save_every,
        seed=seed,
        log_with=tuple(log_with or ()),
    )
    chosen = inputs.parse_settings(model_settings or ())
    check_folder(output)
    shape = inputs.EpisodeShape.for_model(model, chosen, shots, queries, batch_size)
    if fixed_episodes:
        episodes = inputs.fixed_episodes(sources, shape, seed, keep_longest)
    else:
        episodes = inputs.fresh_episodes(sources, shape, keep_longest)
    held_out = validation and inputs.validation_episodes(validation, validation_episodes, seed, keep_longest)

    # Only now is torch imported, which takes seconds.
    from fstag.training import job, loop

    trained = job.new_model(model, encoder, chosen, seed)
    if model == "evidence" and "word_shapes" not in chosen:
        job.add_shapes_if_uncased(trained)
    result = loop.train(trained, episodes, output, settings, held_out)
    if result.is_main_process:
        score = "" if result.validation_f1 is None else f", with a validation F1 of {100 * result.validation_f1:.1f}"
        common.note(f"Saved step {result.step} to {output}{score}")
        if push_to_hub:
            common.note(f"Pushed: {trained.push_to_hub(push_to_hub, private=private or None)}")
