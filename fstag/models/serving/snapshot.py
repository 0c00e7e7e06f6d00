"""A torch model as a Tagger holds it: on a backend, and with the weights that it has at that moment."""

import copy
import warnings
from functools import partial
from typing import TYPE_CHECKING, Any

import torch
from torch import nn

from fstag.core.errors import InputError, check_choice
from fstag.models.encoder import run_encoder
from fstag.models.serving.network import TorchNetwork
from fstag.models.serving.preparing import check_tokenizer, graphs_of, prepare_model, prepare_sentence_encoder
from fstag.models.serving.writer import ModelWriter
from fstag.runtime.encoder import allowed_padding, encode_words
from fstag.runtime.evidence import EvidenceNetwork
from fstag.runtime.network import Network
from fstag.runtime.sentence_encoder import SentenceEncoder
from fstag.runtime.session import ConversionError, Session
from fstag.runtime.settings import BACKENDS, EvidenceSettings
from fstag.runtime.stored import read_binding
from fstag.scoring.arrays import Flags, Floats, Numbers
from fstag.storage.sentence_encoders import SentenceModel

if TYPE_CHECKING:
    from fstag.models.base import FewShotTaggingModel

# Below this size a conversion never pays for itself; above it, the graph does not fit one ONNX file.
_WORTH_CONVERTING = range(2_000_000, 500_000_000)


class ModelSnapshot:
    def __init__(self, model: "FewShotTaggingModel", backend: str) -> None:
        check_tokenizer(model)
        check_choice("backend", backend, BACKENDS)
        self.model, self.backend, self._origin = model, backend, model.origin
        self.binding, self.learned = read_binding(model.saved_binding, model.config.provenance)
        self.network, self._changes = _network(model, backend), model._changes

    def __reduce__(self) -> tuple[type["ModelSnapshot"], tuple["FewShotTaggingModel", str]]:
        return ModelSnapshot, (self._unchanged_model(), self.backend)

    def sentence_encoder(self) -> SentenceEncoder:
        settings, backend = self.network.settings.intents, self.network.backend
        if backend != "torch":
            prepare = partial(prepare_sentence_encoder, self._origin, settings)
            try:
                return SentenceEncoder.on_onnx(
                    self._origin, settings, backend == "onnx-int8", torch.get_num_threads(), prepare
                )
            except ConversionError as error:
                warnings.warn(f"{error}; running it in torch", stacklevel=2)
        loaded = SentenceModel.of(self._origin, settings)
        run = partial(_run_in_torch, nn.Module.to(loaded.encoder, self.model.device))
        return SentenceEncoder(run, loaded.vocabulary, settings.part_pieces)

    def writer(self) -> ModelWriter:
        return ModelWriter(self._unchanged_model())

    def _unchanged_model(self) -> "FewShotTaggingModel":
        if self.model._changes != self._changes:
            raise InputError(
                "this tagger's model has been trained since the tagger was made, so what would be stored is not what "
                "it tags with; store tagger.with_model(tagger.model), which has the new weights"
            )
        return self.model


def _network(model: "FewShotTaggingModel", backend: str) -> Network:
    convertible = model.device.type == "cpu" and model.dtype == torch.float32
    if backend.startswith("onnx") and not convertible:
        raise InputError(f"backend={backend!r} needs an fp32 model on the CPU, not {model.dtype} on {model.device}")
    if backend != "torch" and convertible:
        try:
            if network := _on_onnx(model, backend):
                return network
        except ConversionError as error:
            if backend != "auto":
                raise
            warnings.warn(f"{error}; running it in torch", stacklevel=2)
    return TorchNetwork(_frozen(model))


def _on_onnx(model: "FewShotTaggingModel", backend: str) -> Network | None:
    """For "auto", that is the graph which the model was exported with, or else one in fp32 if it is worth making."""
    graphs, int8 = graphs_of(model), backend == "onnx-int8"
    if backend == "auto" and not graphs.is_exported(int8=False):
        int8 = graphs.is_exported(int8=True)
        if not int8 and model.encoder.num_parameters() not in _WORTH_CONVERTING:
            return None
    graph, settings, threads = graphs.get(int8), model.config._serving, torch.get_num_threads()
    if isinstance(settings, EvidenceSettings):
        return EvidenceNetwork(model.name_or_path or "the model", prepare_model(model, graph, int8), settings, threads)
    encode = partial(encode_words, Session(graph, threads), padding=allowed_padding(int8))
    return TorchNetwork(_frozen(model, with_layers=False), "onnx-int8" if int8 else "onnx", encode)


def _frozen(model: "FewShotTaggingModel", with_layers: bool = True) -> "FewShotTaggingModel":
    """A copy that no later training reaches. Without its encoder's layers, it keeps the embeddings for a rescorer."""
    in_place_of: dict[int, Any] = {id(model.tokenizer): model.tokenizer}
    if not with_layers:
        embeddings = model.encoder.get_input_embeddings()
        layers = (part for part in model.encoder.children() if embeddings not in part.modules())
        in_place_of |= {id(part): nn.Identity() for part in layers}
    with torch.inference_mode(False):
        return copy.deepcopy(model, in_place_of).requires_grad_(False).eval()


@torch.inference_mode()
def _run_in_torch(encoder: Any, ids: Numbers, mask: Flags, types: Numbers) -> Floats:
    given = (torch.as_tensor(part, device=encoder.device) for part in (ids, mask, types))
    return run_encoder(encoder, *given).float().numpy(force=True)
