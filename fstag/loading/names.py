"""Which checkpoint a user means."""

import os
from pathlib import Path

from fstag.core.bundled import bundled_names, pretrained
from fstag.core.errors import InputError, excerpt
from fstag.core.schema import Schema
from fstag.core.scripts import is_foreign
from fstag.runtime.layout import CONFIG_NAME
from fstag.runtime.origin import Origin


def locate(name: str | os.PathLike[str]) -> str:
    """A folder or a Hub id. A checkpoint in a folder of that name comes before a bundled one."""
    name = os.fspath(name)
    if name in bundled_names() and not os.path.exists(Path(name, CONFIG_NAME)):
        return pretrained(name)
    if not os.path.isdir(name) and (name.count("/") != 1 or name.startswith((".", "/", "~"))):
        raise InputError(f"{excerpt(name, 200)} is no bundled checkpoint, no folder and no Hub id (owner/name)")
    return name


def default_for(task: Schema) -> str:
    """The folder of "base", or of "multilingual" for a task in a script that "base" cannot read."""
    _, config = Origin.open(pretrained("base"), {})
    return pretrained("multilingual" if is_foreign(task, config["scripts"]) else "base")
