"""A model whose scores the test sets."""

import re

from fstag.core.binding import Binding
from fstag.core.examples import Span
from fstag.core.labels import to_labels
from fstag.io.reading import load_schema
from fstag.jobs.redaction.redactor import Redactor
from fstag.jobs.redaction.search import Model

SURE, WEAK, NEAR = 0.9, 0.1, 0.03
MARKED = [
    "Hello, this is [Ingrid Solberg](person), please call me on [+47 22 33 44 55](phone).",
    "The parcel for [Tom Baker](person) never came. Write to [tom.baker@example.org](email).",
    "The printer on the second floor is out of paper again.",
]


def model_finding(*finds, **settings):
    """Each find is a pattern, and perhaps a label and a score. By default it is a person, and sure."""
    finds = [(find,) if isinstance(find, str) else find for find in finds]

    def spans(schema, text, pattern, label="person", score=SURE):
        found = re.finditer(pattern, text) if label in schema.tag_set.labels else ()
        return [(Span(*match.span(), label), score) for match in found]

    def tag(schema, texts, threshold):
        return [[span for find in finds for span in spans(schema, text, *find)] for text in texts]

    return Model(tag, threshold=0.05, sure_threshold=0.5, **settings)


def redactor_finding(*finds, support=(), labels=(), bound_threshold=None, model=None, **options):
    binding = Binding().override(load_schema(list(support)) if support else None, to_labels(labels), bound_threshold)
    return Redactor(binding, model or model_finding(*finds), **options)


def redact(text, *finds, **options):
    return redactor_finding(*finds, **options).texts([text])[0]["text"]


class StandInTagger:
    """As much of a tagger as the commands ask for when they redact."""

    def __init__(self, model, support=None, labels=None):
        self._model, self._binding = model, Binding().override(support, labels)
        self.schema = self._binding.schema
        self.labels = list(self.schema.tag_set.labels)

    def redactor(self, labels=None, **options):
        return Redactor(self._binding.override(labels=labels), self._model, **options)
