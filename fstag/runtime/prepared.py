"""An encoder made ready to run without torch, and finding one again in an export or in the cache."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from fstag.core.errors import InputError
from fstag.encoding.vocabulary import Vocabulary
from fstag.io.files import staged_file
from fstag.runtime import cache
from fstag.runtime.session import Graph
from fstag.scoring.arrays import Floats

EXPORT_AGAIN = "restore it, or export the checkpoint again"
_KEY = "fstag"


@dataclass(frozen=True)
class Prepared:
    """Stored as one small file that lies beside its graph.

    Args:
        weights: Those that are not the encoder's, by their names in the model. A sentence encoder has none.
    """

    graph: Graph
    int8: bool
    vocabulary: Vocabulary
    weights: Mapping[str, Floats]

    @property
    def backend(self) -> str:
        return "onnx-int8" if self.int8 else "onnx"

    def write(self, path: Path) -> None:
        assert isinstance(self.graph, Path) and self.graph.parent == path.parent
        facts = {"graph": self.graph.name, "int8": self.int8, "vocabulary": asdict(self.vocabulary)}
        with staged_file(path) as stage:
            save_file(dict(self.weights), stage, {_KEY: json.dumps(facts)})

    @classmethod
    def read(cls, path: Path) -> "Prepared":
        try:
            with safe_open(path, "np") as file:
                facts, names = json.loads(file.metadata()[_KEY]), file.keys()
                weights = {name: file.get_tensor(name) for name in names}
            prepared = cls(path.with_name(facts["graph"]), facts["int8"], Vocabulary(**facts["vocabulary"]), weights)
        except (SafetensorError, LookupError, TypeError, ValueError) as error:
            raise InputError(f"{path} is damaged ({error}); {EXPORT_AGAIN}") from None
        if damaged := [name for name, values in weights.items() if not np.isfinite(values).all()]:
            raise InputError(f"{path} is damaged: the tensor {damaged[0]} holds values that are not finite")
        return prepared


def exported(folder: Path | None, name: str, int8: bool | None) -> Prepared | None:
    """What an export holds under this name, if it is in the precision asked for. None asks for either."""
    if folder is None or not (folder / name).is_file():
        return None
    prepared = Prepared.read(folder / name)
    if int8 not in (None, prepared.int8):
        return None
    assert isinstance(prepared.graph, Path)
    if not cache.matches_checksum(prepared.graph):
        raise InputError(f"{prepared.graph} is damaged (it does not match its checksum); {EXPORT_AGAIN}")
    return prepared


def cached(source: str | None, int8: bool, prepare: Callable[[bool], Prepared]) -> Prepared:
    """What was prepared before from the files that have the digest `source`, or else what `prepare` makes now.

    With no such digest, nothing is looked for and nothing is kept.
    """
    if source is None:
        return prepare(int8)
    path = cache.cached_path(f"encoder-{source}{'-int8' * int8}.safetensors")
    with suppress(OSError, InputError):  # absent or damaged
        prepared = Prepared.read(path)
        if isinstance(prepared.graph, Path) and cache.is_cached(prepared.graph):
            cache.mark_used(path)
            return prepared
    prepared = prepare(int8)
    if isinstance(prepared.graph, Path) and prepared.graph.parent == path.parent:
        with suppress(OSError, SafetensorError):  # it is prepared again next time
            prepared.write(path)
    return prepared
