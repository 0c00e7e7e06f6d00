"""Where texts repeat some values, by Aho and Corasick's automaton over words.

A model's or a pattern's span may be of any length, so a search that started afresh at each word would be quadratic.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from fstag.core.values import folded_words
from fstag.core.words import split_words

Meaning = TypeVar("Meaning")


@dataclass(slots=True, eq=False)
class _State(Generic[Meaning]):
    """The first words of a value.

    Args:
        fallback: The state of the longest proper ending of these words that also begins a value.
        longest: The number of words and the meaning of the longest value that these words end in.
    """

    following: dict[str, "_State[Meaning]"] = field(default_factory=dict)
    fallback: "_State[Meaning] | None" = None
    longest: tuple[int, Meaning] | None = None


class Recurrences(Generic[Meaning]):
    """Values, each with what it means. Of two that are spelled alike, the first counts."""

    def __init__(self, values: Iterable[tuple[str, Meaning]]) -> None:
        self._start = _State[Meaning]()
        for value, meaning in values:
            if any(map(str.isalnum, value)):  # a stray full stop is no value
                state, words = self._start, folded_words(value, split_words(value))
                for word in words:
                    state = state.following.setdefault(word, _State())
                state.longest = state.longest or (len(words), meaning)
        shortest_first = deque([self._start])
        while shortest_first:
            state = shortest_first.popleft()
            for word, longer in state.following.items():
                longer.fallback = self._step(state.fallback, word)
                longer.longest = longer.longest or longer.fallback.longest
                shortest_first.append(longer)

    def find(self, text: str) -> Iterator[tuple[int, int, Meaning]]:
        """Whole words that spell a value, whatever their letter case and the blanks between them. They may overlap."""
        state = self._start
        words = split_words(text) if state.following else []
        for position, word in enumerate(folded_words(text, words)):
            state = self._step(state, word)
            if state.longest:
                length, meaning = state.longest
                yield words[position + 1 - length][0], words[position][1], meaning

    def _step(self, state: _State[Meaning] | None, word: str) -> _State[Meaning]:
        while state is not None and word not in state.following:
            state = state.fallback
        return self._start if state is None else state.following[word]
