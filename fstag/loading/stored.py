"""A stored EvidenceCRF as a Tagger holds it. Once its graph exists, tagging with it needs no torch."""

import logging
from functools import cached_property
from typing import TYPE_CHECKING, Any

from fstag.core.errors import InputError, located
from fstag.runtime import layout, prepared
from fstag.runtime.cache import cache_folder
from fstag.runtime.evidence import EvidenceNetwork
from fstag.runtime.migrations import check_version
from fstag.runtime.network import Network
from fstag.runtime.origin import Origin
from fstag.runtime.sentence_encoder import SentenceEncoder
from fstag.runtime.session import usual_threads
from fstag.runtime.settings import EvidenceSettings
from fstag.runtime.snapshot import Writer
from fstag.runtime.stored import read_binding

if TYPE_CHECKING:
    from fstag.models.base import FewShotTaggingModel

_LOG = logging.getLogger("fstag")
_INT8 = {"auto": None, "onnx": False, "onnx-int8": True}


def load_model(origin: Origin) -> "FewShotTaggingModel":
    from transformers import AutoModel

    from fstag.storage.quiet import quiet_transformers

    with quiet_transformers():
        model: FewShotTaggingModel = AutoModel.from_pretrained(origin.place, trust_remote_code=False, **origin.options)
    return model


class StoredSnapshot:
    def __init__(self, origin: Origin, config: dict[str, Any], backend: str) -> None:
        check_version(config, "this checkpoint")
        with located(f"the checkpoint {origin.name}"):
            settings = EvidenceSettings.of(config, name_reading="labels", needs_examples=False)
        self._origin, self._config, self.backend = origin, config, backend
        self.binding, self.learned = read_binding(origin.saved_binding(), config.get("provenance"))
        self._source = origin.model_digest()
        ready = prepared.exported(origin.folder, layout.RUNTIME_NAME, _INT8[backend])
        ready = ready or prepared.cached(self._source, bool(_INT8[backend]), self._prepare)
        self.network: Network = EvidenceNetwork(origin.name, ready, settings, usual_threads())

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopened, (self._origin.portable_name, self._origin.options, self._source, self.backend)

    @cached_property
    def model(self) -> "FewShotTaggingModel":
        self._check_not_runtime_only("model")
        _check_unchanged(self._origin, self._source)
        return load_model(self._origin)

    def sentence_encoder(self) -> SentenceEncoder:
        settings, int8 = self.network.settings.intents, self.network.backend == "onnx-int8"
        return SentenceEncoder.on_onnx(self._origin, settings, int8, usual_threads(), self._prepare_sentence_encoder)

    def writer(self) -> Writer:
        model = self.model
        from fstag.models.serving.writer import ModelWriter

        return ModelWriter(model)

    def _prepare(self, int8: bool) -> prepared.Prepared:
        self._check_not_runtime_only(f"graph for backend={self.backend!r}")
        _announce(self._config["encoder_source"]["id"] if self._origin.is_compact else None)
        from fstag.models.serving.preparing import graphs_of, prepare_model

        model = load_model(self._origin)
        return prepare_model(model, graphs_of(model).get(int8), int8)

    def _prepare_sentence_encoder(self, int8: bool) -> prepared.Prepared:
        self._check_not_runtime_only("encoder for intents, as its support had none")
        settings = self.network.settings.intents
        _announce(
            None if self._origin.find(layout.INTENTS_CONFIG_NAME) else settings.encoder, "the encoder for intents"
        )
        from fstag.models.serving.preparing import prepare_sentence_encoder

        return prepare_sentence_encoder(self._origin, settings, int8)

    def _check_not_runtime_only(self, wanted: str) -> None:
        layout.check_not_runtime_only(self._origin.name, self._config, wanted)


def _announce(public_encoder: str | None, what: str = "the model") -> None:
    download = f" That downloads {public_encoder} from the Hugging Face Hub, unless it is here already."
    _LOG.info(
        f"Preparing {what} for its first use.{download if public_encoder else ''} It is kept in {cache_folder()}."
    )


def _check_unchanged(origin: Origin, source: str) -> None:
    if origin.model_digest() != source:
        raise InputError(f"the checkpoint {origin.name} has been changed or removed since it was loaded; load it again")


def _reopened(name: str, options: dict[str, Any], source: str, backend: str) -> StoredSnapshot:
    origin, config = Origin.open(Origin.place_of(name), options)
    _check_unchanged(origin, source)
    return StoredSnapshot(origin, config, backend)
