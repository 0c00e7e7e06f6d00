"""What an uncased tokenizer drops of a word: its letter case, and whether it touches the word before."""

from collections.abc import Sequence

from fstag.core.words import Offsets

_LOWER, _TITLE, _UPPER, _MIXED = range(4)
_TOUCHING = 4
SHAPE_COUNT = 8
# The encoder's parameter that holds a vector for each shape.
SHAPES_NAME = "word_shapes"


def word_shapes(text: str, words: Sequence[Offsets]) -> list[int]:
    """A number below SHAPE_COUNT for each word. A word in lower case after a blank is 0."""
    shapes, previous_end = [], None
    for start, end in words:
        word = text[start:end]
        case = _LOWER if word == word.lower() else _TITLE if word.istitle() else _UPPER if word.isupper() else _MIXED
        shapes.append(case + _TOUCHING * (start == previous_end))
        previous_end = end
    return shapes
