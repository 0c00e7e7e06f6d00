"""From a text to the passages that the encoder takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from tokenizers import Tokenizer

from fstag.core.errors import InputError, excerpt
from fstag.core.words import Offsets, split_words
from fstag.encoding.pieces import GAP_PIECES, AsWritten, Tokenize, Tokenized, WordByWord
from fstag.encoding.shapes import word_shapes
from fstag.encoding.vocabulary import Vocabulary
from fstag.encoding.windows import Window, most_word_pieces, plan_windows

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

_RESERVED_POSITIONS = 2  # RoBERTa's first two

PassageKey = tuple[tuple[int, ...], tuple[Offsets, ...], tuple[int, ...]]


class PieceSettings(Protocol):
    """What splitting needs of a model's config."""

    @property
    def tokenization(self) -> str: ...
    @property
    def pooling(self) -> str: ...
    @property
    def pairwise(self) -> bool: ...
    @property
    def window_words(self) -> int: ...
    @property
    def word_pieces(self) -> int: ...
    @property
    def word_shapes(self) -> bool: ...


@dataclass(frozen=True)
class Passage:
    """One window of a text: its pieces, each word's range of them, and which of those words count.

    Args:
        shapes: One for each word, if the model reads them.
    """

    pieces: tuple[int, ...]
    words: tuple[Offsets, ...]
    keep: range
    shapes: tuple[int, ...] = ()

    @property
    def key(self) -> PassageKey:
        """Passages with equal keys are encoded alike."""
        return self.pieces, self.words, self.shapes

    def masked(self, hidden: Sequence[bool], mask_piece: int) -> "Passage":
        """The passage with one mask piece in place of each hidden word."""
        replaced: list[int | None] = list(self.pieces)
        for (start, end), hide in zip(self.words, hidden, strict=True):
            if hide:
                replaced[start:end] = [mask_piece] + [None] * (end - start - 1)
        pieces: list[int] = []
        moved_to = []
        for piece in replaced:
            if piece is not None:
                pieces.append(piece)
            moved_to.append(len(pieces) - 1)
        words = tuple((moved_to[start], moved_to[end - 1] + 1) for start, end in self.words)
        return Passage(tuple(pieces), words, self.keep, self.shapes)


class Slot(NamedTuple):
    """A place in the tokenizer's layout of a row: a special piece, or else the passage with this number."""

    passage: int | None
    piece: int
    token_type: int


class PieceSplitter:
    """Splits texts into passages, for one tokenizer and one model's settings."""

    def __init__(self, vocabulary: Vocabulary, config: PieceSettings) -> None:
        backend = vocabulary.backend()
        backend.encode_special_tokens = True  # "<s>" in a user's text is text
        self.config, self.padding, self.unknown = config, vocabulary.padding, vocabulary.unknown
        self._backend = backend
        self.single, self.pair = _layout(backend, "a"), _layout(backend, "a", "b")

        row = vocabulary.longest_row - _RESERVED_POSITIONS - len(self.pair)
        self._max_pieces = row // 2 if config.pairwise else row
        self._as_written = config.tokenization == "text"
        room = most_word_pieces(self._max_pieces) - GAP_PIECES * self._as_written
        method = AsWritten if self._as_written else WordByWord
        self._tokenize: Tokenize = method(backend, max(1, min(config.word_pieces, room)), self.unknown)

    @classmethod
    def of(cls, tokenizer: "PreTrainedTokenizerBase", config: Any) -> "PieceSplitter":
        """For a model's tokenizer and config."""
        return cls(Vocabulary.of(tokenizer, config.encoder_config), config._serving)

    def passages(self, text: str, words: Sequence[Offsets]) -> list[Passage]:
        """Passages whose kept words are `words`, each once and in order."""
        tokenized = self._tokenize(text, words)
        shapes = self._shapes(text, words)
        if words and len(words) <= self.config.window_words and len(tokenized.pieces) <= self._max_pieces:
            return [_whole(tokenized, shapes)]
        counts = [end - before for before, end in pairwise([0, *(end for _, end in tokenized.words)])]
        # A window may begin with a piece that was counted for the word before it. The reserved positions allow that.
        windows = plan_windows(text, words, counts, self.config.window_words, self._max_pieces, self._as_written)
        return [_passage(tokenized, shapes, window) for window in windows]

    def whole(self, text: str) -> Passage:
        """A label's name or description as one passage, however many sentences it has."""
        words = split_words(text) or [(0, len(text))]
        tokenized = self._tokenize(text, words)
        if len(tokenized.pieces) > self._max_pieces:
            raise InputError(f"{excerpt(text)} is longer than the {self._max_pieces} pieces that this encoder reads")
        return _whole(tokenized, self._shapes(text, words))

    def is_one_piece(self, word: str) -> bool:
        """Whether the word is common enough for the tokenizer to know it whole."""
        pieces = self._backend.encode(" " + word, add_special_tokens=False).ids
        return len(pieces) == 1 and pieces[0] != self.unknown

    def _shapes(self, text: str, words: Sequence[Offsets]) -> list[int]:
        return word_shapes(text, words) if self.config.word_shapes else []


def _whole(tokenized: Tokenized, shapes: Sequence[int]) -> Passage:
    return Passage(tuple(tokenized.pieces), tuple(tokenized.words), range(len(tokenized.words)), tuple(shapes))


def _passage(tokenized: Tokenized, shapes: Sequence[int], window: Window) -> Passage:
    words = tokenized.words[window.start : window.end]
    first = words[0][0] if window.start else 0
    return Passage(
        tuple(tokenized.pieces[first : words[-1][1]]),
        tuple((start - first, end - first) for start, end in words),
        range(window.keep_start - window.start, window.keep_end - window.start),
        tuple(shapes[window.start : window.end]),
    )


def _layout(backend: Tokenizer, first: str, second: str | None = None) -> list[Slot]:
    encoding = backend.encode(first, second)
    entries = zip(encoding.special_tokens_mask, encoding.ids, encoding.type_ids, strict=True)
    slots: list[Slot] = []
    passages = 0
    for special, run in groupby(entries, key=lambda entry: entry[0]):
        if special:
            slots += [Slot(None, piece, token_type) for _, piece, token_type in run]
        else:
            slots.append(Slot(passages, 0, next(run)[2]))
            passages += 1
    return slots
