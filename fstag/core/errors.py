"""Errors that name their place."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any, TypeVar

Settings = TypeVar("Settings", bound=Any)


class InputError(ValueError):
    """A mistake in what fstag was given. Any other exception is a fault of fstag's, or of the machine's."""


class InputTypeError(InputError, TypeError):
    """An input of the wrong type."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place` in front of the message of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        kind = InputTypeError if isinstance(error, InputTypeError) else InputError
        raise kind(f"{place}: {error}") from None


def excerpt(value: object, length: int = 60) -> str:
    """A short, escaped form of a user's value, safe to put in a message."""
    shown = repr(value[: length + 1] if isinstance(value, str | list | tuple) else value)
    return shown if len(shown) <= length else shown[:length] + "…"


def expect(value: Any, kind: Any, what: str) -> Any:
    """Return `value` if it is a `kind` (a bool is not a number); `what` says what was expected."""
    if not isinstance(value, kind) or (isinstance(value, bool) and kind is not bool):
        raise InputTypeError(f"expected {what}, got {excerpt(value)}")
    return value


def check_count(name: str, value: Any, minimum: int = 1) -> None:
    if expect(value, int, f"a whole number for {name}") < minimum:
        raise InputError(f"{name} must be at least {minimum}, got {value}")


def check_number(name: str, value: Any, low: float = 0.0, high: float = 1.0) -> None:
    if not low <= expect(value, int | float, f"a number for {name}") <= high:
        raise InputError(f"{name} must be between {low:g} and {high:g}, got {value}")


def check_choice(name: str, value: Any, choices: tuple[Any, ...]) -> None:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, got {excerpt(value)}")


def settings_from(kind: type[Settings], name: str, given: object) -> Settings:
    """A dataclass from a dict of some of its fields, or from None. `name` is what the dict is called."""
    keys = expect(given or {}, dict, f"a dict for {name}")
    for key in keys:
        check_choice(f"a key of {name}", key, tuple(field.name for field in fields(kind)))
    return kind(**keys)
