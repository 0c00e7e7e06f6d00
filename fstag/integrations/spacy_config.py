"""The component's options in spaCy's config.cfg, whose syntax gives a meaning to text such as `${name}`."""

import configparser
import json
from collections.abc import Mapping, MutableMapping
from pathlib import Path
from typing import Any

from thinc.api import Config

_CONFIG_NAME = "config.cfg"


def withhold_unsavable(section: MutableMapping[str, Any], options: Mapping[str, Any]) -> None:
    """Blank the options that spaCy could not read back. The saved checkpoint holds them in any case."""
    for name in ("support", "labels", "threshold"):
        if not _survives_saving(options[name]):
            section[name] = None


def overrides(folder: Path, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that are set, and are not those with which the component in `folder` was saved."""
    if not (folder.parent / _CONFIG_NAME).is_file():
        return {}
    config = _read((folder.parent / _CONFIG_NAME).read_text(encoding="utf-8"))
    saved = config.get("components", {}).get(folder.name, options)
    return {name: value for name, value in options.items() if value is not None and _plain(value) != saved.get(name)}


def _survives_saving(value: object) -> bool:
    written = {"section": {"option": _plain(value)}}
    try:
        return _read(Config(written).to_str()) == written
    except (ValueError, KeyError, configparser.Error):
        return False


def _read(text: str) -> dict[str, Any]:
    """In two steps, as `spacy.load` does it, which is not the same as in one: `$20` comes back as `$$20`."""
    return dict(Config().from_str(text, interpolate=False).interpolate())


def _plain(value: object) -> Any:
    return json.loads(json.dumps(value))
