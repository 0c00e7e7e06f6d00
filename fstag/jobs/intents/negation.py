"""Messages that turn something down. To an encoder, "don't cancel my order" is much like "cancel my order"."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

import regex

from fstag.jobs.intents.english import FRAME, FUNCTION_WORDS, leading_words, words_of

_CLAUSE_BREAK = regex.compile(r"[,;.!?](?=\s|$)|\n|\s[-–—]\s|\b(?:but|because|instead)\b", regex.IGNORECASE)
# Each match is what to take out of a clause so that it asks for the thing.
_NEGATION = regex.compile(
    r"""
    (?(DEFINE)
        (?<dont> (?: do\s?n['’]?t | do\s+not | never ) )
        (?<filler> (?: please | pls | plz | just | actually | really | so | and | no | wait | oh | ok | okay ) \s+ )
    )
    # An order. "Don't know" has only lost its subject, and "don't forget" asks for something.
      ^ (?&filler){0,4} \K (?&dont) \s+ (?! (?&filler){0,4} (?: know | understand | get | mind | care | think
        | remember | have | see | like | forget | let | worry | got | received ) \b )
    # A wish.
    | \b (?: (?&dont) | no\s+longer | wouldn['’]?t | didn['’]?t | did\s+not ) \s+
        (?= (?&filler){0,4} (?: want | wanna | need | wish | mean\s+to | like\s+to ) \b )
    | \b (?: no\s+need | not\s+(?:going|trying|looking|asking|ready) ) \s+ (?: to | for ) \s+
    | \b (?: rather | (?:can|could|would|will)\s+you (?:\s+please)? ) \s+ \K not \s+
    | \b (?: prefer | decided | you ) \s+ \K not \s+ (?= to \b )
    """,
    regex.IGNORECASE | regex.VERBOSE,
)


class Negated(NamedTuple):
    """The parts of "don't cancel it, just tell me where it is".

    Args:
        clause: "don't cancel it"
        affirmed: "cancel it"
        rest: "just tell me where it is", or "" if the other words ask for nothing.
        verbs: "cancel"
    """

    clause: str
    affirmed: str
    rest: str
    verbs: frozenset[str]


def find_negated(text: str) -> Negated | None:
    """None if no clause turns anything down. One that only reports, such as "it doesn't work", does not."""
    negated, others, verbs = [], [], set()
    for clause in map(str.strip, _CLAUSE_BREAK.split(text)):
        negation = _NEGATION.search(clause)
        others.append(clause[: negation.start()].rstrip() if negation else clause)
        if negation:
            negated.append(clause)
            verbs |= _verb_of(clause[negation.end() :])
    if not negated:
        return None
    affirmed = (_NEGATION.sub("", clause) for clause in negated)
    return Negated(
        ", ".join(negated), ", ".join(affirmed), ", ".join(filter(_says_something, others)), frozenset(verbs)
    )


def asking_verbs(texts: Iterable[str]) -> frozenset[str]:
    """The verbs by which these texts ask for something, bar those that one of them negates."""
    asking, negating = set[str](), set[str]()
    for text in texts:
        if negated := find_negated(text):
            negating |= negated.verbs
        else:
            asking |= _verb_of(text)
    return frozenset(asking - negating)


def _verb_of(text: str) -> set[str]:
    """The first leading word, unless that is one like "where" or there is none."""
    return {word for word, _, _ in islice(leading_words(text), 1)} - FUNCTION_WORDS


def _says_something(clause: str) -> bool:
    return any(word not in FRAME for word, _, _ in words_of(clause))
