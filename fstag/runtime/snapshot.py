"""What a Tagger holds of a model: its weights as they were at one moment, and the way back to the model itself."""

import os
from typing import TYPE_CHECKING, Any, Protocol

from fstag.core.binding import Binding
from fstag.core.errors import InputError
from fstag.runtime.learned import Learned
from fstag.runtime.network import Network
from fstag.runtime.sentence_encoder import SentenceEncoder
from fstag.runtime.stored import Task

if TYPE_CHECKING:
    from fstag.models.base import FewShotTaggingModel


class Writer(Protocol):
    """Stores a model with a tagger's task. That takes torch."""

    def save(self, task: Task, folder: str | os.PathLike[str], options: dict[str, Any]) -> None: ...

    def push(self, task: Task, repo_id: str, options: dict[str, Any]) -> str: ...

    def export(self, task: Task, folder: str | os.PathLike[str], int8: bool, runtime_only: bool) -> None: ...


class Snapshot(Protocol):
    """It pickles, as the way to make it again.

    Attributes:
        backend: The one that was asked for, which may be "auto".
        binding: What was saved with the model.
    """

    backend: str
    network: Network
    binding: Binding
    learned: Learned

    @property
    def model(self) -> "FewShotTaggingModel": ...

    def sentence_encoder(self) -> SentenceEncoder:
        """Loaded anew on each call."""

    def writer(self) -> Writer: ...


def snapshot_of(model: "FewShotTaggingModel", backend: str) -> Snapshot:
    if not hasattr(model, "_snapshot"):
        raise InputError(
            f"a {type(model).__name__} is not a trained few-shot tagger; give an fstag checkpoint, or train one on "
            "this encoder with `fstag train`"
        )
    return model._snapshot(backend)
