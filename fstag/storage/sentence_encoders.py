"""The sentence encoder of intents as a torch model: from a checkpoint's own files or from the Hub."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_model, save_model
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModel, PreTrainedModel

from fstag.core.errors import InputError
from fstag.encoding.vocabulary import Vocabulary
from fstag.jobs.intents import IntentSettings
from fstag.runtime import layout
from fstag.runtime.origin import Origin
from fstag.storage.encoders import load_encoder, without_pooler


@dataclass(frozen=True)
class SentenceModel:
    encoder: PreTrainedModel
    tokenizer: Tokenizer

    @classmethod
    def of(cls, origin: Origin | None, settings: IntentSettings) -> "SentenceModel":
        """The one that was saved with the checkpoint, or else the public one that its config names."""
        if origin is None or origin.find(layout.INTENTS_CONFIG_NAME) is None:
            hub = origin.access if origin else {}
            encoder, tokenizer = load_encoder(settings.encoder, hub | {"revision": settings.revision})
            return cls(encoder.eval(), tokenizer.backend_tokenizer)
        with _reading(origin, layout.INTENTS_CONFIG_NAME) as path:
            config = AutoConfig.for_model(**json.loads(path.read_bytes()))
        with torch.random.fork_rng([]):
            encoder = AutoModel.from_config(config, **without_pooler(config))
        with _reading(origin, layout.INTENTS_WEIGHTS_NAME) as path:
            load_model(encoder, path)
        with _reading(origin, layout.INTENTS_TOKENIZER_NAME) as path:
            return cls(encoder.eval(), Tokenizer.from_file(str(path)))

    @property
    def vocabulary(self) -> Vocabulary:
        padding = self.encoder.config.pad_token_id or 0
        return Vocabulary(self.tokenizer.to_str(), padding, padding, self.encoder.config.max_position_embeddings)

    def save(self, folder: Path) -> None:
        config = json.loads(self.encoder.config.to_json_string(use_diff=False))
        config.pop("_name_or_path", None)  # it may be a local path
        (folder / layout.INTENTS_CONFIG_NAME).write_text(json.dumps(config, indent=2), encoding="utf-8")
        save_model(self.encoder, str(folder / layout.INTENTS_WEIGHTS_NAME))
        self.tokenizer.save(str(folder / layout.INTENTS_TOKENIZER_NAME))


@contextmanager
def _reading(origin: Origin, name: str) -> Iterator[Path]:
    path = origin.require(name)
    try:
        yield path
    except Exception as error:  # tokenizers raises the bare class
        raise InputError(f"{path} is damaged: {error}") from error
