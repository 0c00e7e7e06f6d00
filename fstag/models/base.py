"""What the models share: an encoder, a head, and the CRF."""

import math
import os
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Self

import torch
from torch import Tensor, nn
from transformers import AutoModel, PreTrainedModel, PreTrainedTokenizerBase
from transformers.utils import ModelOutput

from fstag.core.forks import at_fork
from fstag.models import decoders
from fstag.models.collator import PADDING
from fstag.models.config import FewShotTaggingConfig
from fstag.models.crf import CollapsedTransitions
from fstag.models.encoder import Pieces, add_word_shapes, encode_words
from fstag.models.head import FullPrecision, Head, Support
from fstag.models.rescoring.network import Rescorer
from fstag.models.serving.snapshot import ModelSnapshot
from fstag.models.tuned import TunedTags
from fstag.runtime.origin import Origin
from fstag.runtime.snapshot import Snapshot
from fstag.scoring.transitions import IMPOSSIBLE, Transitions
from fstag.storage import hub, loading, saving
from fstag.storage.encoders import without_pooler, wrap_encoder


@dataclass
class FewShotTaggingOutput(ModelOutput):
    """
    Args:
        loss: The mean negative log-likelihood of the queries' tags, if they were given.
        logits: Emissions (queries, words, tags), with tags numbered O, then B and I of each label in sorted order.
        mask: (queries, words), true for real words.
        features: (queries, words, size), the queries' words as the head gets them.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    mask: Tensor | None = None
    features: Tensor | None = None


class EmissionScale(FullPrecision):
    """The learned λ, kept positive."""

    def __init__(self, start: float) -> None:
        super().__init__()
        self.log_scale = nn.Parameter(torch.tensor(math.log(start)))

    def forward(self, scores: Tensor) -> Tensor:
        return self.log_scale.exp() * scores


@cache
def _use_one_thread_in_children() -> None:
    """Once torch has computed on several threads, a forked child would wait for them for ever.

    It is called when the first model is built, so the children of a process that has none keep all their threads.
    """
    at_fork(after_in_child=partial(torch.set_num_threads, 1))


class FewShotTaggingModel(PreTrainedModel):
    """A model carries its `tokenizer`, so that whatever it saves or pushes is a complete checkpoint."""

    config: FewShotTaggingConfig
    config_class: Any = FewShotTaggingConfig
    base_model_prefix = "tagger"
    _supports_sdpa = True
    _keep_in_fp32_modules_strict = ["head", "scale", "transitions", "rescorer", "tuned"]

    def __init__(self, config: FewShotTaggingConfig, encoder: PreTrainedModel | None = None) -> None:
        config.check()
        super().__init__(config)
        _use_one_thread_in_children()
        self.encoder = encoder or AutoModel.from_config(config.encoder_config, **without_pooler(config.encoder_config))
        config.encoder_config = self.encoder.config
        if config.word_shapes:
            add_word_shapes(self.encoder)
        head, scale = self.build_head()
        self.head: Head = nn.Module.float(head)
        self.scale = EmissionScale(config.emission_scale or scale)
        self.transitions = CollapsedTransitions()
        self.rescorer = None if config.rescoring is None else nn.Module.float(Rescorer(config.rescoring_settings))
        self.tuned = TunedTags(config.tuned_labels, config.tuned_size) if config.tuned_labels else None
        self.tokenizer: PreTrainedTokenizerBase | None = None
        # What the pipeline that saved this checkpoint had bound. The model itself never saves or uploads it.
        self.saved_binding: dict[str, Any] = {}
        # Where it was loaded from, for the files that are fetched only when they are needed.
        self.origin: Origin | None = None
        # Counts the starts of training and the loads of weights, after which a pipeline takes a new snapshot.
        self._changes = 0
        self.post_init()

    def build_head(self) -> tuple[Head, float]:
        """A fresh head, and the emission scale that suits it."""
        raise NotImplementedError

    def _init_weights(self, module: nn.Module) -> None:
        """Heads set their own starting values, the encoder initialises itself, and loading refuses a gap."""

    @classmethod
    def from_encoder_pretrained(cls, encoder_id: str | os.PathLike[str], **settings: Any) -> Self:
        """A fresh model on a pretrained encoder. `settings` are the config's, or Hub options such as `revision`."""
        return wrap_encoder(cls, encoder_id, settings)

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """Load a folder or a Hub id. A file that is missing or damaged is an error that names it."""
        load_weights = partial(super().from_pretrained, pretrained_model_name_or_path, *args)
        return loading.load(cls, load_weights, pretrained_model_name_or_path, kwargs)

    def save_pretrained(self, save_directory: str | os.PathLike[str], **kwargs: Any) -> None:  # type: ignore[override]
        """Write config, weights, tokenizer and model card, in place of any earlier checkpoint in that folder."""
        saving.save(self, save_directory, None, kwargs)

    def push_to_hub(self, repo_id: str, **kwargs: Any) -> str:  # type: ignore[override]
        """Upload what `save_pretrained` writes, in one commit. Returns the commit's address."""
        return hub.push(self, repo_id, None, **kwargs)

    def train(self, mode: bool = True) -> Self:
        self._changes += mode
        return super().train(mode)

    def load_state_dict(self, *args: Any, **kwargs: Any) -> Any:
        self._changes += 1
        return super().load_state_dict(*args, **kwargs)

    def _snapshot(self, backend: str) -> Snapshot:
        """What a Tagger takes of this model."""
        return ModelSnapshot(self, backend)

    def _set_tuned(self, tuned: TunedTags | None, shares: list[float] | None = None) -> None:
        """Add or remove the linear tagger of `adapt`. A Tagger uses it; `forward` knows no label names, and cannot."""
        self.tuned = tuned
        self.config.tuned_labels = None if tuned is None else list(tuned.tag_set.labels)
        self.config.tuned_size = 0 if tuned is None else len(tuned.weights)
        self.config.tuned_share = shares or type(self.config).tuned_share

    def transition_scores(self, tag_count: int) -> Transitions | None:
        return self.transitions(tag_count) if self.config.decoder == "crf" else None

    def emit(self, state: Any, features: Tensor, opens: Tensor | None = None) -> Tensor:
        """Emissions (words, tags). `opens` is true for the first word of each text; by default all are one text."""
        opens = torch.arange(len(features)) == 0 if opens is None else opens
        return self.scale(self.head.emit_texts(state, features, opens))

    def decode(self, logits: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Tag numbers (queries, words), and terms of that shape whose sum over a span is its log-probability."""
        transitions = self.transition_scores(logits.shape[2])
        return decoders.decode(logits, mask, transitions, self.config.decoder, self.config.temperature)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        token_type_ids: Tensor,
        links: Tensor,
        lengths: Tensor,
        support_words: Tensor,
        support_tags: Tensor,
        support_opens: Tensor,
        name_words: Tensor,
        name_tags: Tensor,
        tag_counts: Tensor,
        query_words: Tensor,
        query_tasks: Tensor,
        query_tags: Tensor | None = None,
    ) -> FewShotTaggingOutput:
        """Takes a batch from `EpisodeCollator`."""
        pieces = Pieces(input_ids, attention_mask, token_type_ids, links, lengths)
        words = encode_words(self.encoder, pieces)
        features = self.head.featurize(words, lengths).float()
        with torch.autocast(words.device.type, enabled=False):
            mask = query_words != PADDING
            opens = (torch.arange(mask.shape[1], device=mask.device) == 0).expand_as(mask)
            tag_count = int(tag_counts.max())
            logits = features.new_zeros(*mask.shape, tag_count)
            for task, count in enumerate(tag_counts.tolist()):
                shown, named, asked = support_words[task] != PADDING, name_words[task] != PADDING, query_tasks == task
                support = Support(
                    features[support_words[task, shown]],
                    support_tags[task, shown],
                    features[name_words[task, named]],
                    name_tags[task, named],
                    count,
                    support_opens[task, shown] == 1,
                )
                emissions = self.emit(self.head.fit(support), features[query_words[asked]], opens[asked])
                logits[asked] = nn.functional.pad(emissions, (0, tag_count - count), value=IMPOSSIBLE)
            loss = None
            if query_tags is not None:
                loss = decoders.negative_log_likelihood(logits, query_tags, mask, self.transition_scores(tag_count))
        return FewShotTaggingOutput(None if loss is None else loss.mean(), logits, mask, features[query_words])
