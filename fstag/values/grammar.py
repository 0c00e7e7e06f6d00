"""A small parser for the rules in this package, which are written as patterns of symbols.

In `@rule("DATE", "the? DAY of? MONTH")`, each step is a symbol, or several with `|` between them, and `?` makes it
optional. A symbol is a class of words (see `words`), a mark such as `-`, a `shape`, or the name of other rules. The
values of the steps in capitals go to the function, which returns the rule's value, None to refuse, or a list of values,
the likeliest first, where the words read in several ways. Of a symbol's rules for the same words, the first wins.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypeVar

from fstag.values.context import Context

Build = TypeVar("Build", bound=Callable[..., Any])
Match = tuple[Any, int]  # a value, and the index of the token after it
Terminals = dict[str, list[Match]]  # the words, marks and shapes that begin at one token
DIGIT = "0"  # stands for any digit among the first characters of a shape


class Step(NamedTuple):
    symbols: tuple[str, ...]
    optional: bool
    kept: bool


class Rule(NamedTuple):
    steps: tuple[Step, ...]
    build: Callable[..., Any]
    loose: bool


class Shape(NamedTuple):
    symbol: str
    pattern: str
    first: str
    build: Callable[..., Any]
    loose: bool


class Range(NamedTuple):
    first: Any
    last: Any


_RULES: defaultdict[str, list[Rule]] = defaultdict(list)
_SHAPES: list[Shape] = []


def rule(symbol: str, *patterns: str, loose: bool = False) -> Callable[[Build], Build]:
    """A `loose` rule reads a span that is said to be of the type, such as "7" as a time, but finds none in a text.

    A pattern that begins with its own symbol extends that symbol's matches, for as long as its function accepts.
    """

    def register(build: Build) -> Build:
        for pattern in patterns:
            steps = (
                Step(tuple(step.removesuffix("?").split("|")), step.endswith("?"), kept=step[0].isupper())
                for step in pattern.split()
            )
            _RULES[symbol].append(Rule(tuple(steps), build, loose))
        return build

    return register


def alias(symbol: str, *patterns: str, loose: bool = False) -> None:
    """Rules whose value is that of their one step in capitals, if they have one."""
    rule(symbol, *patterns, loose=loose)(lambda context, value=True: value)


def ranges(first: str, last: str) -> tuple[str, str]:
    """The patterns of a range with these ends."""
    return f"from? {first} to|through|- {last}", f"between {first} and|to|through|- {last}"


def shape(symbol: str, pattern: str, first: str = DIGIT, loose: bool = False) -> Callable[[Build], Build]:
    """A symbol written as a regular expression, for forms such as 14.03.2026. Its function gets the groups."""

    def register(build: Build) -> Build:
        _SHAPES.append(Shape(symbol, pattern, first, build, loose))
        return build

    return register


def values_of(build: Callable[..., Any], context: Context, arguments: tuple[Any, ...]) -> list[Any]:
    try:
        built = build(context, *arguments)
    except (ValueError, ArithmeticError):  # such as 30 February, or 1/0
        return []
    return [] if built is None else built if isinstance(built, list) else [built]


@cache
def symbols_under(root: str) -> frozenset[str]:
    found, pending = {root}, [root]
    while pending:
        used = {symbol for rule in _RULES.get(pending.pop(), ()) for step in rule.steps for symbol in step.symbols}
        pending += used - found
        found |= used
    return frozenset(found)


@cache
def shapes_under(root: str, loose: bool) -> dict[str, list[tuple[re.Pattern[str], Shape]]]:
    """By their first character. They are compiled only here, which keeps importing quick."""
    shapes = defaultdict(list)
    for each in _SHAPES:
        if each.symbol in symbols_under(root) and (loose or not each.loose):
            for character in each.first:
                shapes[character].append((re.compile(each.pattern), each))
    return dict(shapes)


class _Rules(NamedTuple):
    starting: list[Rule]
    extending: list[Rule]


@lru_cache(maxsize=2048)
def _usable_rules(root: str, terminals: frozenset[str], loose: bool) -> dict[str, _Rules]:
    """The rules without whatever needs a terminal that the text lacks. Few are left, which is why parsing is quick."""
    usable: dict[str, _Rules] = {}
    visited: set[str] = set()

    def possible(symbol: str) -> bool:
        if symbol in _RULES and symbol not in visited:
            visited.add(symbol)
            for each in _RULES[symbol]:
                if (loose or not each.loose) and (steps := pruned(each.steps)):
                    rules = usable.setdefault(symbol, _Rules([], []))
                    extends = each.steps[0].symbols == (symbol,)
                    (rules.extending if extends else rules.starting).append(each._replace(steps=steps))
        return symbol in usable or symbol in terminals

    def pruned(steps: tuple[Step, ...]) -> tuple[Step, ...]:
        left = []
        for step in steps:
            symbols = tuple(filter(possible, step.symbols))
            if not symbols and not step.optional:
                return ()
            if symbols or step.kept:
                left.append(Step(symbols, step.optional, step.kept))
        return tuple(left)

    possible(root)
    return usable


class Parser:
    """Matches symbols against a run of tokens, each symbol at each token at most once."""

    def __init__(self, root: str, terminals: list[Terminals], context: Context, loose: bool) -> None:
        self._terminals = [*terminals, {}]
        self._context = context
        self._rules = _usable_rules(root, frozenset().union(*terminals), loose)
        self._known: dict[tuple[str, int], list[Match]] = {}

    def matches(self, symbol: str, start: int) -> list[Match]:
        rules = self._rules.get(symbol)
        if rules is None:
            return self._terminals[start].get(symbol, [])
        if (symbol, start) not in self._known:
            self._known[symbol, start] = self._derive(rules, start)
        return self._known[symbol, start]

    def _derive(self, rules: _Rules, start: int) -> list[Match]:
        found: list[Match] = []
        for each in rules.starting:
            taken = [end for _, end in found]
            for match in self._apply(each, each.steps, (), start):
                if match[1] not in taken and match not in found:
                    found.append(match)
        if rules.extending:
            for value, end in found:  # which grows meanwhile
                for each in rules.extending:
                    found += [match for match in self._apply(each, each.steps[1:], (value,), end) if match not in found]
        return found

    def _apply(self, rule: Rule, steps: tuple[Step, ...], given: tuple[Any, ...], start: int) -> Iterator[Match]:
        paths = [(given, start)]
        for symbols, optional, kept in steps:
            longer = []
            for values, position in paths:
                for symbol in symbols:
                    for value, end in self.matches(symbol, position):
                        longer.append(((*values, value) if kept else values, end))
                if optional:
                    longer.append(((*values, None) if kept else values, position))
            if not longer:
                return
            paths = longer
        for values, end in paths:
            for value in values_of(rule.build, self._context, values):
                yield value, end
