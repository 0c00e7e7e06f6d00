"""A text on its way to the decoder: its words and passages, and what the user's examples and rules say of it."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import torch
from torch import Tensor

from fstag.core.examples import Example, Span
from fstag.core.tags import word_spans
from fstag.core.tagset import OUTSIDE, TagSet
from fstag.core.words import Offsets, split_words
from fstag.encoding.passages import Passage, PieceSplitter
from fstag.encoding.tasks import tag_numbers
from fstag.inference.rules import Match, Rules

# Taken off the emission of a tag that cannot be. It outweighs any model, and still leaves the sums finite.
_RULED_OUT = 1000.0


@dataclass(frozen=True)
class Query:
    """
    Args:
        words: By the splitting rule. The matches count these.
        tokens: The caller's own words, if the text came split. Spans are then made of those.
        known_tags: The tags that the support gives this very text, once for each time that it holds it.
    """

    text: str
    words: list[Offsets]
    passages: list[Passage]
    tokens: list[Offsets]
    known_tags: list[list[int]]
    certain: list[Match]
    likely: list[Match]

    @classmethod
    def prepare(
        cls, query: Example, same: Sequence[Example], tag_set: TagSet, rules: Rules, splitter: PieceSplitter
    ) -> "Query":
        """`same` holds the support's examples with this text. A match that overlaps a span of theirs gives way."""
        shown = [(span.start, span.end) for example in same for span in example.spans]
        matches = [
            match
            for match in rules.certain(query.text)
            if not any(start < match.end and match.start < end for start, end in shown)
        ]
        marked = [*shown, *((match.start, match.end) for match in matches)]
        words = split_words(query.text, (edge for stretch in marked for edge in stretch))
        in_words = word_spans([Span(start, end, "") for start, end, _ in matches], words) if matches else []
        return cls(
            query.text,
            words,
            splitter.passages(query.text, words),
            query.token_offsets,
            [tag_numbers(example, words, tag_set) for example in same],
            [Match(span.start, span.end, match.labels) for span, match in zip(in_words, matches, strict=True)],
            [] if same else rules.likely(query.text, words),
        )

    @cached_property
    def passage_starts(self) -> list[int]:
        """The number of each passage's first kept word, and then the number of words."""
        return list(accumulate((len(passage.keep) for passage in self.passages), initial=0))

    def with_evidence(self, emissions: Tensor, words: range, tag_set: TagSet, value_bonus: float) -> Tensor:
        """The emissions (words, tags) of this range of words, joined with the user's examples and rules."""
        if self.known_tags:
            known = torch.tensor([tags[words.start : words.stop] for tags in self.known_tags], device=emissions.device)
            ruled = (emissions - _RULED_OUT).scatter(1, known.T, emissions.gather(1, known.T))
            for match in _within(self.certain, words):
                matched = slice(max(match.start - words.start, 0), match.end - words.start)
                ruled[matched] = emissions[matched]
            emissions = ruled
        if not self.certain and not self.likely:
            return emissions
        added = torch.zeros(len(words) + 1, len(tag_set))
        for match in _within(self.likely, words):
            added[_cells(match, words, tag_set)] += value_bonus
        for match in _within(self.certain, words):
            start, end = max(match.start - words.start, 0), min(match.end - words.start, len(words))
            added[start:end] = -_RULED_OUT
            added[_cells(match, words, tag_set)] = 0
            added[end, TagSet.INSIDES] = -_RULED_OUT
        return emissions + added[:-1].to(emissions.device)

    def units(self, emissions: Tensor, words: range) -> tuple[list[Offsets], list[int] | slice]:
        """What spans are made of in this range of words, and which of the words stand for those.

        A token is judged by its first word that leans to a label, so that `(Lima)` and `$45` are found.
        """
        shown = self.words[words.start : words.stop]
        if not self.tokens:
            return shown, slice(None)
        odds = emissions[:, OUTSIDE + 1 :].amax(1) - emissions[:, OUTSIDE]
        leaning = odds.clamp(max=0).tolist()
        starts = [start for start, _ in shown]
        held = {token: range(bisect_left(starts, token[0]), bisect_left(starts, token[1])) for token in self.tokens}
        judges = {token: max(inside, key=leaning.__getitem__) for token, inside in held.items() if inside}
        return list(judges), list(judges.values())

    def holds_certain(self, span: Span) -> bool:
        """Whether a pattern matched the start of this span, which counts characters."""
        index = bisect_left(self.certain, span.start, key=lambda match: self.words[match.start][0])
        return index < len(self.certain) and self.words[self.certain[index].start][0] < span.end


def _within(matches: list[Match], words: range) -> list[Match]:
    first = bisect_right(matches, words.start, key=lambda match: match.end)
    return matches[first : bisect_left(matches, words.stop, key=lambda match: match.start)]


def _cells(match: Match, words: range, tag_set: TagSet) -> tuple[list[int], list[int]]:
    """The rows and columns of the emissions that a span on this match would take."""
    cells = [
        (word - words.start, tag_set.begin(label) if word == max(match.start, words.start) else tag_set.inside(label))
        for label in match.labels
        for word in range(max(match.start, words.start), min(match.end, words.stop))
    ]
    return [row for row, _ in cells], [column for _, column in cells]
