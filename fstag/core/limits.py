"""The stated limits on input. Past them, input is refused before any model runs."""

from fstag.core.errors import InputError

TEXT_CHARACTERS = 2_000_000
LABEL_CHARACTERS = 200
LABELS = 500
SUPPORT_EXAMPLES = 10_000
SUPPORT_WORDS = 200_000
PAIRWISE_SUPPORT_EXAMPLES = 500
LABEL_VALUES = 1_000_000
VALUE_CHARACTERS = 1_000
LABEL_PATTERNS = 1_000
PATTERN_REPEATS = 100_000
ALL_PATTERNS_REPEATS = 500_000
# One pattern may run this long on one text, and longer on a long text.
PATTERN_SECONDS = 0.5
PATTERN_CHARACTERS_PER_SECOND = 500_000
FILE_BYTES = 500_000_000
FILE_NESTING = 50


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"{count:,} {what} is past the limit of {limit:,}")
