"""Making a model, and the sentence encoder of its intents, ready to run without torch."""

from typing import TYPE_CHECKING

from fstag.core.errors import InputError
from fstag.encoding.vocabulary import Vocabulary
from fstag.jobs.intents import IntentSettings
from fstag.models.serving.onnx.graphs import Graphs
from fstag.runtime.origin import Origin
from fstag.runtime.prepared import Prepared
from fstag.runtime.session import Graph
from fstag.storage.sentence_encoders import SentenceModel

if TYPE_CHECKING:
    from fstag.models.base import FewShotTaggingModel


def check_tokenizer(model: "FewShotTaggingModel") -> None:
    if model.tokenizer is None:
        raise InputError("the model has no tokenizer; pass tokenizer= to the pipeline, or set model.tokenizer")


def graphs_of(model: "FewShotTaggingModel") -> Graphs:
    return Graphs(model.encoder, model.origin.folder if model.origin else None)


def prepare_model(model: "FewShotTaggingModel", graph: Graph, int8: bool) -> Prepared:
    check_tokenizer(model)
    assert model.tokenizer is not None
    own = {name: tensor for name, tensor in model.state_dict().items() if not name.startswith("encoder.")}
    weights = {name: tensor.numpy(force=True).copy() for name, tensor in own.items()}
    return Prepared(graph, int8, Vocabulary.of(model.tokenizer, model.config.encoder_config), weights)


def prepare_sentence_encoder(origin: Origin | None, settings: IntentSettings, int8: bool) -> Prepared:
    model = SentenceModel.of(origin, settings)
    return Prepared(Graphs(model.encoder).get(int8), int8, model.vocabulary, {})
