"""Whether to believe the model. Redaction listens to scores so low that most such hits are wrong, unless the text
also looks like what its label's values look like."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fstag.core.schema import Schema
from fstag.core.words import Offsets
from fstag.jobs.redaction import names
from fstag.jobs.redaction.hits import Hit, Miss
from fstag.jobs.redaction.kinds import PERSON, Kind, kind_of
from fstag.jobs.redaction.readings import Reading
from fstag.jobs.redaction.vocabulary import says_nothing
from fstag.jobs.redaction.wholes import TELLING_DIGITS, count_digits, touched, widened

_UNLIKE = "unlike the label's values"
_COMMON = "only common words"


@dataclass(frozen=True)
class Looks:
    """What all of a label's values have in common.

    Args:
        kind: The kind that its name means, unless its examples say otherwise, as "iPhone" does of `phone`.
        digits: The fewest in any of its examples.
    """

    kind: Kind | None
    digits: int
    capitalised: bool


def looks_of(schema: Schema) -> Mapping[str, Looks]:
    shown = defaultdict(list)
    for example in schema.examples:
        for start, end, label in example.spans:
            shown[label].append(example.text[start:end])
    return {label.name: _looks(kind_of(label.name), shown[label.name]) for label in schema.labels}


def judge(hit: Hit, reading: Reading, wholes: Sequence[Offsets], looks: Looks) -> Hit | Miss:
    """The hit as it is to be replaced, or why it is not."""
    text = reading.text
    if looks.kind is PERSON and not touched(hit.start, hit.end, wholes):
        return _judge_name(hit, reading)
    start, end = widened(hit.start, hit.end, wholes)
    value = text[start:end]
    if not any(map(str.isalnum, value)) or (not hit.is_sure and says_nothing(value)):
        return Miss(hit, _COMMON)
    if looks.kind is not None and not looks.kind.fits(value):
        is_telling = count_digits(value) >= TELLING_DIGITS or not (count_digits(value) or says_nothing(value))
        return hit._replace(is_sure=False) if hit.is_sure and is_telling else Miss(hit, _UNLIKE)
    if not hit.is_sure and (2 * count_digits(value) < looks.digits or (looks.capitalised and value.islower())):
        return Miss(hit, _UNLIKE)
    return hit


def _judge_name(hit: Hit, reading: Reading) -> Hit | Miss:
    text = reading.text
    extent = names.trimmed(text, hit.start, hit.end)
    if extent is None:
        return Miss(hit, _COMMON)
    start, end = extent
    if not hit.is_sure and says_nothing(text[start:end]):
        return Miss(hit, _COMMON)
    start, end = names.completed(text, start, end, reading.first)
    return hit._replace(start=start, end=end)


def _looks(kind: Kind | None, values: Sequence[str]) -> Looks:
    agrees = kind is not None and 2 * sum(map(kind.fits, values)) >= len(values)
    capitalised = bool(values) and all(value[0].isupper() for value in values)
    return Looks(kind if agrees else None, min(map(count_digits, values), default=0), capitalised)
