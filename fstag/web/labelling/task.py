"""What the command gave and what was done on the page, together: the labels, the examples and their tagger."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from fstag.core.examples import Example, labels_of
from fstag.core.labels import Label, check_record_names
from fstag.core.schema import Schema
from fstag.runtime.tagger import Tagger, TaskOptions
from fstag.web.labelling.work import Work, digest, relabelled, text_key


@dataclass(frozen=True)
class Given:
    """What the command brings. The page never writes to where it came from.

    Args:
        tagger: Supplies the model, the backend and the general threshold.
        labels: Come first on the page, in this order.
    """

    tagger: Tagger
    support: Schema = field(default_factory=Schema)
    labels: tuple[Label, ...] = ()

    @cached_property
    def label_names(self) -> list[str]:
        return list(dict.fromkeys(label.name for label in (*self.labels, *self.support.labels)))


@dataclass(frozen=True, eq=False)
class Task:
    """Drafts and skips are no part of it, so it and its fitted tagger outlast them."""

    given: Given
    lesson: Work

    def after(self, work: Work) -> "Task":
        return self if work.lesson == self.lesson else Task(self.given, work.lesson)

    def check(self) -> None:
        """Refuse what the model would."""
        self.schema.check_size()
        check_record_names(self.labels)
        _ = self.tagger

    @cached_property
    def own(self) -> dict[str, Example]:
        """The file's examples by text, oldest first."""
        return {row.example.text: row.example for row in self.lesson.rows}

    @cached_property
    def examples(self) -> dict[str, Example]:
        """All by text. The file's version of a text comes before the given support's."""
        return {example.text: example for example in self.schema.examples}

    @cached_property
    def labelled_keys(self) -> frozenset[str]:
        return frozenset(map(text_key, self.examples))

    @cached_property
    def schema(self) -> Schema:
        given, notes = self.given, self.lesson.notes
        brought = [relabelled(example, notes.renamed) for example in given.support.examples]
        examples = [*(example for example in brought if example.text not in self.own), *self.own.values()]
        labels = [
            replace(label, name=name)
            for label in (*given.support.labels, *given.labels)
            if (name := self.name_of_given(label.name))
        ]
        joined = Schema(examples, [*labels, *map(Label, notes.labels)]).labels
        return Schema(examples, map(self._as_set_on_the_page, joined), given.support.intents)

    @cached_property
    def labels(self) -> list[Label]:
        """Those that a span can get, in the page's order."""
        tagged = {label.name: label for label in self.schema.tagged_labels}
        order = dict.fromkeys([*self.lesson.notes.labels, *map(self.name_of_given, self.given.label_names), *tagged])
        return [tagged[name] for name in order if name in tagged]

    @property
    def label_names(self) -> tuple[str, ...]:
        return tuple(label.name for label in self.labels)

    @cached_property
    def span_counts(self) -> Counter[str]:
        return Counter(span.label for example in self.schema.examples for span in example.spans)

    @cached_property
    def tagger(self) -> Tagger | None:
        """None while there is nothing that the model could predict."""
        options = self.options_for(self.schema.examples)
        return None if options is None else self.given.tagger.bind(**options)

    @cached_property
    def tagger_of_examples(self) -> Tagger | None:
        """Gives each example exactly its marks. `tagger` would add a pattern's match that the user has removed."""
        options = self.options_for(self.schema.examples, with_patterns=False)
        return None if options is None else self.given.tagger.bind(**options)

    @cached_property
    def version(self) -> str:
        """Differs whenever the page has changed what the tagger knows."""
        labels = [label.without_rules() for label in self.schema.labels]
        examples = [(example.text, example.spans, example.intent) for example in self.schema.examples]
        return digest(repr((examples, labels, self.label_names)))

    def name_of_given(self, name: str) -> str | None:
        return self.lesson.notes.renamed.get(name, name)

    def options_for(self, examples: Iterable[Example], with_patterns: bool = True) -> TaskOptions | None:
        """This task with these examples. A model that needs examples leaves out the labels that have none."""
        shown, labels = tuple(examples), self.schema.labels
        if not with_patterns:
            labels = tuple(replace(label, patterns=()) for label in labels)
        if self.given.tagger.needs_examples:
            names = labels_of(shown)
            labels = tuple(label for label in labels if label.name in names or _lends_rules(label, names))
        schema = Schema(shown, labels, self.schema.intents)
        if not schema.labels and not schema.intents:
            return None
        in_order = [name for name in self.label_names if name in schema.tag_set.labels]
        return TaskOptions(support=schema, labels=in_order, descriptions={})

    def _as_set_on_the_page(self, label: Label) -> Label:
        notes = self.lesson.notes
        options: dict[str, Any] = dict(notes.options.get(label.name, {}))
        return replace(label, description=notes.descriptions.get(label.name, label.description), **options)


def _lends_rules(label: Label, names: Iterable[str]) -> bool:
    return label.has_rules and any(map(label.serves, names))
