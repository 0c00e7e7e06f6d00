"""The second pass over a row or a document: what was found in one place goes from all others too."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from fstag.core.words import Offsets
from fstag.jobs.redaction import names
from fstag.jobs.redaction.findings import Findings
from fstag.jobs.redaction.hits import Hit, joined, merged
from fstag.jobs.redaction.recurrences import Recurrences
from fstag.jobs.redaction.vocabulary import says_nothing
from fstag.jobs.redaction.wholes import TELLING_DIGITS, identity, touched, widened

_FEWEST_DIGITS = 4  # of a number that is followed; the 12 of an address is not the 12 of a quantity
_EXACT = ("shape", "cue", "field", "encoded")  # their hits are whole already
_WITHIN_A_NAME = (" ", "\u00a0", "_", "-")

IsPerson = Callable[[str], bool]


class _Source(NamedTuple):
    """A found value, and the hit to make of its recurrences."""

    value: str
    hit: Hit


def spread(row: Sequence[Findings], is_person: IsPerson) -> None:
    """Leave each reading with its final hits: whole, apart, in text order, and with all that recurs."""
    found = [_Source(findings.value(hit), hit) for findings in row for hit in findings.hits]
    for findings in row:
        findings.hits = merged(hit if hit.cause in _EXACT else _whole(hit, findings) for hit in findings.hits)
    found += [_Source(findings.value(hit), hit) for findings in row for hit in findings.hits]
    if not found:
        return
    followed = [source for source in found if source.hit.cause != "encoded" and _is_telling(source.value)]
    sure = Recurrences(_spellings([source for source in followed if source.hit.is_sure], is_person))
    any_hit = sure if all(map(_is_prose, row)) else Recurrences(_spellings(followed, is_person))
    for findings in row:
        _add(findings, _recurring(findings, sure if _is_prose(findings) else any_hit))
    copied = dict(copy for findings in row for copy in _wholes_inside(findings))
    for findings in row if copied else ():
        _add(findings, _copies(findings, copied))
    _link_names(row, is_person)
    for findings in row:
        findings.hits = list(_adjoining_joined(findings, is_person))
    _link_names(row, is_person)  # by the initials too, now that they are joined


def _is_prose(findings: Findings) -> bool:
    """Whether the model has judged each place in its context, so that a weak hit elsewhere adds nothing."""
    return findings.reading.searched and not findings.reading.first


def _is_telling(value: str) -> bool:
    kept = identity(value)
    return not kept.isdigit() or len(kept) >= _FEWEST_DIGITS


def _spellings(sources: Sequence[_Source], is_person: IsPerson) -> Iterator[tuple[str, _Source]]:
    distinct = {source.value: source for source in reversed(sources)}.values()
    for value, hit in distinct:
        yield value, _Source(value, hit._replace(cause="recurrence"))
    for value, hit in distinct:
        if is_person(hit.label) and names.is_plain(value):
            part = hit._replace(cause="name part", stands_for=value)
            yield from ((spelling, _Source(spelling, part)) for spelling in names.other_spellings(value))


def _recurring(findings: Findings, recurrences: Recurrences[_Source]) -> Iterator[Hit]:
    """A common word recurs only as it was written: "Will" leaves "will" alone, unless that is in an address."""
    reading = findings.reading
    for start, end, (value, source) in recurrences.find(reading.text[reading.first :]):
        hit = source._replace(start=reading.first + start, end=reading.first + end)
        written = findings.value(hit)
        is_by_rule = hit.score == 1.0 and written == value
        if is_by_rule or not says_nothing(written) or touched(hit.start, hit.end, findings.wholes):
            yield hit


def _add(findings: Findings, hits: Iterator[Hit]) -> None:
    taken = [(hit.start, hit.end) for hit in findings.hits]
    new = [_whole(hit, findings) for hit in hits if not _lies_within(hit, taken)]
    findings.hits = merged([*findings.hits, *new])


def _lies_within(hit: Hit, taken: Sequence[Offsets]) -> bool:
    return any(start <= hit.start and hit.end <= end for start, end in touched(hit.start, hit.end, taken))


def _whole(hit: Hit, findings: Findings) -> Hit:
    start, end = widened(hit.start, hit.end, findings.wholes)
    return hit if (start, end) == (hit.start, hit.end) else hit._replace(start=start, end=end, stands_for=None)


def _wholes_inside(findings: Findings) -> Iterator[tuple[str, Hit]]:
    for hit in findings.hits:
        for start, end in touched(hit.start, hit.end, findings.wholes):
            kept = identity(findings.reading.text[max(start, hit.start) : min(end, hit.end)])
            if hit.is_sure and len(kept) >= TELLING_DIGITS:
                yield kept, hit


def _copies(findings: Findings, copied: dict[str, Hit]) -> Iterator[Hit]:
    """The addresses and long numbers that were replaced elsewhere, where they may be grouped in another way."""
    for start, end in findings.wholes:
        if source := copied.get(identity(findings.reading.text[start:end])):
            yield source._replace(start=start, end=end, cause="recurrence", stands_for=None)


def _link_names(row: Sequence[Findings], is_person: IsPerson) -> None:
    """Say for which full name each short one stands, if only one fits."""
    people = [(findings, index) for findings in row for index, hit in enumerate(findings.hits) if is_person(hit.label)]
    full_names: dict[str, dict[str, str]] = defaultdict(dict)  # by word, and then by key
    for findings, index in people:
        name = findings.value(findings.hits[index])
        if len(words := _long_words(name)) > 1:
            key = names.name_key(name)
            for word in words:
                full_names[word].setdefault(key, name)
    for findings, index in people:
        hit = findings.hits[index]
        name = findings.value(hit)
        if len(words := _long_words(name)) == 1 and words[0] in full_names:
            initials = {identity(word) for word in names.name_words(name) if len(word) == 1}
            namesakes = full_names[words[0]].items()
            fitting = list(islice((full for key, full in namesakes if initials <= _initials(key)), 2))
            findings.hits[index] = hit._replace(stands_for=fitting[0] if len(fitting) == 1 else None)
        elif len(words) > 1:
            findings.hits[index] = hit._replace(stands_for=None)


def _adjoining_joined(findings: Findings, is_person: IsPerson) -> Iterator[Hit]:
    text, last = findings.reading.text, None
    for hit in findings.hits:
        if hit.cause == "name part" and findings.value(hit)[0].isupper():
            hit = hit._replace(start=names.with_initials(text, hit.start, last.end if last else findings.reading.first))
        if last is not None and _are_one(last, hit, findings, is_person):
            last = joined([last, hit])
            continue
        if last is not None:
            yield last
        last = hit
    if last is not None:
        yield last


def _are_one(left: Hit, right: Hit, findings: Findings, is_person: IsPerson) -> bool:
    between = findings.reading.text[left.end : right.start]
    if left.label != right.label:
        return False
    if not is_person(left.label):
        return between in ("", " ") and not (left.is_sure and right.is_sure)
    if between == ", ":  # as in "Lopez, Maria"
        both = names.name_key(findings.reading.text[left.start : right.end])
        return left.stands_for is not None and names.name_key(left.stands_for) == both
    is_short = min(len(_long_words(findings.value(hit))) for hit in (left, right)) < 2
    return is_short and between in _WITHIN_A_NAME


def _initials(key: str) -> set[str]:
    return {word[0] for word in key.split()}


def _long_words(name: str) -> list[str]:
    return [identity(word) for word in names.name_words(name) if len(word) > 1]
