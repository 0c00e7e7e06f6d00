"""The files of a checkpoint, and the list of them that its config.json holds."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from fstag.core.errors import InputError

CONFIG_NAME = "config.json"
CARD_NAME = "README.md"
BINDING_NAME = "tagger.json"
TOKENIZER_NAME, TOKENIZER_CONFIG_NAME = "tokenizer.json", "tokenizer_config.json"
TOKENIZER_NAMES = (TOKENIZER_NAME, TOKENIZER_CONFIG_NAME)
WEIGHTS_NAMES = re.compile(r"model(-\d{5}-of-\d{5})?\.safetensors|model\.safetensors\.index\.json")
UPDATE_NAME = "update.safetensors"
INTENTS_CONFIG_NAME, INTENTS_WEIGHTS_NAME = "intents_config.json", "intents.safetensors"
INTENTS_TOKENIZER_NAME = "intents_tokenizer.json"
INTENTS_NAMES = (INTENTS_CONFIG_NAME, INTENTS_WEIGHTS_NAME, INTENTS_TOKENIZER_NAME)
# An export adds these: graphs with their checksums, and for each graph the rest of what it takes to run it.
GRAPH_NAMES, CHECKSUM_SUFFIX = re.compile(r"encoder-[0-9a-f]{32}(-int8)?\.onnx"), ".xxh128"
RUNTIME_NAME, INTENTS_RUNTIME_NAME = "runtime.safetensors", "intents_runtime.safetensors"

MODEL_TYPE_PREFIX = "fstag-"
# The key of config.json that lists the files saved with it. It is no setting of the model, hence the underscore.
FILES_KEY = "_files"
# In that list while a save moves its files into place. No file has this name, so no reader finds the checkpoint whole.
_UNFINISHED = "(the end of its save)"


def listed_files(config: Mapping[str, Any]) -> frozenset[str] | None:
    """None for a checkpoint that has no list: one of format 1, or a bundled one."""
    listed = config.get(FILES_KEY)
    return frozenset(map(str, listed)) if isinstance(listed, list) else None


def list_files(folder: Path) -> None:
    """Record in a freshly written checkpoint what it consists of. The card is not needed, and may become the user's."""
    config = json.loads((folder / CONFIG_NAME).read_bytes())
    _write_config(config, {path.name for path in folder.iterdir()} - {CONFIG_NAME, CARD_NAME}, folder)


def write_unfinished_config(stage: Path, outdated: Iterable[str], folder: Path) -> None:
    """Write to `folder` the config of `stage` in a form that cannot be loaded, and lists the outdated files too."""
    config = json.loads((stage / CONFIG_NAME).read_bytes())
    _write_config(config, {*config[FILES_KEY], *outdated, _UNFINISHED}, folder)


def is_unfinished(config: Mapping[str, Any]) -> bool:
    """Whether the files beside this config may be partly of one checkpoint and partly of another."""
    return _UNFINISHED in (listed_files(config) or ())


def check_finished(name: str, config: Mapping[str, Any]) -> None:
    if is_unfinished(config):
        raise InputError(f"the save of the checkpoint {name} was cut off, or is still going on; save it again")


def check_not_runtime_only(name: str, config: Mapping[str, Any], wanted: str) -> None:
    """Refuse to look in a runtime-only export for something that it does not hold."""
    listed = listed_files(config) or frozenset()
    if RUNTIME_NAME in listed and not any(map(WEIGHTS_NAMES.fullmatch, listed)):
        raise InputError(
            f"{name} is a runtime-only export, for fstag.load and the fstag command, and holds no {wanted}; use the "
            "checkpoint that it was exported from"
        )


def _write_config(config: Mapping[str, Any], files: Iterable[str], folder: Path) -> None:
    text = json.dumps({**config, FILES_KEY: sorted(files)}, indent=2, sort_keys=True)
    (folder / CONFIG_NAME).write_text(text + "\n", encoding="utf-8")


def check_readable(path: Path) -> None:
    """The libraries that read these files say what is wrong, but not in which file."""
    try:
        if path.suffix == ".json":
            json.loads(path.read_bytes())
        elif path.suffix == ".safetensors":
            with safe_open(path, "np"):
                pass
    except (ValueError, SafetensorError) as error:
        raise InputError(f"{path} is damaged ({error}); restore it, or save the checkpoint again") from None
