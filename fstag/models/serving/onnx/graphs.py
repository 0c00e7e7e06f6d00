"""An encoder's graph: from the export that it was loaded from, from the cache, or converted now."""

from contextlib import suppress
from functools import partial
from pathlib import Path

import xxhash
from transformers import PreTrainedModel

from fstag.core.errors import InputError
from fstag.models.serving.onnx.attention import fuse_attention
from fstag.models.serving.onnx.graph import agrees, export_encoder, probe_rows
from fstag.models.serving.onnx.int8 import quantize
from fstag.runtime import cache
from fstag.runtime.migrations import matches_own_ending
from fstag.runtime.prepared import EXPORT_AGAIN
from fstag.runtime.session import Graph, Session

# Stored exports are found by their names, so what goes into a name must never change.
_NAME_SEED = "1"
# These do not change what the encoder computes.
_INCIDENTAL = ("_name_or_path", "architectures", "dtype", "transformers_version")


class Graphs:
    """Those of one fp32 encoder on the CPU, as its weights are now."""

    def __init__(self, encoder: PreTrainedModel, exported: Path | None = None) -> None:
        self._encoder, self._exported = encoder, exported
        config = encoder.config.to_dict()
        settings = sorted((key, str(value)) for key, value in config.items() if key not in _INCIDENTAL)
        digest = xxhash.xxh3_128(f"{_NAME_SEED}{settings}".encode())
        for name, tensor in encoder.state_dict().items():
            digest.update(name.encode())
            digest.update(tensor.contiguous().numpy().data)
        self._digest = digest.hexdigest()

    def name(self, int8: bool) -> str:
        return f"encoder-{self._digest}{'-int8' * int8}.onnx"

    def is_exported(self, int8: bool) -> bool:
        return self._exported is not None and (self._exported / self.name(int8)).is_file()

    def get(self, int8: bool) -> Graph:
        if self._exported is None or not self.is_exported(int8):
            return cache.cached_graph(self.name(int8), partial(convert, self._encoder, int8))
        path = self._exported / self.name(int8)
        if cause := self._damage(path, int8):
            raise InputError(f"{path} is damaged ({cause}); {EXPORT_AGAIN}")
        return path

    def export(self, int8: bool, folder: Path) -> Path:
        """The graph is taken from the cache if it is there, and is not added to it."""
        cached, path = cache.cached_path(self.name(int8)), folder / self.name(int8)
        cache.write_graph(cached.read_bytes() if cache.is_cached(cached) else convert(self._encoder, int8), path)
        return path

    def _damage(self, path: Path, int8: bool) -> str | None:
        """A graph without a checksum is compared with torch instead."""
        matches = cache.matches_checksum(path)
        matches = matches_own_ending(path) if matches is None else matches
        if matches is not None:
            return None if matches else "it does not match its checksum"
        try:
            return None if agrees(Session(path), self._encoder, int8) else "it gives other vectors than the weights"
        except Exception as error:  # ONNX Runtime's errors share no narrower type
            return str(error)


def convert(encoder: PreTrainedModel, int8: bool) -> bytes:
    graph = export_encoder(encoder)
    if not int8:
        return graph
    ids, mask, types = (part.numpy() for part in probe_rows(encoder, 16, 14))
    return quantize(_with_fused_attention(graph, encoder), (ids, mask, types))


def _with_fused_attention(graph: bytes, encoder: PreTrainedModel) -> bytes:
    """The plain graph serves for an encoder whose attention only looks like the usual one."""
    with suppress(Exception):  # ONNX Runtime's errors share no narrower type
        fused = fuse_attention(graph, encoder.config.num_attention_heads)
        if agrees(Session(fused), encoder, int8=False):
            return fused
    return graph
