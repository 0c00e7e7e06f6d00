"""What a schema's patterns and values say about a text."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple
from weakref import WeakValueDictionary

from fstag.core.errors import excerpt, located
from fstag.core.examples import ScoredSpan, Span, likeliest_apart
from fstag.core.labels import Label
from fstag.core.patterns import Pattern
from fstag.core.values import Found, NearValues, ValueIndex
from fstag.core.words import Offsets


class Match(NamedTuple):
    """A stretch of text or of words, end exclusive, and the labels that a rule allows it."""

    start: int
    end: int
    labels: tuple[str, ...]


class _Known(NamedTuple):
    label: str
    canonical: str | None


class _KnownValues(ValueIndex[_Known]):
    """Slow to build, and the same whatever the support, so all rules with these very values share one."""

    _in_use: WeakValueDictionary[tuple[tuple[str, int], ...], "_KnownValues"] = WeakValueDictionary()

    def __init__(self, labels: Sequence[Label]) -> None:
        super().__init__()
        self._labels = labels  # while they live, no other values can have their ids
        self._near: tuple[Callable[[str], bool], NearValues[_Known]] | None = None
        for label in labels:
            for spelling, canonical in label.values:
                self.add(spelling, _Known(label.name, canonical))

    def near(self, is_word: Callable[[str], bool]) -> NearValues[_Known]:
        """Slow to set up too, so the last one is kept."""
        if self._near is None or self._near[0] != is_word:
            self._near = is_word, NearValues(self, is_word)
        return self._near[1]

    @classmethod
    def of(cls, labels: Sequence[Label]) -> "_KnownValues":
        key = tuple((label.name, id(label.values)) for label in labels)
        if (shared := cls._in_use.get(key)) is None:
            shared = cls._in_use[key] = cls(labels)
        return shared


class Rules:
    """
    Args:
        labels: Those that have patterns or values.
        tagged: The names of the labels that spans can get, among which are the roles that a rule serves.
        is_word: Whether a folded word is an ordinary one. If given, values also match with a typo or a plural.
    """

    def __init__(
        self, labels: Sequence[Label], tagged: Sequence[str], is_word: Callable[[str], bool] | None = None
    ) -> None:
        self._served = {label.name: tuple(filter(label.serves, tagged)) for label in labels}
        self._patterns = [(label.name, Pattern(pattern)) for label in labels for pattern in label.patterns]
        self._values = _KnownValues.of([label for label in labels if label.values])
        self._near = self._values.near(is_word) if is_word and self._values else None

    def certain(self, text: str) -> list[Match]:
        """The patterns' matches, in characters and in text order. Of two that overlap, the longer is kept."""
        allowed: dict[Offsets, set[str]] = defaultdict(set)
        for name, pattern in self._patterns:
            with located(f"label {excerpt(name)}"):
                for extent in pattern.find(text):
                    allowed[extent].update(self._served[name])
        by_length = [ScoredSpan(Span(start, end, ""), end - start) for start, end in sorted(allowed)]
        kept = likeliest_apart(by_length, len(text)) if allowed else []
        return [Match(start, end, tuple(sorted(allowed[start, end]))) for (start, end, _), _ in kept]

    def likely(self, text: str, words: Sequence[Offsets]) -> list[Match]:
        """Known values, in words and in text order."""
        return self._matches(self._values.find(text, words)) if self._values else []

    def nearly(self, text: str, words: Sequence[Offsets]) -> list[Match]:
        """Known values with a typo or a plural, which are weaker evidence. They overlap none that are `likely`."""
        return self._matches(self._near.find(text, words)) if self._near else []

    def _matches(self, finds: Iterable[Found[_Known]]) -> list[Match]:
        return [
            Match(found.start, found.stop, tuple({name for known in meanings for name in self._served[known.label]}))
            for found, meanings in finds
        ]

    def canonical(self, text: str, span: Span) -> str | None:
        """The value that this span spells, if its label has one. A role's own comes before that of its label."""
        spelling = text[span.start : span.end]
        meanings = self._values.meanings(spelling) if self._values else ()
        if not meanings and self._near:
            meanings = self._near.meanings(spelling)
        fitting = [known for known in meanings if known.canonical and span.label in self._served[known.label]]
        return max(fitting, key=lambda known: len(known.label)).canonical if fitting else None
