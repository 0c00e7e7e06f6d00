"""What a new checkpoint may replace, and must remove, in a folder or a repository that already holds files."""

import filecmp
import json
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from fstag.core.errors import InputError
from fstag.runtime import layout
from fstag.storage.card import is_unedited


@dataclass(frozen=True)
class Destination:
    """A folder or a repository: the names at its top, and a way to get the file of each."""

    name: str
    files: frozenset[str]
    fetch: Callable[[str], Path]

    @classmethod
    def of_folder(cls, folder: Path) -> "Destination":
        files = frozenset(path.name for path in folder.iterdir() if path.exists()) if folder.is_dir() else frozenset()
        return cls(str(folder), files, folder.joinpath)

    def own_files(self) -> frozenset[str]:
        """Those of the fstag checkpoint that is here, if any. Another program's config is refused."""
        if layout.CONFIG_NAME not in self.files:
            return frozenset()
        try:
            config = json.loads(self.fetch(layout.CONFIG_NAME).read_bytes())
        except ValueError:
            config = None
        if not isinstance(config, dict) or not str(config.get("model_type")).startswith(layout.MODEL_TYPE_PREFIX):
            raise self._foreign(layout.CONFIG_NAME)
        listed = layout.listed_files(config)
        if listed is None:
            listed = frozenset(filter(_is_model_file, self.files)).union(layout.TOKENIZER_NAMES)
        return self.files & (listed | {layout.CONFIG_NAME})

    def check_free(self) -> None:
        """Refuse what would be in the way of any checkpoint that has yet to be made."""
        if strays := sorted(filter(_is_model_file, self.files - self.own_files())):
            raise self._foreign(strays[0])

    def make_way_for(self, stage: Path) -> list[str]:
        """Refuse if the checkpoint in `stage` would replace another's file, and return the files that it outdates.

        If the card here is the user's own or has been edited, the new one is taken out of `stage`.
        """
        own, written = self.own_files(), {path.name for path in stage.iterdir()}
        for name in sorted(self.files - own - {layout.CARD_NAME}):
            # One that is not replaced would be loaded as part of the checkpoint, if it has such a name.
            in_the_way = not self._is_same(name, stage) if name in written else _is_model_file(name)
            if in_the_way:
                raise self._foreign(name)
        if layout.CARD_NAME in self.files and not is_unedited(self._card()):
            (stage / layout.CARD_NAME).unlink()
            warnings.warn(
                f"{self.name} has a {layout.CARD_NAME} that may hold your own words, so it was left as it is; remove "
                "it and save again to get a model card for these weights",
                stacklevel=2,
            )
        return sorted(own - written)

    def _card(self) -> str:
        return self.fetch(layout.CARD_NAME).read_text(encoding="utf-8", errors="replace")

    def _is_same(self, name: str, stage: Path) -> bool:
        """Programs often save the tokenizer themselves first. Its config then differs in layout and local paths."""
        compared = layout.TOKENIZER_NAME if name in layout.TOKENIZER_NAMES else name
        return compared in self.files and filecmp.cmp(self.fetch(compared), stage / compared, shallow=False)

    def _foreign(self, name: str) -> InputError:
        return InputError(
            f"{self.name} holds a {name} that is not part of an fstag checkpoint; save elsewhere, or move that file"
        )


def _is_model_file(name: str) -> bool:
    patterns = (layout.WEIGHTS_NAMES, layout.GRAPH_NAMES)
    return name in (layout.BINDING_NAME, layout.UPDATE_NAME, layout.RUNTIME_NAME) or any(
        pattern.fullmatch(name) for pattern in patterns
    )
