"""A schema as passages and tag numbers: all that a head is fitted on, before the encoder has run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from fstag.core.examples import Example
from fstag.core.schema import Schema
from fstag.core.tags import example_words, word_spans
from fstag.core.tagset import OUTSIDE, TagSet
from fstag.core.words import Offsets
from fstag.encoding.passages import Passage, PieceSplitter
from fstag.encoding.table import PieceTable

# How label names reach a head: as one [CLS] vector per tag, as a tagged sentence per label, or not at all.
NameReading = Literal["tags", "labels"] | None


class Name(NamedTuple):
    passage: Passage
    tags: list[int]


@dataclass(frozen=True)
class SplitSchema:
    """The examples lie in an order that does not depend on the user's, and `tags` has one entry per kept word.

    Args:
        opens: For each kept word, whether it is the first of its example.
    """

    tag_set: TagSet
    passages: list[Passage]
    tags: list[int]
    opens: list[bool]
    names: list[Name]
    name_reading: NameReading

    @property
    def name_tags(self) -> list[int]:
        return [tag for name in self.names for tag in name.tags]

    def add_names(self, table: PieceTable) -> list[int]:
        """Put the names in the table. Returns the numbers of the vectors that go with `name_tags`."""
        if self.name_reading == "tags":
            return [table.add_summary(name.passage) for name in self.names]
        return [word for name in self.names for word in table.add(name.passage)]


def split_schema(splitter: PieceSplitter, schema: Schema, name_reading: NameReading) -> SplitSchema:
    passages, tags, opens = [], [], []
    for example in sorted(schema.examples):
        words = example_words(example)
        passages += splitter.passages(example.text, words)
        tags += tag_numbers(example, words, schema.tag_set)
        opens += [place == 0 for place in range(len(words))]
    return SplitSchema(schema.tag_set, passages, tags, opens, _names(splitter, schema, name_reading), name_reading)


def tag_numbers(example: Example, words: Sequence[Offsets], tag_set: TagSet) -> list[int]:
    return tag_set.encode(word_spans(example.spans, words), len(words))


def _names(splitter: PieceSplitter, schema: Schema, name_reading: NameReading) -> list[Name]:
    tag_set, names = schema.tag_set, []
    if name_reading == "tags":  # Hou et al., section 3.3.2
        names.append(Name(splitter.whole("ordinary"), [OUTSIDE]))
        for label in schema.tagged_labels:
            names.append(Name(splitter.whole(f"begin {label.words}"), [tag_set.begin(label.name)]))
            names.append(Name(splitter.whole(f"inner {label.words}"), [tag_set.inside(label.name)]))
    elif name_reading == "labels":
        for label in schema.tagged_labels:
            passage = splitter.whole(label.words)
            names.append(Name(passage, tag_set.of_span(label.name, len(passage.words))))
    return names
