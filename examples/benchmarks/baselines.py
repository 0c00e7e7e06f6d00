"""The papers' baselines that do not fit fstag's models: Bi-LSTM, WPZ over static vectors, and TransferBERT."""

import copy
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from random import Random

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.nn.utils import clip_grad_norm_
from torch.nn.utils.rnn import pack_sequence, unpack_sequence

from benchmarks.scoring import DEVICE
from fstag.core.examples import Example, Span, labels_of
from fstag.core.schema import Episode, Schema
from fstag.core.tags import tags_to_spans
from fstag.core.tagset import OUTSIDE, TagSet
from fstag.encoding.passages import PieceSplitter
from fstag.encoding.table import PieceTable
from fstag.encoding.tasks import tag_numbers
from fstag.episodes.sources import EpisodeSource
from fstag.evaluation.reports import Predict, score_episodes
from fstag.models.base import FewShotTaggingModel
from fstag.models.encoder import Pieces, encode_words
from fstag.models.head import prototypes
from fstag.models.papers.similarity import euclidean
from fstag.training.optimizer import schedule
from fstag.training.parts import trained_part
from fstag.training.settings import TrainingSettings


def vectors_name(path: Path | None) -> str:
    return f"GloVe ({path.name})" if path else "random vectors"


class StaticVectors:
    """GloVe from a text file. A word that it lacks, and every word without one, gets a fixed random vector."""

    def __init__(self, path: Path | None) -> None:
        self._vectors: dict[str, Tensor] = {}
        for line in path.read_text("utf-8").rstrip("\n").split("\n") if path else ():
            word, *values = line.split(" ")
            self._vectors[word] = torch.tensor([float(value) for value in values])
        self.size = len(next(iter(self._vectors.values()))) if path else 100

    def __getitem__(self, word: str) -> Tensor:
        if word not in self._vectors:
            random = Random(word)
            self._vectors[word] = torch.tensor([random.gauss(0, 0.5) for _ in range(self.size)])
        return self._vectors[word]


class RecurrentWords(nn.Module):
    """Examples in, one vector per token out."""

    size = 200

    def __init__(self, vectors: StaticVectors) -> None:
        super().__init__()
        self.vectors, self.lstm = vectors, nn.LSTM(vectors.size, self.size // 2, bidirectional=True)

    def forward(self, examples: Sequence[Example]) -> Tensor:
        sentences = [torch.stack([self.vectors[token] for token in example.tokens]) for example in examples]
        return torch.cat(unpack_sequence(self.lstm(pack_sequence(sentences, enforce_sorted=False))[0]))


class TransformerWords(nn.Module):
    """Examples in, one vector per token out."""

    def __init__(self, model: FewShotTaggingModel, precision: str) -> None:
        super().__init__()
        assert model.tokenizer is not None
        self.encoder, self.size = model.encoder.to(DEVICE), model.config.encoder_config.hidden_size
        self.splitter, self.precision = PieceSplitter.of(model.tokenizer, model.config), precision

    def forward(self, examples: Sequence[Example]) -> Tensor:
        table = PieceTable(self.splitter)
        passages = [passage for each in examples for passage in self.splitter.passages(each.text, each.token_offsets)]
        kept = [word for passage in passages for word in table.add(passage)]
        with torch.autocast(DEVICE.type, torch.bfloat16, enabled=self.precision == "bf16"):
            return encode_words(self.encoder, Pieces.of(table, DEVICE))[kept].cpu()


def bi_lstm(vectors: StaticVectors) -> Predict:
    """Trained on the support set alone."""
    return lambda schema, queries: _fit_and_tag(RecurrentWords(vectors), schema.examples, queries, 30, 1e-2)


def static_wpz(
    vectors: StaticVectors, source: EpisodeSource, validation: list[Episode], training: TrainingSettings
) -> Predict:
    """A prototypical network over a Bi-LSTM, trained on the source domains."""
    words = RecurrentWords(vectors)

    def scores(support: Sequence[Example], queries: Sequence[Example]) -> Tensor:
        labels = labels_of(support)
        centres = prototypes(
            words(support), _tags(support, labels), len(TagSet(tuple(labels))), torch.zeros(words.size)
        )
        return euclidean(words(queries), centres)

    def loss(step: int) -> Tensor:
        (episode,) = source.batch(step, training.seed)
        return cross_entropy(scores(episode.support, episode.query), _tags(episode.query, labels_of(episode.support)))

    @torch.no_grad()
    def predict(schema: Schema, queries: Sequence[Example]) -> list[list[Span]]:
        return _spans(scores(schema.examples, queries), queries, labels_of(schema.examples))

    _train_and_choose(
        words, {words: training.head_rate}, loss, training, lambda: score_episodes(predict, validation).f1
    )
    return predict


def transfer_bert(
    model: FewShotTaggingModel,
    source: EpisodeSource,
    labels: list[str],
    validation: list[Episode],
    training: TrainingSettings,
) -> Predict:
    """A token classifier for the source `labels`, whose encoder is then fine-tuned on each support under a new head."""
    words = TransformerWords(model, training.mixed_precision)
    head = nn.Linear(words.size, len(TagSet(tuple(labels))))
    rate = training.encoder_rate
    assert rate is not None

    def loss(step: int) -> Tensor:
        (episode,) = source.batch(step, training.seed)
        examples = episode.support + episode.query
        return cross_entropy(head(words.train(training.dropout)(examples)), _tags(examples, labels))

    def fine_tuned(tuned: nn.Module, schema: Schema, queries: Sequence[Example]) -> list[list[Span]]:
        start = _learned(tuned)
        found = _fit_and_tag(tuned, schema.examples, queries, min(20, training.steps), rate)
        tuned.load_state_dict(start, strict=False)
        return found

    def validate() -> float:
        return score_episodes(partial(fine_tuned, words), validation[:10]).f1

    with trained_part(words.encoder, training):
        _train_and_choose(words, {words: rate, head: training.head_rate}, loss, training, validate)
        # The copy keeps the low-rank update unmerged, so that each support set trains it further.
        return partial(fine_tuned, copy.deepcopy(words, {id(words.splitter): words.splitter}))


def _learned(model: nn.Module) -> dict[str, Tensor]:
    return {name: weight.detach().clone() for name, weight in model.named_parameters() if weight.requires_grad}


def _train_and_choose(
    model: nn.Module,
    rates: dict[nn.Module, float],
    loss: Callable[[int], Tensor],
    training: TrainingSettings,
    validate: Callable[[], float],
) -> None:
    """With the rate schedule and the clipping of `fstag.train`. Keeps the weights that are best on validation."""
    learned = {part: [each for each in part.parameters() if each.requires_grad] for part in rates}
    groups = [{"params": learned[part], "peak": rate, "thaws": 0} for part, rate in rates.items()]
    optimizer, best = torch.optim.Adam(groups, fused=True), (-1.0, {})
    for step in range(1, training.steps + 1):
        schedule(optimizer, step - 1, training)
        optimizer.zero_grad()
        loss(step - 1).backward()
        clip_grad_norm_(chain(*learned.values()), 1.0)
        optimizer.step()
        if step % training.validate_every == 0 or step == training.steps:
            best = max(best, (validate(), _learned(model)), key=lambda pair: pair[0])
    model.load_state_dict(best[1], strict=False)


def _fit_and_tag(
    words: nn.Module, support: Sequence[Example], queries: Sequence[Example], steps: int, rate: float
) -> list[list[Span]]:
    labels = labels_of(support)
    head, tags = nn.Linear(words.size, len(TagSet(tuple(labels)))), _tags(support, labels)
    groups = [{"params": words.parameters(), "lr": rate}, {"params": head.parameters(), "lr": 1e-2}]
    optimizer = torch.optim.Adam(groups, fused=True)
    words.eval()
    for _ in range(steps):
        optimizer.zero_grad()
        cross_entropy(head(words(support)), tags).backward()
        optimizer.step()
    with torch.no_grad():
        return _spans(head(words(queries)), queries, labels)


def _tags(examples: Sequence[Example], labels: list[str]) -> Tensor:
    return torch.tensor(
        [tag for each in examples for tag in tag_numbers(each, each.token_offsets, TagSet(tuple(labels)))]
    )


def _spans(scores: Tensor, queries: Sequence[Example], labels: list[str]) -> list[list[Span]]:
    """As in conlleval, an I that continues nothing begins a span."""
    tag_set, names = TagSet(tuple(labels)), {OUTSIDE: "O"}
    for label in labels:
        names |= {tag_set.begin(label): f"B-{label}", tag_set.inside(label): f"I-{label}"}
    found = []
    for query, tags in zip(queries, scores.argmax(1).split([len(each.tokens) for each in queries]), strict=True):
        offsets, spans = query.token_offsets, tags_to_spans([names[tag] for tag in tags.tolist()])
        found.append([Span(offsets[start][0], offsets[end - 1][1], label) for start, end, label in spans])
    return found
