"""From a text's scored spans to typed fields and records, and the reasons why they may need a look.

`Fields` is made once for a schema and `Document` once for a text. Then:

1. `reweigh` changes the scores of the candidate spans, which may overlap, by their types, captions and columns.
2. The caller selects spans that do not overlap and that pass their thresholds.
3. `finish` makes them the entities of a plain call, and `extract` makes them an `Extraction`.
"""

from fstag.jobs.records.document import Document, each_now, is_one_for_each
from fstag.jobs.records.evidence import reweigh
from fstag.jobs.records.extraction import Extraction, extract, finish
from fstag.jobs.records.fields import Fields, field_key, field_labels
from fstag.jobs.records.review import Reason, describe
from fstag.jobs.records.settings import RecordSettings

__all__ = [
    "Document",
    "Extraction",
    "Fields",
    "Reason",
    "RecordSettings",
    "describe",
    "each_now",
    "extract",
    "field_key",
    "field_labels",
    "finish",
    "is_one_for_each",
    "reweigh",
]
