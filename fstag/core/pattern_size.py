"""How large a regular expression becomes when it is compiled, found without compiling it.

`regex` writes out each repeat, with no limit on time or memory, and offers no public way to ask first. Its own parser
is used, as any other would misread some comment, set or flag and so count too little.
"""

import sys
from functools import lru_cache
from typing import Any

from regex import _regex_core

_parser: Any = _regex_core
_PART_NAMES = ("subpattern", "yes_item", "no_item")
_LIST_NAMES = ("items", "branches")


@lru_cache(maxsize=4096)
def added_by_repeats(pattern: str) -> int:
    """The parts that repeats add, beyond twice the pattern's length, which is what `+` makes of any pattern."""
    try:
        return max(0, _size(_parsed(pattern)) - 2 * len(pattern))
    except _parser.error as error:
        if "too big" not in error.msg:
            raise
        return sys.maxsize  # a count that the parser itself cannot hold


def _parsed(pattern: str, flags: int = 0) -> Any:
    source = _parser.Source(pattern)
    info = _parser.Info(flags, source.char_type, {})
    info.guess_encoding = _parser.UNICODE
    source.ignore_space = bool(info.flags & _parser.VERBOSE)
    if hasattr(source, "use_unicode_space"):  # only in newer releases
        source.use_unicode_space(bool(info.flags & _parser.VERSION1))
    try:
        return _parser._parse_pattern(source, info)
    except _parser._UnscopedFlagSet:  # a flag that holds from the start was met on the way
        return _parsed(pattern, info.global_flags)


def _size(node: Any) -> int:
    parts = [getattr(node, name) for name in _PART_NAMES if hasattr(node, name)]
    parts += [part for name in _LIST_NAMES for part in getattr(node, name, ())]
    # A repeat is written out its least number of times, and once more for the rest.
    copies: int = getattr(node, "min_count", 0) + 1
    return copies * max(1, sum(map(_size, parts)))
