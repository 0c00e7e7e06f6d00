"""Saving a checkpoint to a folder, in place of an earlier one and beside whatever else is there."""

import errno
import os
import shutil
from pathlib import Path
from typing import Any

from transformers import PreTrainedModel

from fstag.core.errors import InputTypeError
from fstag.io.files import staged_folder
from fstag.runtime import layout
from fstag.storage import updates
from fstag.storage.hub import PUSH_OPTIONS, push
from fstag.storage.ownership import Destination
from fstag.storage.writing import Companions, as_os_errors, write_card, write_checkpoint, write_config

_MEGABYTE = 1_000_000


def save(
    model: PreTrainedModel, folder: str | os.PathLike[str], companions: Companions | None, options: dict[str, Any]
) -> None:
    """`options` are those of transformers' `save_pretrained`. Files appear in `folder` once all are written."""
    folder = Path(folder)
    upload = options.pop("push_to_hub", False)
    repo_id = options.pop("repo_id", None) or folder.name
    push_options = {name: options.pop(name) for name in PUSH_OPTIONS if name in options}
    # Programs for other models pass these. Weights are always safetensors, which need none of them.
    for name in ("safe_serialization", "save_function", "use_safetensors"):
        options.pop(name, None)
    if unknown := options.keys() - {"is_main_process", "max_shard_size", "state_dict"}:
        raise InputTypeError(f"save_pretrained got an unknown keyword {min(unknown)!r}")
    if not options.pop("is_main_process", True):
        return
    Destination.of_folder(folder).own_files()  # refuses another program's folder before anything is written
    with staged_folder(folder) as stage:
        if not (companions and companions.runtime_only):
            _check_room(model, folder)
        write_checkpoint(model, stage, companions, tags=push_options.get("tags"), **options)
        _clear_the_way(stage, folder)
    if upload:
        push(model, repo_id, companions, max_shard_size=options.get("max_shard_size"), **push_options)


def _clear_the_way(stage: Path, folder: Path) -> None:
    """Files move one at a time, and config.json last. Until then a stand-in for it marks the folder as unfinished.

    So a kill never leaves a mix of two checkpoints that loads, and the next save knows each file to be fstag's.
    """
    outdated = Destination.of_folder(folder).make_way_for(stage)
    with staged_folder(folder) as first_stage:
        layout.write_unfinished_config(stage, outdated, first_stage)
    for name in outdated:
        (folder / name).unlink(missing_ok=True)


def check_folder(model: PreTrainedModel, folder: Path) -> None:
    """Refuse, before any work, a folder that is another program's, cannot be written or has no room for the weights."""
    Destination.of_folder(folder).check_free()
    with staged_folder(folder):
        _check_room(model, folder)


def _check_room(model: PreTrainedModel, folder: Path) -> None:
    disk, needed = shutil.disk_usage(folder), sum(weight.nbytes for weight in model.parameters())
    if disk.total and disk.free < needed:  # some mounted stores report no size at all
        cause = f"the weights need {needed / _MEGABYTE:.1f} MB, and {disk.free / _MEGABYTE:.1f} MB are free"
        raise OSError(errno.ENOSPC, f"{os.strerror(errno.ENOSPC)}: {cause}", str(folder))


def save_compact(model: PreTrainedModel, update: updates.Update, folder: Path, int8: bool = False) -> None:
    """Write the form in which checkpoints are bundled, card and all. `update` is all that changed in the encoder."""
    with staged_folder(folder) as stage, as_os_errors(stage):
        updates.save_update(model, update, stage / layout.UPDATE_NAME, int8)
        write_config(model, stage)
        write_card(model, stage)
