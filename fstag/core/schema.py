"""The task: which labels and intents there are, and the examples that show them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from fstag.core import limits
from fstag.core.examples import DEFAULT_DOMAIN, Example, labels_of
from fstag.core.labels import Label
from fstag.core.patterns import check_repeats
from fstag.core.tagset import TagSet
from fstag.core.words import split_words


@dataclass(frozen=True, init=False)
class Schema:
    """What a tagger is asked to find. Readers return one, a saved tagger holds one, and so does an episode.

    Args:
        examples: Labelled texts. There may be none.
        labels: Labels with their options. Those that only the examples show are added, and all are sorted by name.
        intents: Names of intents. Those of the examples are added.
    """

    examples: tuple[Example, ...]
    labels: tuple[Label, ...]
    intents: tuple[str, ...]

    def __init__(
        self, examples: Iterable[Example] = (), labels: Iterable[Label] = (), intents: Iterable[str] = ()
    ) -> None:
        shown = tuple(examples)
        by_name = {name: Label(name) for name in labels_of(shown)}
        for label in labels:
            by_name[label.name] = by_name[label.name].joined(label) if label.name in by_name else label
        named_intents = {*intents, *(example.intent for example in shown if example.intent)}
        object.__setattr__(self, "examples", shown)
        object.__setattr__(self, "labels", tuple(by_name[name] for name in sorted(by_name)))
        object.__setattr__(self, "intents", tuple(sorted(named_intents)))

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[type["Schema"], tuple[object, ...]]:
        """Leaves out the stored hash, which differs between processes."""
        return Schema, (self.examples, self.labels, self.intents)

    @cached_property
    def tagged_labels(self) -> tuple[Label, ...]:
        """The labels that spans can get: all but one like `city`, which only lends its rules to `city.to`."""

        def only_lends_rules(label: Label) -> bool:
            if not (label.has_rules or label.type) or label.name in self.shown_labels:
                return False
            return any(other is not label and label.serves(other.name) for other in self.labels)

        return tuple(label for label in self.labels if not only_lends_rules(label))

    @cached_property
    def tag_set(self) -> TagSet:
        return TagSet(tuple(label.name for label in self.tagged_labels))

    @cached_property
    def shown_labels(self) -> frozenset[str]:
        """The names of the labels that have an example."""
        return frozenset(labels_of(self.examples))

    def with_examples(self, examples: Iterable[Example]) -> "Schema":
        """The same labels and intents, shown by other examples."""
        return Schema(examples, self.labels, self.intents)

    def check_size(self, pairwise: bool = False) -> None:
        """Refuse a schema that is too large to be a support."""
        if pairwise:
            what = "support examples for a pair-wise model"
            limits.check_limit(len(self.examples), limits.PAIRWISE_SUPPORT_EXAMPLES, what)
        limits.check_limit(len(self.examples), limits.SUPPORT_EXAMPLES, "support examples")
        limits.check_limit(len(self.labels), limits.LABELS, "labels")
        check_repeats(pattern for label in self.labels for pattern in label.patterns)
        if sum(len(example.text) for example in self.examples) > limits.SUPPORT_WORDS:
            for words in accumulate(len(split_words(example.text)) for example in self.examples):
                limits.check_limit(words, limits.SUPPORT_WORDS, "or more words in the support set")

    @cached_property
    def _hash(self) -> int:
        return hash((self.examples, self.labels, self.intents))


@dataclass(frozen=True)
class Episode:
    """A task, and the queries that test it.

    Args:
        labels: Descriptions for the support's labels, and labels that the support does not show.
    """

    support: tuple[Example, ...]
    query: tuple[Example, ...]
    domain: str = DEFAULT_DOMAIN
    labels: tuple[Label, ...] = ()

    @property
    def schema(self) -> Schema:
        return Schema(self.support, self.labels)
