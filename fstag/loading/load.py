"""From a bundled name, a folder or a Hub id to a Tagger."""

import os
import warnings
from collections.abc import Mapping
from functools import partial
from typing import Any, Unpack

from fstag.core.bundled import pretrained
from fstag.core.errors import InputError, check_choice, excerpt
from fstag.core.schema import Schema
from fstag.io.reading import load_labels, load_schema
from fstag.loading.names import default_for, locate
from fstag.loading.stored import StoredSnapshot, load_model
from fstag.runtime import layout
from fstag.runtime.origin import Origin
from fstag.runtime.runner import LazyRunner
from fstag.runtime.session import ConversionError
from fstag.runtime.settings import BACKENDS, EVIDENCE_TYPE
from fstag.runtime.snapshot import Snapshot, snapshot_of
from fstag.runtime.tagger import Tagger, TaskOptions


def load(
    name_or_folder: str | os.PathLike[str] | None = None,
    *,
    backend: str = "auto",
    device: str | int | None = None,
    revision: str | None = None,
    subfolder: str | None = None,
    token: str | bool | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
    local_files_only: bool | None = None,
    **options: Unpack[TaskOptions],
) -> Tagger:
    """A tagger from a bundled checkpoint such as "small", a folder or a Hub id. `support` and `labels` may be paths.

    The first load of an EvidenceCRF uses torch to make its graph. Later ones need neither torch nor transformers.

    Args:
        name_or_folder: By default "base", or "multilingual" for a task in a script that "base" cannot read.
        backend: "auto", "torch", "onnx" or "onnx-int8".
        device: By default the CPU. On another, such as "cuda", the model runs in torch.
        revision: This and the next four are passed to the Hub's client. The last three hold for every download.
    """
    check_choice("backend", backend, BACKENDS)
    read = with_paths_read(options)
    hub = {"token": token, "cache_dir": cache_dir, "local_files_only": local_files_only}
    if name_or_folder is not None:
        snapshot = _snapshot(
            locate(name_or_folder), backend, device, hub | {"revision": revision, "subfolder": subfolder}
        )
        return Tagger._of_snapshot(snapshot, None, read)
    multilingual = LazyRunner(partial(_snapshot, pretrained("multilingual"), backend, device, hub))
    return Tagger._of_snapshot(_snapshot(default_for(task_of(read)), backend, device, hub), multilingual, read)


def _snapshot(place: str, backend: str, device: str | int | None, hub: dict[str, Any]) -> Snapshot:
    origin, config = Origin.open(place, hub)
    is_evidence = config.get("model_type") == EVIDENCE_TYPE and config.get("dtype") in (None, "float32")
    if is_evidence and backend != "torch" and device in (None, "cpu"):
        try:
            return StoredSnapshot(origin, config, backend)
        except ConversionError as error:
            if backend != "auto":
                raise
            warnings.warn(f"{error}; running it in torch", stacklevel=2)
            backend = "torch"
    layout.check_not_runtime_only(origin.name, config, "model to run in torch")
    model: Any = load_model(origin)
    return snapshot_of(model if device is None else model.to(_check_device(str(device))), backend)


def with_paths_read(options: Mapping[str, Any]) -> Any:
    """The options with the support as a Schema and the labels as Labels, whichever way they were given."""
    labels = options.get("labels")
    return {
        **options,
        "support": read_support(options.get("support")),
        "labels": None if labels is None else load_labels(labels),
    }


def read_support(support: Any) -> Schema | None:
    return None if support is None else load_schema(support, role="support example")


def task_of(read: Mapping[str, Any]) -> Schema:
    """The examples and label names by which a checkpoint is chosen."""
    return Schema((read["support"] or Schema()).examples, read["labels"] or ())


def _check_device(name: str) -> str:
    import torch

    device = f"cuda:{name}" if name.isdecimal() else name
    try:
        torch.empty(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:  # torch asserts that it was built for the device
        raise InputError(f"the device {excerpt(name)} cannot be used: {str(error).splitlines()[0]}") from None
    return device
