"""What the stages need of a model: features for words, and a head that is fitted to a support."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from fstag.core.examples import ScoredSpan
from fstag.encoding.passages import Passage, PieceSplitter
from fstag.encoding.table import PieceTable
from fstag.encoding.tasks import SplitSchema
from fstag.runtime.sentences import SentenceFeatures
from fstag.runtime.settings import Settings
from fstag.scoring.arrays import Flags, Floats


class Reading(NamedTuple):
    """What a head has read in some words."""

    emissions: Floats  # (words, tags)
    notes: Floats | None = None  # (words, ...): whatever else it needs of them in order to weigh their spans

    def of(self, words: list[int] | slice) -> "Reading":
        return Reading(self.emissions[words], None if self.notes is None else self.notes[words])


class FittedHead(ABC):
    """Words of all texts lie end to end, and `opens` is true for the first of each text."""

    @abstractmethod
    def read(self, passages: Sequence[Passage], opens: Flags) -> Reading:
        """Of the passages' kept words."""

    @abstractmethod
    def emit(self, features: Floats, opens: Flags) -> Floats:
        """The emissions (words, tags) of words that are encoded already. A pair-wise model has none."""

    @abstractmethod
    def weigh(self, texts: Sequence[Reading], least_score: float) -> list[list[ScoredSpan]]:
        """Each text's likely spans, which count words and may overlap. Those not above `least_score` may be missing."""


class Network(ABC):
    """A model's weights, which no longer change. Threads may share it.

    Attributes:
        name: What to call the model in a message.
        reach: A word's emissions depend on the features of this many words to each side.
    """

    name: str
    backend: str
    settings: Settings
    splitter: PieceSplitter
    reach: int

    @abstractmethod
    def encode(self, table: PieceTable) -> Floats:
        """The features of the table's words, which do not depend on the support: (words, size)."""

    @abstractmethod
    def fit(self, split: SplitSchema, sentences: SentenceFeatures) -> FittedHead: ...
