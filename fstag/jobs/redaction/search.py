"""The first pass over some readings: what the user's rules, the known shapes and the model each find there."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import regex

from fstag.core.errors import InputError, excerpt, located
from fstag.core.examples import ScoredSpan
from fstag.core.labels import Label
from fstag.core.patterns import Pattern
from fstag.core.schema import Schema
from fstag.core.scripts import is_unreadable
from fstag.core.values import ValueIndex
from fstag.core.words import Offsets, split_words
from fstag.jobs.redaction import names, shapes
from fstag.jobs.redaction.examples import examples
from fstag.jobs.redaction.findings import LINE, Findings
from fstag.jobs.redaction.hits import Hit, Miss
from fstag.jobs.redaction.judging import BELOW, Looks, judge, looks_of, stands_out
from fstag.jobs.redaction.kinds import PERSON, Kind
from fstag.jobs.redaction.pooling import pooled
from fstag.jobs.redaction.readings import Reading
from fstag.jobs.redaction.wholes import count_digits, touched

_NEAR = 0.25  # of its threshold; a span that scores more is a near miss
_FEWEST_DIGITS = 4


@dataclass(frozen=True)
class Model:
    """What redaction needs of a checkpoint.

    Args:
        tag: From a schema, texts and a threshold to each text's spans, which may overlap. Those at or below the
            threshold may be left out.
        threshold: Spans that score above it are replaced, if they look like their label's values.
        sure_threshold: Spans that score above it are believed as they are, and go wherever they recur.
        scripts: Those that it can read, or None for all.
        for_other_scripts: Gives the model that reads the rest. Without one, such text is refused.
    """

    tag: Callable[[Schema, Sequence[str], float], Sequence[Sequence[ScoredSpan]]]
    threshold: float
    sure_threshold: float
    scripts: Sequence[str] | None = None
    for_other_scripts: "Callable[[], Model] | None" = None


@dataclass(frozen=True)
class _Question:
    """A schema to tag with, and the user's label for each of its labels that is wanted.

    Args:
        reads_numbers: Whether a field that is a mere number is worth asking about, as for a label `age`.
    """

    schema: Schema
    labels: Mapping[str, str]
    looks: Mapping[str, Looks]
    reads_numbers: bool


class Search:
    """
    Args:
        threshold_for: From a label and a model's threshold to the one that holds.
    """

    def __init__(self, schema: Schema, model: Model, threshold_for: Callable[[Label, float], float]) -> None:
        self._schema, self._model, self._threshold_for = schema, model, threshold_for
        looks = looks_of(schema)
        self.kinds = {label.name: kind for label in schema.tagged_labels if (kind := looks[label.name].kind)}
        self._label_of: dict[str, tuple[str, Kind]] = {}
        for name, kind in self.kinds.items():
            self._label_of.setdefault(kind.name, (name, kind))
        self._patterns = [
            (label.name, Pattern(pattern, inside_numbers=True)) for label in schema.labels for pattern in label.patterns
        ]
        self._values = _known_values(tuple(label for label in schema.labels if label.values))
        self._questions = list(self._ask(looks))

    def __call__(self, findings: Sequence[Findings]) -> None:
        """Add to each what is found in it."""
        searched = [found for found in findings if found.reading.searched]
        for found in searched:
            found.hits += (hit for hit in self._by_rules(found.reading) if hit.start >= found.reading.first)
        self._by_models([found for found in searched if not found.reading.is_key])

    def _by_rules(self, reading: Reading) -> Iterator[Hit]:
        text, first = reading.text, reading.first
        own = text[first:]
        for name, pattern in self._patterns:
            with located(f"label {excerpt(name)}"):
                yield from (Hit(first + start, first + end, name, 1.0, "pattern") for start, end in pattern.find(own))
        if self._values:
            words = split_words(own)
            for found, labels in self._values.find(own, words):
                yield Hit(first + words[found[0]][0], first + words[found[-1]][1], labels[0], 1.0, "value")
        for name, kind in self._label_of.values():
            for shape in kind.shapes:
                yield from (Hit(first + start, first + end, name, 1.0, "shape") for start, end in shape(own))
            for extent in (extent for cue in kind.cues for extent in cue(text)):
                start, end = (kind is PERSON and names.trimmed(text, *extent)) or extent
                yield Hit(start, end, name, 1.0, "cue")
        yield from (Hit(first + start, first + end, "encoded", 1.0, "encoded") for start, end in shapes.encoded(own))

    def _by_models(self, findings: Sequence[Findings]) -> None:
        """A line with letters that the model cannot read goes to another model too."""
        model = self._model
        foreign = [(found, *line) for found in findings for line in _foreign_lines(found.reading.text, model.scripts)]
        if foreign and self._questions:
            if model.for_other_scripts is None:
                found, start, end = foreign[0]
                raise InputError(
                    f"this checkpoint reads only the {' and '.join(model.scripts or ())} script, and would leave the "
                    f'names in {excerpt(found.reading.text[start:end])}; use the checkpoint "multilingual", or name '
                    "no model"
                )
            self._by_model(model.for_other_scripts(), foreign)
        self._by_model(model, [(found, 0, len(found.reading.text)) for found in findings])

    def _by_model(self, model: Model, stretches: Sequence[tuple[Findings, int, int]]) -> None:
        thresholds = {label.name: self._threshold_for(label, model.threshold) for label in self._schema.labels}
        for question in self._questions:
            asked_of = [one for one in stretches if question.reads_numbers or not _is_mere_number(one[0].reading)]
            texts = list(dict.fromkeys(found.reading.text[start:end] for found, start, end in asked_of))
            lowest = _NEAR * min(thresholds[label] for label in question.labels.values())
            tagged = zip(texts, model.tag(question.schema, texts, lowest) if texts else (), strict=True)
            answers = {text: list(pooled(text, spans)) for text, spans in tagged}
            for found, offset, stop in asked_of:
                for (start, end, asked), score in answers[found.reading.text[offset:stop]]:
                    label = question.labels.get(asked)
                    start, end = max(offset + start, found.reading.first), offset + end
                    if label is not None and start < end and score > _NEAR * thresholds[label]:
                        hit = Hit(start, end, label, score, "model", score > model.sure_threshold)
                        for verdict in _weigh(hit, found, model, thresholds[label], question.looks[asked]):
                            found.add(verdict)

    def _ask(self, looks: Mapping[str, Looks]) -> Iterator[_Question]:
        """The known kinds are asked for with fstag's examples, and the user's labels with the user's.

        The two are kept apart, since the user's examples would teach that whatever they leave unmarked is harmless.
        """
        schema = self._schema
        known = {label.name for label in schema.tagged_labels if self._is_only_a_kind(label)}
        by_kind = {self.kinds[name].name: name for name in sorted(known, reverse=True)}
        if wanted := {kind: name for kind, name in by_kind.items() if kind in examples().shown_labels}:
            yield _Question(examples(), wanted, looks_of(examples()), reads_numbers=False)
        own = [label for label in schema.labels if label.name not in known - schema.shown_labels]
        if own:
            asked = schema if len(own) == len(schema.labels) else Schema(schema.examples, own)
            yield _Question(asked, {name: name for name in asked.tag_set.labels}, looks, reads_numbers=True)

    def _is_only_a_kind(self, label: Label) -> bool:
        """Whether it comes from the preset, or has nothing but the name of a known kind."""
        if label.name not in self.kinds:
            return False
        if label.description is None:
            return label.name not in self._schema.shown_labels
        return label.description == self.kinds[label.name].description


def _weigh(hit: Hit, found: Findings, model: Model, threshold: float, looks: Looks) -> Iterator[Hit | Miss]:
    if is_unreadable([found.value(hit)], model.scripts):
        return
    if hit.score <= threshold:
        yield Miss(hit, BELOW)
    elif (
        model.scripts and touched(hit.start, hit.end, found.in_another_language) and not stands_out(hit, found.reading)
    ):
        yield Miss(hit, "in a language that the model does not know")
    elif hit.is_sure or not found.is_ruled_otherwise(hit):
        yield from judge(hit, found.reading, found.wholes, looks)


@lru_cache(maxsize=2)
def _known_values(labels: tuple[Label, ...]) -> ValueIndex[str]:
    index = ValueIndex[str]()
    for label in labels:
        for value in label.values:
            index.add(value.spelling, label.name)
    return index


def _is_mere_number(reading: Reading) -> bool:
    """A number of JSON, or a field with no letter and few digits."""
    own = reading.text[reading.first :]
    is_short = reading.first > 0 and not any(map(str.isalpha, own)) and count_digits(own) < _FEWEST_DIGITS
    return is_short or bool(reading.quote)


def _foreign_lines(text: str, scripts: Sequence[str] | None) -> Iterator[Offsets]:
    if scripts is not None and not text.isascii():
        word = _foreign_word(tuple(scripts))
        yield from (line.span() for line in LINE.finditer(text) if word.search(line[0]))


@lru_cache
def _foreign_word(scripts: tuple[str, ...]) -> regex.Pattern[str]:
    """Two letters make a Chinese name. It takes three Greek ones, which also serve as symbols."""
    known = "".join(rf"\p{{Script={name}}}" for name in (*scripts, "Common", "Inherited"))
    return regex.compile(rf"(?!\p{{Greek}}{{2}}(?!\p{{L}}))(?:[\p{{L}}--[{known}]]\p{{M}}*){{2}}", regex.VERSION1)
