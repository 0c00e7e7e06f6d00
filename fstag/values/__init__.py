"""Typed values: from the words of a span to a date, a number or an amount, with no model.

- `read_value(text, type, now, locale)` gives the plain JSON value, or None.
- `make_context(now, locale, document)` checks `now` and `locale`, and takes the order of day and month, and the decimal
  mark, from the document's other dates and numbers. Make one for each document.
- `read(text, type, context)` gives a `Reading`: the value, and the `rival` where the text reads in two ways.
- `find_values(text, type, now, locale)` gives the longest stretches of a text that read as the type.
- `places_of_value(cell, text)` gives those that have the value of a cell of a table.

Only a reading of the whole text counts. `lexicon` turns a text into classes of words, from the tables in `words` and
from Babel. `grammar` matches them against the rules in `numbers`, `amounts`, `durations`, `dates` and `times`. Babel
and phonenumbers are imported when first needed.
"""

from fstag.values.context import Context, Now, make_context
from fstag.values.finding import Found, find_values
from fstag.values.matching import places_of_value
from fstag.values.reading import TYPES, Reading, read, read_value

__all__ = [
    "TYPES",
    "Context",
    "Found",
    "Now",
    "Reading",
    "find_values",
    "make_context",
    "places_of_value",
    "read",
    "read_value",
]
