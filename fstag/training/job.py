"""Making the model that a run starts from."""

from typing import Any

import torch
from torch import Tensor

from fstag.core.errors import check_choice
from fstag.episodes.sources import EpisodeSource
from fstag.models.base import FewShotTaggingModel
from fstag.models.collator import PADDING, EpisodeCollator
from fstag.models.encoder import Pieces, add_word_shapes, encode_words
from fstag.models.evidence import EvidenceHead
from fstag.models.registry import MODELS

CENTRING_EPISODES = 8


def new_model(kind: str, encoder: str, settings: dict[str, Any], seed: int) -> FewShotTaggingModel:
    """A fresh model whose head starts from the same values in every process and every run with this seed."""
    check_choice("model", kind, tuple(MODELS))
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(seed % 2**63)
        return MODELS[kind].from_encoder_pretrained(encoder, **settings)


def add_shapes_if_uncased(model: FewShotTaggingModel) -> None:
    """Turn on `word_shapes` in a fresh model whose tokenizer drops letter case, which is the best clue to a name."""
    assert model.tokenizer is not None
    if model.tokenizer.tokenize("May") == model.tokenizer.tokenize("may"):
        model.config.word_shapes = True
        add_word_shapes(model.encoder)


@torch.no_grad()
def centre_head(model: FewShotTaggingModel, episodes: EpisodeSource, seed: int = 0) -> None:
    """Give a fresh EvidenceCRF the mean word and the mean label name of a few episodes. Other models are left alone.

    An encoder's vectors have much in common, so until their mean is taken out every word looks like every name.
    `train` does this itself. Call it before a loop of your own, with the same seed in every process.
    """
    if not isinstance(model.head, EvidenceHead):
        return
    weights = model.head.weights
    if weights.word_centre.any() or weights.name_centre.any():
        return
    assert model.tokenizer is not None
    drawn = [episodes.batch(number, seed)[-1] for number in range(CENTRING_EPISODES)]
    collated = EpisodeCollator(model.tokenizer, model.config)(drawn)
    batch = {name: tensor.to(model.device) for name, tensor in collated.items()}
    features = _features_without_dropout(model, Pieces._make(batch[name] for name in Pieces._fields))
    for centre, words in ((weights.word_centre, batch["query_words"]), (weights.name_centre, batch["name_words"])):
        centre.copy_(features[words[words != PADDING]].mean(0))


def _features_without_dropout(model: FewShotTaggingModel, pieces: Pieces) -> Tensor:
    was_training = model.encoder.training
    try:
        return model.head.featurize(encode_words(model.encoder.eval(), pieces), pieces.lengths)
    finally:
        model.encoder.train(was_training)
