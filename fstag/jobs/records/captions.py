"""What a caption says of the value beside or under it: `Due: 3 May` is more likely a due date than `Sent: 3 May` is.

A label's captions are its name, its description, and those that its spans have in the marked texts. The captions of
cells that were left unmarked there speak against every label.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from weakref import WeakKeyDictionary

import regex

from fstag.core.examples import Example
from fstag.core.labels import Label
from fstag.core.schema import Schema
from fstag.core.words import label_words
from fstag.jobs.records.layout import Cell, Layout

Words = frozenset[str]

_WORD = regex.compile(r"[\p{L}\p{M}]++|#")
_MOST_WORDS = 4
_LOOK_BACK = 60  # characters
_CLAUSE_END = regex.compile(r"(?r)[.!?;,]\s(?=\p{L})")
# Words that begin with the same this many letters count as one, as "collected" and "collection" do.
_STEM = 6
_UNMARKED = ""


class Captions:
    _of_schema: WeakKeyDictionary[Schema, "Captions"] = WeakKeyDictionary()

    def __init__(self, labels: Iterable[Label], examples: Iterable[Example]) -> None:
        self._labels = {label.name: label for label in labels}
        # By a caption's words and whether it heads a column: in how many texts it had each label.
        self._seen: dict[tuple[Words, bool], Counter[str]] = defaultdict(Counter)
        for example in examples:
            self._learn(example)
        self._named = {
            name: {words_of(label_words(name.removeprefix(f"{label.record}."))), words_of(label.words)}
            for name, label in self._labels.items()
        }
        self._by_word: dict[str, list[tuple[Words, bool]]] = defaultdict(list)
        for key in self._seen:
            for word in key[0]:
                self._by_word[word].append(key)

    @classmethod
    def of(cls, schema: Schema) -> "Captions":
        """Kept while the schema is in use, so that a call does not read the whole support again."""
        if (captions := cls._of_schema.get(schema)) is None:
            captions = cls._of_schema[schema] = cls(schema.tagged_labels, schema.examples)
        return captions

    def leanings(self, caption: Words, in_column: bool) -> dict[str, float]:
        """For each label, from -1 if the caption is surely another's to 1 if it is surely this one's."""
        likeness: dict[str, float] = defaultdict(float)
        if counts := self._seen.get((caption, in_column)):
            likeness |= {name: count / counts.total() for name, count in counts.items()}
        else:
            for key in {key for word in caption for key in self._by_word.get(word, ()) if key[1] == in_column}:
                for name, count in self._seen[key].items():
                    likeness[name] = max(likeness[name], _likeness(caption, key[0]) * count / self._seen[key].total())
            for name, label in self._labels.items():
                if label.record or not in_column:
                    likeness[name] = max(likeness[name], *(_likeness(caption, words) for words in self._named[name]))
        best, second = [*sorted(likeness.values(), reverse=True), 0.0, 0.0][:2]
        return {name: likeness[name] - (second if likeness[name] == best else best) for name in self._labels}

    def is_name(self, words: Words) -> bool:
        return any(words in names for names in self._named.values())

    def _learn(self, example: Example) -> None:
        layout = Layout(example.text)
        in_columns, marked = column_cells(layout), set()
        found = set()
        for start, _, label in example.spans:
            if cell := layout.cell_at(start):
                marked.add(cell)
                found.add((caption_at(layout, cell, start), cell in in_columns, label))
        found |= {
            (words_of(cell.caption), cell in in_columns, _UNMARKED) for cell in layout.cells if cell not in marked
        }
        for caption, in_column, label in found:
            if caption:
                self._seen[caption, in_column][label] += 1


def column_cells(layout: Layout) -> set[Cell]:
    """Those of tables with several rows. One row under its headings is as often a set of fields."""
    return {cell for table in layout.tables if len(table.rows) > 1 for column in table.columns for cell in column}


def caption_at(layout: Layout, cell: Cell, position: int) -> Words:
    """The words that lead up to a place in its cell, or else the cell's caption."""
    before = layout.text[max(cell.start, position - _LOOK_BACK) : position]
    clause_end = _CLAUSE_END.search(before)
    return words_of(before[clause_end.end() :] if clause_end else before) or words_of(cell.caption)


def words_of(caption: str) -> Words:
    return frozenset(word[:_STEM] for word in _WORD.findall(caption.casefold())[-_MOST_WORDS:])


def _likeness(first: Words, second: Words) -> float:
    """The share of words in common, squared, since "Total before tax" is far from "Tax"."""
    return (len(first & second) / len(first | second)) ** 2 if first else 0.0
