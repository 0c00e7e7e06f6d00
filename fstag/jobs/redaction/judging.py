"""Whether to believe the model. Redaction listens to scores so low that most such hits are wrong, unless the text
also looks like what its label's values look like."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import regex

from fstag.core.schema import Schema
from fstag.core.words import Offsets
from fstag.jobs.redaction import names
from fstag.jobs.redaction.hits import Hit, Miss
from fstag.jobs.redaction.kinds import PERSON, Kind, kind_of
from fstag.jobs.redaction.readings import Reading
from fstag.jobs.redaction.vocabulary import PARTICLES, has_german, letter_words, says_nothing
from fstag.jobs.redaction.wholes import TELLING_DIGITS, count_digits, touched, widened

BELOW = "below the threshold"
_LOOSE_MARKS = " ,;:"
# Before a number by which records are joined. The model takes those for a person's identity or account number.
_THING = r"order|ticket|row|product|item|invoice|transaction|request|trace|event|po|sku"
_OF_A_THING = regex.compile(rf"(?ir)(?:\b(?:{_THING})(?:[ _]?(?:id|no\.?|number))?[:=]?|^id:) ?(?:\| )?#?")
_THINGS_NUMBER = regex.compile(r"[\p{L}_\-]*+\d[\w\-]*+")
_LIKELY = 0.5
_AROUND = 60  # characters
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


def judge(hit: Hit, reading: Reading, wholes: Sequence[Offsets], looks: Looks) -> Iterator[Hit | Miss]:
    """The hit as it is to be replaced, or why it is not."""
    text = reading.text
    if looks.kind is not None and _is_things_number(text, *widened(hit.start, hit.end, wholes)):
        yield Miss(hit, "the number of a record")
    elif looks.kind is PERSON and not touched(hit.start, hit.end, wholes):
        for start, end in names.separated(text, hit.start, hit.end):
            yield _judge_name(hit._replace(start=start, end=end), reading)
    else:
        written = text[hit.start : hit.end]
        start, end = hit.end - len(written.lstrip(_LOOSE_MARKS)), hit.start + len(written.rstrip(_LOOSE_MARKS))
        hit = hit._replace(start=start, end=end) if start < end else hit
        yield _judge_value(hit, text[slice(*widened(hit.start, hit.end, wholes))], looks)


def stands_out(hit: Hit, reading: Reading) -> bool:
    """Whether to hear an English model in another language, any word of which it may take for a name."""
    text = reading.text
    value = text[hit.start : hit.end]
    if hit.score > _LIKELY or count_digits(value):
        return True
    words = [word for word in letter_words(value) if word not in PARTICLES]
    if not words or not all(word[0].isupper() for word in words):
        return False
    is_mere_noun = not hit.is_sure and has_german(text[max(hit.start - _AROUND, 0) : hit.end + _AROUND])
    return len(words) > 1 or not (is_mere_noun or names.opens_sentence(text, hit.start))


def _is_things_number(text: str, start: int, end: int) -> bool:
    return bool(_THINGS_NUMBER.fullmatch(text, start, end) and _OF_A_THING.match(text, 0, start))


def _judge_value(hit: Hit, value: str, looks: Looks) -> Hit | Miss:
    kind = looks.kind
    if not any(map(str.isalnum, value)) or (says_nothing(value) and (not hit.is_sure or (kind and kind.description))):
        return Miss(hit, _COMMON)
    if kind is not None and not kind.fits(value):
        is_telling = count_digits(value) >= TELLING_DIGITS or not count_digits(value)  # perhaps only mislabelled
        return hit._replace(is_sure=False) if hit.is_sure and is_telling else Miss(hit, _UNLIKE)
    if hit.is_sure:
        return hit
    if kind is not None and not kind.takes_weak_hits:
        return Miss(hit, BELOW)
    is_unlike = 2 * count_digits(value) < looks.digits or (looks.capitalised and value.islower())
    return Miss(hit, _UNLIKE) if is_unlike else hit


def _judge_name(hit: Hit, reading: Reading) -> Hit | Miss:
    text = reading.text
    extent = names.trimmed(text, hit.start, hit.end)
    if extent is None:
        is_marked = names.may_be_name(text[hit.start : hit.end]) and not names.opens_sentence(text, hit.start)
        return hit if hit.is_sure and is_marked else Miss(hit, _COMMON)
    if not hit.is_sure and says_nothing(text[slice(*extent)]):
        return Miss(hit, _COMMON)
    start, end = names.completed(text, *extent, reading.first)
    return hit._replace(start=start, end=end)


def _looks(kind: Kind | None, values: Sequence[str]) -> Looks:
    agrees = kind is not None and 2 * sum(map(kind.fits, values)) >= len(values)
    capitalised = bool(values) and all(value[0].isupper() for value in values)
    return Looks(kind if agrees else None, min(map(count_digits, values), default=0), capitalised)
