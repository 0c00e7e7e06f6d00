"""Where a checkpoint was loaded from, and getting its files from there."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import huggingface_hub  # it imports its parts when they are first used, which a folder never comes to
import xxhash

from fstag.core.bundled import BUNDLED
from fstag.core.errors import InputError, expect, located
from fstag.runtime import layout
from fstag.runtime.cache import file_digest
from fstag.runtime.layout import CONFIG_NAME, FILES_KEY, listed_files

HUB_OPTIONS = ("cache_dir", "force_download", "local_files_only", "revision", "subfolder", "token")
# These say how to reach the Hub, whatever is wanted from it.
_ACCESS_OPTIONS = ("cache_dir", "local_files_only", "token")
_BUNDLED_PREFIX = "bundled:"


@dataclass(frozen=True)
class Origin:
    """
    Args:
        name: A folder or a Hub id, as it was given.
        folder: The absolute path of the files, unless they are on the Hub.
        hub: The Hub options. Their revision is a commit, so that a file fetched later still fits the weights.
        listed: The files that were saved with the config, if it lists them.
    """

    name: str
    folder: Path | None
    hub: dict[str, Any] = field(repr=False)
    listed: frozenset[str] | None

    @classmethod
    def of(cls, name: str, hub: dict[str, Any], config: dict[str, Any]) -> Self:
        if Path(name).is_dir():
            return cls(name, Path(name, hub.get("subfolder", "")).absolute(), hub, listed_files(config))
        return cls(name, None, hub | {"revision": commit_of(name, hub)}, listed_files(config))

    @classmethod
    def open(cls, name: str, hub: dict[str, Any]) -> tuple[Self, dict[str, Any]]:
        """A finished checkpoint that has all its files, and its config. Hub options that are None are left out."""
        given = {option: value for option, value in hub.items() if value is not None}
        unlisted = cls.of(name, given, {})
        if (path := unlisted.find(CONFIG_NAME)) is None:
            raise InputError(f"{name} has no {CONFIG_NAME}, so it is no checkpoint")
        config = _read_object(path)
        layout.check_finished(name, config)
        origin = cls(name, unlisted.folder, unlisted.hub, listed_files(config))
        origin.check_complete()
        return origin, config

    @property
    def place(self) -> str:
        """With `options`, it leads to the same files whatever the working directory is by then."""
        return self.name if self.folder is None else str(self.folder)

    @property
    def options(self) -> dict[str, Any]:
        return self.hub if self.folder is None else self.access

    @property
    def access(self) -> dict[str, Any]:
        """The Hub options that hold for every download, of this checkpoint or for it."""
        return {option: value for option, value in self.hub.items() if option in _ACCESS_OPTIONS}

    @property
    def portable_name(self) -> str:
        """For `place_of` in another process, which may have the bundled checkpoints elsewhere."""
        return _BUNDLED_PREFIX + self.folder.name if self.folder and self.folder.parent == BUNDLED else self.place

    @staticmethod
    def place_of(portable_name: str) -> str:
        bundled = portable_name.removeprefix(_BUNDLED_PREFIX)
        return portable_name if bundled == portable_name else str(BUNDLED / bundled)

    @property
    def is_compact(self) -> bool:
        """Whether it holds an update to a public encoder, as the bundled checkpoints do."""
        return self.folder is not None and (self.folder / layout.UPDATE_NAME).is_file()

    def saved_binding(self) -> dict[str, Any]:
        """The content of `tagger.json`, which a bare model does not have."""
        path = self.find(layout.BINDING_NAME)
        return _read_object(path) if path else {}

    def model_digest(self) -> str:
        """Changes with the config, the weights or the tokenizer."""
        names = sorted(path.name for path in self.folder.glob("*")) if self.folder else []
        own = (CONFIG_NAME, layout.UPDATE_NAME, layout.RUNTIME_NAME, *layout.TOKENIZER_NAMES)
        return self.digest([*own, *filter(layout.WEIGHTS_NAMES.fullmatch, names)] if self.folder else own)

    def digest(self, filenames: Iterable[str]) -> str:
        """Changes with any of these files. On the Hub, the commit vouches for them, and none is fetched."""
        if self.folder is None:
            return digest_of(self.name, self.hub["revision"], self.hub.get("subfolder"), *filenames)
        return digest_of(*(file_digest(path) for path in map(self.find, filenames) if path))

    def check_complete(self) -> None:
        """On the Hub, each file is checked when it is fetched: some are large, and may never be needed."""
        if self.folder is not None:
            for filename in sorted(self.listed or ()):
                self.require(filename)

    def require(self, filename: str) -> Path:
        if (found := self.find(filename)) is None:
            raise self._lacking(filename)
        return found

    def find(self, filename: str) -> Path | None:
        """None only if the checkpoint has no such file, and never because a download failed."""
        if self.folder is not None:
            return self.folder / filename if (self.folder / filename).is_file() else None
        is_listed = filename in (self.listed or ())
        try:
            found = self._download(filename)
        except Exception as error:  # the Hub's client and its transport share no narrower type
            # With no list and no network, the cache is all that can be known of the checkpoint.
            offline = self.hub.get("local_files_only") or huggingface_hub.is_offline_mode()
            if is_listed or (self.listed is None and not offline):
                cause = error.__cause__ or error
                raise OSError(f"could not download {filename} of the checkpoint {self.name}: {cause}") from error
            return None
        if found is None and is_listed:
            raise self._lacking(filename)
        return found

    def _download(self, filename: str) -> Path | None:
        in_repository = Path(self.hub.get("subfolder", ""), filename).as_posix()
        cached = huggingface_hub.try_to_load_from_cache(
            self.name, in_repository, self.hub.get("cache_dir"), self.hub["revision"]
        )
        if cached is not None and not isinstance(cached, str):  # the cache knows that this commit has no such file
            return None
        try:
            return Path(huggingface_hub.hf_hub_download(self.name, filename, **self.hub))
        except huggingface_hub.errors.RemoteEntryNotFoundError:
            return None

    def _lacking(self, filename: str) -> InputError:
        is_listed = filename in (self.listed or ())
        way_on = f"; restore it, or if it was removed on purpose, take it out of {FILES_KEY} in {CONFIG_NAME}"
        return InputError(f"the checkpoint {self.name} lacks its {filename}{way_on if is_listed else ''}")


def digest_of(*parts: str | None) -> str:
    return xxhash.xxh3_128_hexdigest(ascii(parts).encode())


def _read_object(path: Path) -> dict[str, Any]:
    layout.check_readable(path)
    with located(path.name):
        return expect(json.loads(path.read_bytes()), dict, "a JSON object")


def commit_of(repo_id: str, hub: dict[str, Any]) -> str:
    """The commit that the Hub options come to. The cache keeps its files in a folder of that name."""
    depth = len(Path(hub.get("subfolder", "")).parts)
    return Path(huggingface_hub.hf_hub_download(repo_id, CONFIG_NAME, **hub)).parents[depth].name
