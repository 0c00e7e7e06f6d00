"""Users' regular expressions, which may be wrong or may never finish."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property

import regex

from fstag.core import limits
from fstag.core.errors import InputError, excerpt
from fstag.core.pattern_size import added_by_repeats
from fstag.core.words import Offsets, has_word

# In scripts without blanks every character may end a word.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー]"
_SPACED = rf"(?!{_UNSPACED})[\p{{L}}\p{{N}}\p{{M}}]"
_HYPHEN = r"[-\u2010-\u2013]"
# The place just after a mark that joins two groups of digits into one number.
_AFTER_JOINT = "|".join(
    [
        r"(?<=[.\u066b\u066c])",  # 12.500
        r"(?<=(?<!\d)\d{1,3},)(?!\d{7})|(?<=(?<!\d)\d{1,6},)(?!\d{3})",  # 1,250 and 1250,5, but not 10115,20095
        r"(?<=['\u2019\u00a0\u202f])(?=\d{3}(?!\d))",  # 1'250
        r"(?<=(?<![\d.])\d\d?:)(?=\d\d(?!\d))",  # 10:30
        rf"(?<=(?<!{_SPACED}|\d[.,:/])\d+{_HYPHEN})",  # 555-0142, but not 10:00-12:30
        rf"(?<=(?<!{_SPACED}|\d[.,:]|\d{_HYPHEN})\d+/)",  # 12/345, but not 10.0.0.1/24
    ]
)
_JOINT = rf"(?=\d)(?:{_AFTER_JOINT})"
_IN_A_RUN = rf"(?<={_SPACED}){_SPACED}"
_IN_A_NUMBER = regex.compile(rf"(?<=\d)\W{_JOINT}|(?<=\d\W){_JOINT}")


class Pattern:
    """A user's pattern, which matches only where it cuts no run of letters or digits, and no number such as 1,250.

    That condition is compiled in, so that the pattern backtracks to meet it: `cat|category` finds "category".

    Args:
        inside_numbers: A match may be a part of a number. In redaction, to miss the 555-0142 of 1-555-0142 is a leak.
    """

    def __init__(self, source: str, inside_numbers: bool = False) -> None:
        self._source, self._flags, self._inside_numbers = source, compile_pattern(source).flags, inside_numbers
        self._cutting_no_run = self._never_cutting(_IN_A_RUN)

    @cached_property
    def _cutting_no_number(self) -> regex.Pattern[str]:
        """Five times as slow to compile, and needed only for a text in which the other cuts a number."""
        return self._never_cutting(f"{_IN_A_RUN}|{_IN_A_NUMBER.pattern}")

    def _never_cutting(self, places: str) -> regex.Pattern[str]:
        edge, end_of_comment = f"(?u-i:(?!{places}))", "\n" if self._flags & regex.VERBOSE else ""
        return regex.compile(f"{edge}(?:{self._source}{end_of_comment}){edge}", self._flags & ~regex.VERBOSE)

    def find(self, text: str) -> list[Offsets]:
        """The matches that hold a word, without the blanks at their ends."""
        seconds = limits.PATTERN_SECONDS + len(text) / limits.PATTERN_CHARACTERS_PER_SECOND
        try:
            matches = [match.span() for match in self._cutting_no_run.finditer(text, timeout=seconds)]
            if not self._inside_numbers and any(_IN_A_NUMBER.match(text, edge) for span in matches for edge in span):
                matches = [match.span() for match in self._cutting_no_number.finditer(text, timeout=seconds)]
        except (TimeoutError, MemoryError):
            raise InputError(
                f"the pattern {excerpt(self._source)} ran for over {seconds:.1f} s on the text {excerpt(text)}; "
                "rewrite its repeats so that they cannot match the same characters in several ways"
            ) from None
        return [_trimmed(text, start, end) for start, end in matches if has_word(text, start, end)]


def compile_pattern(pattern: str) -> regex.Pattern[str]:
    check_repeats([pattern])
    if "\b" in pattern:
        raise InputError(
            f"the pattern {excerpt(pattern)} holds a backspace, which is what \\b means inside double quotes; write "
            "it as r'...' in Python, in single quotes in YAML, or with \\\\b in JSON"
        )
    with _as_input_error(pattern):
        return regex.compile(pattern)


def check_repeats(patterns: Iterable[str]) -> None:
    """Refuse patterns that would be too large when compiled, alone or together."""
    total = 0
    for pattern in patterns:
        with _as_input_error(pattern):
            added = added_by_repeats(pattern)
        if added > limits.PATTERN_REPEATS:
            raise InputError(
                f"the pattern {excerpt(pattern)} repeats past the limit of {limits.PATTERN_REPEATS:,} times"
            )
        total += added
        limits.check_limit(total, limits.ALL_PATTERNS_REPEATS, "or more repeats in all the patterns")


@contextmanager
def _as_input_error(pattern: str) -> Iterator[None]:
    try:
        yield
    except (regex.error, RecursionError, ValueError, OverflowError) as error:
        raise InputError(f"the pattern {excerpt(pattern)} is not a regular expression: {error}") from None


def _trimmed(text: str, start: int, end: int) -> Offsets:
    matched = text[start:end]
    return end - len(matched.lstrip()), start + len(matched.rstrip())
