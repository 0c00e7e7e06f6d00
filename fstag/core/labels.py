"""All that a user can say about a label, and the plain form in which they say it."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, NamedTuple

from fstag.core import limits
from fstag.core.errors import InputError, InputTypeError, check_choice, excerpt, expect, located
from fstag.core.examples import check_label_name
from fstag.core.json_schema import options_by_label
from fstag.core.patterns import check_repeats, compile_pattern
from fstag.core.words import has_word, label_words

ROLE_MARK = "."
VALUE_TYPES = ("date", "time", "datetime", "duration", "number", "percent", "money", "quantity", "phone")
_OPTIONS = ("description", "threshold", "values", "patterns", "type", "many", "required", "record")


class Value(NamedTuple):
    """One spelling of a label's value, and the canonical value that it stands for, if any."""

    spelling: str
    canonical: str | None = None


@dataclass(frozen=True)
class Label:
    """A kind of span.

    Args:
        name: What results call it. `city.to` is the label `city` in the role `to`.
        description: Words that the model reads in place of the name.
        threshold: Only spans that score above it are returned.
        values: Known values, in any letter case. They are strong evidence, not a rule.
        patterns: Regular expressions whose matches are always spans.
        type: What its spans are read as, to give them a `value`: "date", "time", "datetime", "duration", "number",
            "percent", "money", "quantity" or "phone".
        many: Whether `extract` gives a list of values, or only the likeliest. By default it gives a list, unless the
            label is in a record.
        required: A text, or a record, that lacks it needs review.
        record: Labels with the same name here are grouped, like the cells of a line on an invoice.
    """

    name: str
    description: str | None = None
    threshold: float | None = None
    values: tuple[Value, ...] = field(default=(), hash=False)  # there may be 100,000, and a call hashes its labels
    patterns: tuple[str, ...] = ()
    type: str | None = None
    many: bool | None = None
    required: bool = False
    record: str | None = None

    @property
    def words(self) -> str:
        """What the model reads for this label."""
        return self.description or label_words(self.name)

    @property
    def has_rules(self) -> bool:
        return bool(self.values or self.patterns)

    @property
    def holds_many(self) -> bool:
        """`many`, or its default."""
        return self.record is None if self.many is None else self.many

    def serves(self, name: str) -> bool:
        """Whether this label's values, patterns and type hold for `name`: itself, or one of its roles."""
        return name == self.name or name.startswith(self.name + ROLE_MARK)

    def joined(self, later: "Label") -> "Label":
        """The values and patterns of both, with `later`'s other options where it has them."""
        return Label(
            self.name,
            later.description or self.description,
            self.threshold if later.threshold is None else later.threshold,
            _union(self.values, later.values),
            _union(self.patterns, later.patterns),
            later.type or self.type,
            self.many if later.many is None else later.many,
            later.required or self.required,
            later.record or self.record,
        )

    def without_rules(self) -> "Label":
        return replace(self, values=(), patterns=())


def to_labels(given: object) -> tuple[Label, ...]:
    """Labels from a list of names, or a dict from each name to its description or to a dict of its options.

    A pydantic model gives a label for each field.
    """
    if isinstance(given, type) and hasattr(given, "model_json_schema"):
        given = options_by_label(given.model_json_schema())
    if isinstance(given, Mapping):
        labels = [_label(name, options) for name, options in given.items()]
    elif isinstance(given, Iterable) and not isinstance(given, str | bytes):
        labels = [item if isinstance(item, Label) else _label(item, None) for item in given]
    else:
        raise InputTypeError(
            f"expected a list of label names, a dict by name or a pydantic model, got {excerpt(given)}"
        )
    limits.check_limit(len(labels), limits.LABELS, "labels")
    check_record_names(labels)
    _check_patterns(labels)
    return tuple(labels)


def labels_to_plain(labels: Iterable[Label]) -> dict[str, dict[str, Any]]:
    """What `to_labels` reads back, fit for JSON and YAML."""
    return {label.name: _plain_options(label) for label in labels}


def check_record_names(labels: Collection[Label]) -> None:
    """A record and a label outside any record cannot share a name, since each is a key of the extracted data."""
    in_records = {label.name for label in labels if label.record}
    outside = {label.name for label in labels} - in_records
    if shared := sorted(outside.intersection(label.record for label in labels)):
        raise InputError(f"{excerpt(shared[0])} is the name of both a label and a record; rename one of them")


def check_threshold(value: object) -> float:
    number = expect(value, Real, "a number, or a dict of them by label, for threshold")
    if not 0 <= number <= 1:
        raise InputError(f"threshold must be between 0 and 1, got {excerpt(number)}")
    return float(number)


def check_description(label: object, words: object) -> str:
    checked: str = expect(words, str, f"a few words to describe {excerpt(label)}")
    if not has_word(checked, 0, len(checked)):
        raise InputError(f"the description of {excerpt(label)} is empty")
    limits.check_limit(len(checked), limits.LABEL_CHARACTERS, f"characters in the description of {excerpt(label)}")
    return checked


def _label(name: object, options: object) -> Label:
    checked = check_label_name(name)
    if options is None or isinstance(options, str):
        options = {"description": options}
    with located(f"label {excerpt(checked)}"):
        given = expect(options, Mapping, f"a description, or a dict of {', '.join(_OPTIONS)}")
        if unknown := [key for key in given if key not in _OPTIONS]:
            raise InputError(f"unknown option {excerpt(unknown[0])}; a label has {', '.join(_OPTIONS)}")
        description, threshold, values, patterns, kind, many, required, record = map(given.get, _OPTIONS)
        if kind is not None:
            check_choice("type", kind, VALUE_TYPES)
        return Label(
            checked,
            None if description is None else check_description(checked, description),
            None if threshold is None else check_threshold(threshold),
            () if values is None else _values(values),
            () if patterns is None else _patterns(patterns),
            kind,
            None if many is None else expect(many, bool, "True or False for many"),
            required is not None and expect(required, bool, "True or False for required"),
            None if record is None else _record_name(record),
        )


def _record_name(given: object) -> str:
    return check_label_name(expect(given, str, "a name for record, such as 'item'"), "the name of its record is empty")


def _values(given: object) -> tuple[Value, ...]:
    """A list of values, a dict from a canonical value to its spellings, or a list that holds such dicts too."""
    items = [given] if isinstance(given, Mapping) else _listed(given, "a list or a dict of values")
    values: list[Value] = []
    for item in items:
        if isinstance(item, Mapping):
            for canonical, spellings in item.items():
                others = _listed(spellings or (), f"a list of spellings for {excerpt(canonical)}")
                values += [Value(_spelling(spelling), canonical) for spelling in (canonical, *others)]
        else:
            values.append(Value(_spelling(item)))
    limits.check_limit(len(values), limits.LABEL_VALUES, "values for one label")
    return tuple(dict.fromkeys(values))


def _spelling(given: object) -> str:
    spelling: str = expect(given, str, "a string as a value")
    limits.check_limit(len(spelling), limits.VALUE_CHARACTERS, "characters in one value")
    if not has_word(spelling, 0, len(spelling)):
        raise InputError(f"the value {excerpt(spelling)} is empty")
    return spelling


def _patterns(given: object) -> tuple[str, ...]:
    patterns = tuple(expect(item, str, "a string as a pattern") for item in _listed(given, "a list of patterns"))
    limits.check_limit(len(patterns), limits.LABEL_PATTERNS, "patterns for one label")
    check_repeats(patterns)
    return patterns


def _check_patterns(labels: list[Label]) -> None:
    """None is compiled until all are known to fit in memory together."""
    check_repeats(pattern for label in labels for pattern in label.patterns)
    for label in labels:
        with located(f"label {excerpt(label.name)}"):
            for pattern in label.patterns:
                compile_pattern(pattern)


def _listed(given: object, what: str) -> list[Any]:
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        raise InputTypeError(f"expected {what}, got {excerpt(given)}")
    return sorted(given, key=str) if isinstance(given, set | frozenset) else list(given)


def _plain_options(label: Label) -> dict[str, Any]:
    bare = [value.spelling for value in label.values if value.canonical is None]
    spellings: dict[str, list[str]] = {}
    for spelling, canonical in label.values:
        if canonical is not None:
            spellings.setdefault(canonical, []).extend([spelling] if spelling != canonical else [])
    options = {
        "description": label.description,
        "threshold": label.threshold,
        "values": [*bare, spellings] if bare and spellings else bare or spellings or None,
        "patterns": list(label.patterns) or None,
        "type": label.type,
        "many": label.many,
        "required": label.required or None,
        "record": label.record,
    }
    return {key: value for key, value in options.items() if value is not None}


def _union(first: tuple[Any, ...], second: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(dict.fromkeys(first + second)) if first and second else first or second
