"""The papers' baselines that do not fit fstag's models: Bi-LSTM, WPZ over static vectors, and TransferBERT."""

import copy
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from random import Random
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pack_sequence, unpack_sequence

import fstag
from fstag.data.examples import Episode, Example, Span, labels_of
from fstag.data.tags import tags_to_spans
from fstag.metrics.reports import Predict, score_episodes
from fstag.models.collator import tag_numbers
from fstag.models.encoder import encode_words
from fstag.models.head import prototypes
from fstag.models.pieces import PieceSplitter, PieceTable
from fstag.models.similarity import euclidean
from fstag.training.sources import EpisodeSource


class StaticVectors:
    """GloVe from a text file. A word that it lacks, and every word without one, gets a fixed random vector."""

    def __init__(self, path: Path | None) -> None:
        self.name = f"GloVe ({path.name})" if path else "random vectors"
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

    def __init__(self, encoder_id: str) -> None:
        super().__init__()
        model = fstag.ProtoCRFForFewShotTagging.from_encoder_pretrained(encoder_id)
        self.encoder, self.size = model.encoder, model.config.encoder_config.hidden_size
        self.splitter = PieceSplitter(model.tokenizer, model.config)

    def forward(self, examples: Sequence[Example]) -> Tensor:
        table = PieceTable(self.splitter)
        passages = [passage for each in examples for passage in self.splitter.passages(each.text, each.token_offsets)]
        kept = [word for passage in passages for word in table.add(passage)]
        return encode_words(self.encoder, table.pieces().to(self.encoder.device))[kept]


def bi_lstm(vectors: StaticVectors, steps: int = 60) -> Predict:
    """Trained on the support set alone."""
    return lambda support, queries: _fit_and_tag(RecurrentWords(vectors), support, queries, steps, 1e-2)


def static_wpz(
    vectors: StaticVectors, source: EpisodeSource, validation: list[Episode], steps: int, seed: int
) -> Predict:
    """A prototypical network over a Bi-LSTM, trained on the source domains."""
    words = RecurrentWords(vectors)

    def scores(support: Sequence[Example], queries: Sequence[Example]) -> Tensor:
        labels = labels_of(support)
        centres = prototypes(words(support), _tags(support, labels), 2 * len(labels) + 1, torch.zeros(words.size))
        return euclidean(words(queries), centres)

    def loss(step: int) -> Tensor:
        (episode,) = source.batch(step, seed)
        return cross_entropy(scores(episode.support, episode.query), _tags(episode.query, labels_of(episode.support)))

    @torch.no_grad()
    def predict(support: Sequence[Example], queries: Sequence[Example]) -> list[list[Span]]:
        return _spans(scores(support, queries), queries, labels_of(support))

    _train_and_choose(words, words.parameters(), loss, steps, 1e-3, lambda: score_episodes(predict, validation).f1)
    return predict


def transfer_bert(
    encoder_id: str, source: EpisodeSource, labels: list[str], validation: list[Episode], steps: int, seed: int
) -> Predict:
    """A token classifier for the source `labels`, whose encoder is then fine-tuned on each support under a new head."""
    words = TransformerWords(encoder_id).to("cuda" if torch.cuda.is_available() else "cpu")
    head = nn.Linear(words.size, 2 * len(labels) + 1).to(words.encoder.device)

    def loss(step: int) -> Tensor:
        (episode,) = source.batch(step, seed)
        examples = episode.support + episode.query
        return cross_entropy(head(words(examples)).cpu(), _tags(examples, labels))

    def predict(support: Sequence[Example], queries: Sequence[Example]) -> list[list[Span]]:
        return _fit_and_tag(copy.deepcopy(words), support, queries, min(20, steps), 5e-5)

    parameters = [*words.parameters(), *head.parameters()]
    _train_and_choose(words, parameters, loss, steps, 5e-5, lambda: score_episodes(predict, validation[:5]).f1)
    return predict


def _train_and_choose(
    model: nn.Module,
    parameters: Iterable[Any],
    loss: Callable[[int], Tensor],
    steps: int,
    rate: float,
    validate: Callable[[], float],
) -> None:
    """Keep the best of five evenly spaced validations."""
    optimizer, best = torch.optim.Adam(parameters, rate), (-1.0, {})
    for step in range(steps):
        model.train()
        optimizer.zero_grad()
        loss(step).backward()
        optimizer.step()
        if (step + 1) % -(-steps // 5) == 0 or step + 1 == steps:
            best = max(best, (validate(), copy.deepcopy(model.state_dict())), key=lambda pair: pair[0])
    model.load_state_dict(best[1])


def _fit_and_tag(
    words: nn.Module, support: Sequence[Example], queries: Sequence[Example], steps: int, rate: float
) -> list[list[Span]]:
    labels = labels_of(support)
    head, tags = nn.Linear(words.size, 2 * len(labels) + 1), _tags(support, labels)
    optimizer = torch.optim.Adam([{"params": words.parameters()}, {"params": head.parameters(), "lr": 1e-2}], rate)
    for _ in range(steps):
        optimizer.zero_grad()
        cross_entropy(head(words.train()(support).cpu()), tags).backward()
        optimizer.step()
    with torch.no_grad():
        return _spans(head(words.eval()(queries).cpu()), queries, labels)


def _tags(examples: Sequence[Example], labels: list[str]) -> Tensor:
    return torch.tensor([tag for each in examples for tag in tag_numbers(each, each.token_offsets, labels)])


def _spans(scores: Tensor, queries: Sequence[Example], labels: list[str]) -> list[list[Span]]:
    names = ["O", *(f"{prefix}-{label}" for label in labels for prefix in "BI")]
    found = []
    for query, tags in zip(queries, scores.argmax(1).split([len(each.tokens) for each in queries]), strict=True):
        offsets, spans = query.token_offsets, tags_to_spans([names[tag] for tag in tags])
        found.append([Span(offsets[start][0], offsets[end - 1][1], label) for start, end, label in spans])
    return found
