"""Writing a checkpoint's files into an empty folder."""

import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from transformers import PreTrainedModel

from fstag.runtime import layout
from fstag.storage.card import model_card
from fstag.storage.quiet import quiet_transformers

_RUST_OS_ERROR = re.compile(r"\(os error (\d+)\)")


@dataclass(frozen=True)
class Companions:
    """What a tagger saves beside its model: `write` puts those files into a folder.

    Args:
        runtime_only: They take the place of the model's weights and tokenizer.
    """

    write: Callable[[Path], None]
    hold_users_data: bool
    runtime_only: bool = False


def write_checkpoint(
    model: PreTrainedModel,
    stage: Path,
    companions: Companions | None,
    repo_id: str | None = None,
    tags: Sequence[str] | str | None = None,
    **options: Any,
) -> None:
    """`repo_id` and `tags` are for the card, and `options` are those of transformers' `save_pretrained`."""
    with as_os_errors(stage):
        if companions is not None:  # first, as an export can still be refused
            companions.write(stage)
        if companions is not None and companions.runtime_only:
            write_config(model, stage)
            card = model_card(model.config, type(model).__name__, runtime_only=True)
            (stage / layout.CARD_NAME).write_text(card, encoding="utf-8")
        else:
            _write_model(model, stage, options)
            write_card(model, stage, repo_id, [tags] if isinstance(tags, str) else tags or ())
        layout.list_files(stage)


def _write_model(model: PreTrainedModel, stage: Path, options: dict[str, Any]) -> None:
    with quiet_transformers():
        PreTrainedModel.save_pretrained(model, stage, **options)
    if (tokenizer := getattr(model, "tokenizer", None)) is not None:
        tokenizer.save_pretrained(stage)
        _drop_local_paths(stage / layout.TOKENIZER_CONFIG_NAME)


def write_config(model: PreTrainedModel, stage: Path) -> None:
    model.config.architectures = [type(model).__name__]
    model.config.save_pretrained(stage)


def write_card(model: PreTrainedModel, stage: Path, repo_id: str | None = None, tags: Sequence[str] = ()) -> None:
    card = model_card(model.config, type(model).__name__, repo_id, [*(model.model_tags or ()), *tags])
    (stage / layout.CARD_NAME).write_text(card, encoding="utf-8")


@contextmanager
def as_os_errors(stage: Path) -> Iterator[None]:
    """safetensors and tokenizers report a full disk as an exception of their own, with the system's code in words."""
    try:
        yield
    except Exception as error:
        if isinstance(error, OSError) or not (code := _RUST_OS_ERROR.search(str(error))):
            raise
        raise OSError(int(code[1]), os.strerror(int(code[1])), str(stage)) from error


def _drop_local_paths(path: Path) -> None:
    settings = json.loads(path.read_bytes())
    kept = {key: value for key, value in settings.items() if not key.endswith(("_file", "_path", "_dir"))}
    path.write_text(json.dumps(kept, indent=2), encoding="utf-8")
