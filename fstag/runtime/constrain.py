"""The second stage: what the user's examples and rules say of a text, joined with its emissions."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from fstag.core.examples import Example, ScoredSpan, Span, likeliest_apart
from fstag.core.tags import word_spans
from fstag.core.tagset import OUTSIDE, TagSet
from fstag.core.words import Offsets, split_words
from fstag.encoding.passages import Passage, PieceSplitter
from fstag.encoding.tasks import tag_numbers
from fstag.runtime.network import Reading
from fstag.runtime.rules import Match, Rules
from fstag.runtime.settings import Settings
from fstag.scoring.arrays import Floats

# Taken off the emission of a tag that cannot be. It outweighs any model, and still leaves the sums finite.
_RULED_OUT = 1000.0


@dataclass(frozen=True)
class Query:
    """
    Args:
        words: By the splitting rule. The matches count these.
        tokens: The caller's own words, if the text came split. Spans are then made of those.
        known_tags: The tags that the support gives this very text, once for each time that it holds it.
        certain: The patterns' matches. `likely` are those of known values, and `nearly` those with a typo or a plural.
    """

    text: str
    words: list[Offsets]
    passages: list[Passage]
    tokens: list[Offsets]
    known_tags: list[list[int]]
    certain: list[Match]
    likely: list[Match]
    nearly: list[Match]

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
            [] if same else rules.nearly(query.text, words),
        )

    @cached_property
    def passage_starts(self) -> list[int]:
        """The number of each passage's first kept word, and then the number of words."""
        return list(accumulate((len(passage.keep) for passage in self.passages), initial=0))

    def constrain(
        self, reading: Reading, words: range, tag_set: TagSet, settings: Settings
    ) -> tuple[list[Offsets], Reading]:
        """What spans are made of in this range of words, and the reading of each of those units."""
        if self.known_tags or self.certain or self.likely or self.nearly:
            reading = reading._replace(emissions=self._with_rules(reading.emissions, words, tag_set, settings))
        if not self.tokens:
            return self.words[words.start : words.stop], reading
        judges = self._judges(reading.emissions, words)
        return list(judges), reading.of(list(judges.values()))

    def with_matches_certain(self, candidates: list[ScoredSpan]) -> list[ScoredSpan]:
        """The candidates with each pattern's match once: under its likeliest label, at a score of 1, and whole even if
        it runs past the end of its block.
        """
        if not self.certain:
            return candidates
        others, matched = [], []
        for span, score in candidates:
            if (end := self._end_of_match_in(span)) is None:
                others.append(ScoredSpan(span, score))
            else:
                matched.append(ScoredSpan(span._replace(end=max(span.end, end)), score))
        return others + [ScoredSpan(span, 1.0) for span, _ in likeliest_apart(matched, len(self.text))]

    def _with_rules(self, emissions: Floats, words: range, tag_set: TagSet, settings: Settings) -> Floats:
        """The emissions (words, tags) of this range of words, joined with the user's examples and rules."""
        if self.known_tags:
            known = np.arange(len(words)), [tags[words.start : words.stop] for tags in self.known_tags]
            ruled = emissions - _RULED_OUT
            ruled[known] = emissions[known]
            for match in _within(self.certain, words):
                matched = slice(max(match.start - words.start, 0), match.end - words.start)
                ruled[matched] = emissions[matched]
            emissions = ruled
        added = np.zeros((len(words) + 1, len(tag_set)), np.float32)
        for matches, bonus in ((self.likely, settings.value_bonus), (self.nearly, settings.near_value_bonus or 0.0)):
            for match in _within(matches, words):
                added[_cells(match, words, tag_set)] += bonus
        for match in _within(self.certain, words):
            start, end = max(match.start - words.start, 0), min(match.end - words.start, len(words))
            added[start:end] = -_RULED_OUT
            added[_cells(match, words, tag_set)] = 0
            added[end, TagSet.INSIDES] = -_RULED_OUT
        return emissions + added[:-1]

    def _judges(self, emissions: Floats, words: range) -> dict[Offsets, int]:
        """For each of the caller's tokens in this range of words, the word that stands for it.

        That is its first word that leans to a label, so that `(Lima)` and `$45` are found.
        """
        leaning = (emissions[:, OUTSIDE + 1 :].max(1) - emissions[:, OUTSIDE]).clip(max=0).tolist()
        starts = [start for start, _ in self.words[words.start : words.stop]]
        held = {token: range(bisect_left(starts, token[0]), bisect_left(starts, token[1])) for token in self.tokens}
        return {token: max(inside, key=leaning.__getitem__) for token, inside in held.items() if inside}

    def _end_of_match_in(self, span: Span) -> int | None:
        """Where the pattern's match that begins inside this span ends, if one does. Both count characters."""
        index = bisect_left(self.certain, span.start, key=lambda match: self.words[match.start][0])
        if index == len(self.certain) or self.words[self.certain[index].start][0] >= span.end:
            return None
        return self.words[self.certain[index].end - 1][1]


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
