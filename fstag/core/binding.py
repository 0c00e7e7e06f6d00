"""The support, labels, thresholds and descriptions that hold for a tagger, or for one call."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from fstag.core.errors import InputError, excerpt, expect
from fstag.core.labels import Label, check_description, check_threshold
from fstag.core.schema import Schema

Threshold = float | Mapping[str, float]


@dataclass(frozen=True)
class Binding:
    """
    Args:
        threshold_is_later: `threshold` was given after the labels were, so it comes before their own thresholds.
        unchecked: Labels that `threshold` or `descriptions` named while there were none to compare them with.
        now: What "tomorrow" counts from, in ISO 8601.
    """

    support: Schema = field(default_factory=Schema)
    labels: tuple[Label, ...] = ()
    threshold: Threshold | None = None
    descriptions: Mapping[str, str] = field(default_factory=dict)
    threshold_is_later: bool = False
    unchecked: frozenset[str] = frozenset()
    now: str | None = None
    locale: str | None = None

    @cached_property
    def schema(self) -> Schema:
        """The support and the labels together."""
        if not self.labels and not self.descriptions:
            return self.support
        labels = (*self.support.labels, *self.labels)
        described = [Label(label.name, self.descriptions.get(label.name)) for label in labels]
        return Schema(self.support.examples, (*labels, *described), self.support.intents)

    def override(
        self,
        support: Schema | None = None,
        labels: tuple[Label, ...] | None = None,
        threshold: object = None,
        descriptions: object = None,
    ) -> "Binding":
        """Each option that is given replaces the one that held.

        An option that names an unknown label has a typo. One whose label went with an earlier support is just unused.
        """
        binding = self
        if support is not None:
            binding = replace(binding, support=support)
        if labels is not None:
            binding = replace(binding, labels=labels, threshold_is_later=False)
        if descriptions is not None:
            described = to_descriptions(descriptions)
            unchecked = binding.unchecked - self.descriptions.keys() | described.keys()
            binding = replace(binding, descriptions=described, unchecked=unchecked)
        schema = binding.schema
        if threshold is not None:
            checked = to_threshold(threshold)
            unchecked = binding.unchecked - _labels_in(self.threshold) | _labels_in(checked)
            binding = replace(binding, threshold=checked, threshold_is_later=labels is None, unchecked=unchecked)
        if binding.unchecked and schema.labels:
            binding.check_labels(schema.tag_set.labels)
            binding = replace(binding, unchecked=frozenset())
        vars(binding)["schema"] = schema  # the same object, whose hash is known, unless the task changed
        return binding

    def check_labels(self, known: Collection[str]) -> None:
        if unknown := sorted(self.unchecked.difference(known)):
            option = "descriptions" if unknown[0] in self.descriptions else "threshold"
            raise InputError(
                f"{option} names the label {excerpt(unknown[0])}, but the labels are {excerpt(list(known), 300)}"
            )

    def threshold_for(self, label: Label, default: float) -> float:
        if isinstance(self.threshold, Mapping):
            in_order = [self.threshold.get(label.name), label.threshold]
        else:
            in_order = (
                [self.threshold, label.threshold] if self.threshold_is_later else [label.threshold, self.threshold]
            )
        return next((number for number in in_order if number is not None), default)


def to_threshold(value: object) -> Threshold:
    if isinstance(value, Mapping):
        return {label: check_threshold(number) for label, number in value.items()}
    return check_threshold(value)


def to_descriptions(value: object) -> dict[str, str]:
    given = expect(value, Mapping, "a dict from labels to words for descriptions")
    return {label: check_description(label, words) for label, words in given.items()}


def _labels_in(threshold: Threshold | None) -> set[str]:
    return set(threshold) if isinstance(threshold, Mapping) else set()
