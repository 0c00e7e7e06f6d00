"""The Tagger: a model and a schema, and all that can be asked of them."""

import copy
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, Self, TypedDict, TypeVar, Unpack, cast

from fstag.core.binding import Binding, Threshold
from fstag.core.entities import Entity
from fstag.core.errors import InputError, InputTypeError, check_count, excerpt, expect
from fstag.core.examples import Example, Span
from fstag.core.labels import to_labels
from fstag.core.rows import to_row
from fstag.core.schema import Schema
from fstag.core.scripts import is_foreign
from fstag.evaluation import reports
from fstag.io.reading import load_episodes, load_examples, load_schema
from fstag.io.slips import check_spellings
from fstag.jobs import records
from fstag.jobs.intents import check_expected
from fstag.jobs.records import Extraction
from fstag.jobs.redaction.results import Redaction, Style
from fstag.runtime.inputs import BATCH, STREAM_BATCH, chunked, shaped, to_queries
from fstag.runtime.runner import Caches, LazyRunner, Runner
from fstag.runtime.settings import Settings
from fstag.runtime.signatures import (
    Episodes,
    Examples,
    FilePath,
    Inputs,
    Labels,
    OneOrEach,
    per_text,
    redaction_per_text,
)
from fstag.runtime.snapshot import Snapshot, snapshot_of
from fstag.runtime.stored import Task, task_to_store
from fstag.runtime.suggestions import SuggestionPool
from fstag.runtime.work import Nows, Parse, Work
from fstag.values import Now, make_context

if TYPE_CHECKING:  # redaction compiles many patterns as it is imported
    from fstag.jobs.redaction.redactor import Redactor
    from fstag.jobs.redaction.vault import Vault
    from fstag.models.base import FewShotTaggingModel

Result = TypeVar("Result")


class Suggestion(TypedDict):
    """A text to label, its place among the texts that were given, and its spans as the tagger now sees them."""

    index: int
    text: str
    entities: list[Entity]


class TaskOptions(TypedDict, total=False):
    """What can be bound to a tagger, or given for one call.

    Args:
        support: The examples. This and `labels` may be a path in `fstag.load` and in a pipeline, but not in a Tagger.
        labels: Labels, which need no example.
        threshold: A number, or a dict by label. Only spans that score above it are returned.
        descriptions: A few words for a label, read in place of its name.
        batch_size: The most texts that are taken at a time. It changes no result.
        now: What dates such as "tomorrow" count from: a datetime, a date or an ISO string, by default the present. In a
            call it may also be a list, or any iterable, with one for each text.
        locale: How dates, numbers and phone numbers are written, such as "en_GB".
    """

    support: Examples | FilePath | None
    labels: Labels | FilePath | None
    threshold: Threshold | None
    descriptions: Mapping[str, str] | None
    batch_size: int | None
    now: Now | Iterable[Now]
    locale: str | None


class Tagger:
    """Tags texts with the labels that it is shown or told. No string that it is given is ever taken for a path.

    It starts out bound to whatever was saved with the model, and keeps the weights and settings that the model has
    now: after changing those, make a new one. Threads may share a tagger, and it can be pickled.

    Args:
        backend: "auto" (the fastest exact path, or the graph that was exported), "torch", "onnx" or "onnx-int8".
    """

    def __init__(self, model: "FewShotTaggingModel", *, backend: str = "auto", **options: Unpack[TaskOptions]) -> None:
        self._start(snapshot_of(model, backend), None, options)

    @classmethod
    def _of_snapshot(cls, snapshot: Snapshot, other_scripts: LazyRunner | None, options: TaskOptions) -> Self:
        """Where fstag chose the model, `other_scripts` takes over the tasks that are in a script it cannot read."""
        tagger = cls.__new__(cls)
        tagger._start(snapshot, other_scripts, options)
        return tagger

    def _start(self, snapshot: Snapshot, other_scripts: LazyRunner | None, options: TaskOptions) -> None:
        self._runner, self._other_scripts, self._binding = Runner(snapshot), other_scripts, snapshot.binding
        self._batch_size: int | None = None
        self._nows: Iterable[Now] | None = None
        self._apply(**options)

    def bind(self, **options: Unpack[TaskOptions]) -> Self:
        """A tagger with these options in place of this one's. The two share their model and their caches."""
        bound = copy.copy(self)
        bound._apply(**options)
        return bound

    def with_model(self, model: "FewShotTaggingModel") -> Self:
        """A tagger with the same options and backend, on the weights that this model has now."""
        moved = copy.copy(self)
        moved._runner, moved._other_scripts = Runner(snapshot_of(model, self._runner.snapshot.backend)), None
        return moved

    @property
    def model(self) -> "FewShotTaggingModel":
        """The torch model, which `fstag.load` leaves on disk until it is asked for."""
        return self._runner.snapshot.model

    @property
    def schema(self) -> Schema:
        """The bound support and labels together."""
        return self._binding.schema

    @property
    def support(self) -> list[dict[str, Any]]:
        """A copy of the bound support, as rows with `text` and `spans`; empty if none is bound."""
        return [to_row(example) for example in self.schema.examples]

    @property
    def labels(self) -> list[str]:
        """The names that a span can get."""
        return list(self.schema.tag_set.labels)

    @property
    def scripts(self) -> list[str] | None:
        """The scripts that the model can read, such as "Latin", or None if it knows of no such limit."""
        return self._settings.scripts

    @property
    def needs_examples(self) -> bool:
        """Whether every label must have an example. The bundled base, small and multilingual need none."""
        return self._settings.needs_examples

    @property
    def reads_descriptions(self) -> bool:
        """Whether the model reads label names, and so can read descriptions in their place."""
        return self._settings.name_reading is not None

    @property
    def backend(self) -> str:
        """The backend in use, which for "auto" is what it came to."""
        return self._runner.snapshot.network.backend

    @per_text(list[Entity])
    def __call__(
        self, inputs: Inputs, *, is_split_into_words: bool = False, **options: Unpack[TaskOptions]
    ) -> OneOrEach[list[Entity]]:
        """A text gives its spans, a list of texts gives one list for each, and a generator gives an iterator.

        Args:
            is_split_into_words: Each text is a list of words, and spans hold whole ones.
        """
        tagger = self.bind(**options)
        return tagger._each(inputs, is_split_into_words, tagger._work(self).entities)

    @per_text(Parse)
    def parse(
        self,
        inputs: Inputs,
        *,
        expect: str | None = None,
        is_split_into_words: bool = False,
        **options: Unpack[TaskOptions],
    ) -> OneOrEach[Parse]:
        """Like a call, but each text gives a `Parse`. The first use loads a sentence encoder.

        Args:
            expect: The label that the bot has just asked for. With "time", the text "7" is a time and has no intent.
        """
        tagger = self.bind(**options)
        expected = None if expect is None else check_expected(expect, tagger._require_task())
        return tagger._each(inputs, is_split_into_words, partial(tagger._work(self).parses, expected=expected))

    @per_text(Extraction)
    def extract(
        self, inputs: Inputs, *, is_split_into_words: bool = False, **options: Unpack[TaskOptions]
    ) -> OneOrEach[Extraction]:
        """Like a call, but each text gives an `Extraction`: its fields and records, and why they may need a look."""
        tagger = self.bind(**options)
        return tagger._each(inputs, is_split_into_words, tagger._work(self).extractions)

    @redaction_per_text
    def redact(
        self,
        inputs: Inputs,
        *,
        style: Style | None = None,
        vault: "Vault | None" = None,
        details: bool = False,
        allow: Iterable[str] | None = None,
        is_split_into_words: bool = False,
        **options: Unpack[TaskOptions],
    ) -> OneOrEach[str] | OneOrEach[Redaction]:
        """Like a call, but each text comes back with its spans replaced. Some sensitive text will still be left.

        With no labels and no support, the preset "pii" is used. A `threshold` that is given here holds as it is, and
        a bound one only if it is lower than the model's own for redaction.

        Args:
            style: "label" (`<person>`), "numbered" (`<person_1>`; the default with a vault) or "fake".
            vault: Keeps the pseudonyms for later calls, and restores them. Without one, they hold for this call.
            details: Each text gives a `Redaction`, which says what was replaced and why.
            allow: Words and phrases to keep.
        """
        expect(details, bool, "True or False for details")
        redactor = self.redactor(style=style, vault=vault, allow=allow, **options)
        shape, queries = to_queries(inputs, expect(is_split_into_words, bool, "True or False for is_split_into_words"))
        size = options.get("batch_size") or self._batch_size or STREAM_BATCH
        done = (one for batch in chunked(queries, size) for one in redactor.texts(query.text for query in batch))
        results: Iterator[Any] = done if details else (one["text"] for one in done)
        return shaped(shape, results)

    def redactor(
        self,
        *,
        style: Style | None = None,
        vault: "Vault | None" = None,
        allow: Iterable[str] | None = None,
        **options: Unpack[TaskOptions],
    ) -> "Redactor":
        """One run of `redact`, for fstag's tools that redact whole rows and files."""
        from fstag.jobs.redaction.redactor import Redactor
        from fstag.runtime.redacting import model_for_redaction

        threshold = options.pop("threshold", None)
        tagger = self.bind(**options)
        model = model_for_redaction(tagger._runner, tagger._other_scripts, tagger.schema)
        return Redactor(tagger._binding, model, threshold=threshold, style=style, vault=vault, allow=allow)

    def suggest(
        self,
        texts: Iterable[str] | Iterable[Sequence[str]],
        count: int = 10,
        *,
        is_split_into_words: bool = False,
        **options: Unpack[TaskOptions],
    ) -> list[Suggestion]:
        """The texts most worth labelling next, best first. Labelled texts and near copies are left out.

        Of more than 2,000 texts, a seeded sample is looked at.
        """
        check_count("count", count)
        tagger = self.bind(**options)
        tagger._require_task()
        shape, given = to_queries(texts, expect(is_split_into_words, bool, "True or False for is_split_into_words"))
        if shape == "one":
            raise InputTypeError(f"expected a list of texts to choose from, got {excerpt(texts)}")
        queries = list(given)
        pool = SuggestionPool(tagger, [query.text for query in queries])
        while pool.encode_more():
            pass
        chosen = pool.choose(tagger, count)
        found = tagger._work(tagger).entities([queries[index] for index in chosen])
        return [
            Suggestion(index=index, text=queries[index].text, entities=entities)
            for index, entities in zip(chosen, found, strict=True)
        ]

    def cross_validate(
        self, examples: Examples | None = None, *, folds: int = 5, seed: int = 0, progress: bool = True
    ) -> reports.Report:
        """Tag each part of the examples (by default the bound support) with the rest as the support."""
        tagger = self.bind(support=examples)
        schema = tagger._require_task()
        self._runner.snapshot.learned.check_unlearned(schema.examples)
        work = tagger._work(self)
        classify = work.classify if len(schema.intents) > 1 else None
        return reports.cross_validate(work.predict, schema, folds, seed, progress, classify)

    def evaluate(self, examples: Examples, *, support: Examples | None = None) -> reports.Report:
        """Score the tagger on labelled examples. Those that it has been shown are left out."""
        tagger, tested = self.bind(support=support), load_examples(_not_a_path(examples, "examples"))
        schema = tagger._require_task()
        if not tested:
            raise InputError("there are no examples to score")
        tested = self._runner.snapshot.learned.unseen(schema.examples, tested)
        with_intents = len(schema.intents) > 1 and any(example.intent for example in tested)
        work = tagger._work(self)
        intents = work.classify(schema, tested) if with_intents else None
        return reports.score(tested, work.predict(schema, tested), intents)

    def evaluate_episodes(self, episodes: Episodes, *, progress: bool = True) -> reports.Report:
        """Score as the papers do: F1 within each episode, then the mean."""
        loaded = load_episodes(_not_a_path(episodes, "episodes"))
        self._binding.check_labels({label.name for episode in loaded for label in episode.schema.labels})

        tagger = self.bind()
        tagger._choose_by_script(Schema(example for episode in loaded for example in episode.support))

        def predict(schema: Schema, queries: Sequence[Example]) -> list[list[Span]]:
            own = tuple(label for label in self._binding.labels if any(map(label.serves, schema.tag_set.labels)))
            return tagger._work(self).predict(
                Binding(schema, own, descriptions=self._binding.descriptions).schema, queries
            )

        return reports.score_episodes(predict, loaded, progress)

    def save_pretrained(self, save_directory: FilePath, *, include_support: bool | None = None, **options: Any) -> None:
        """Write a complete checkpoint, with whatever is bound. `push_to_hub=True` needs `include_support`."""
        task = self._task(include_support, uploads=bool(options.get("push_to_hub")))
        self._runner.snapshot.writer().save(task, save_directory, options)

    def push_to_hub(self, repo_id: str, *, include_support: bool | None = None, **options: Any) -> str:
        """Upload a complete checkpoint. Sentences, values and patterns go with it only if `include_support` is True."""
        task = self._task(include_support, uploads=True)
        return self._runner.snapshot.writer().push(task, repo_id, options)

    def export(
        self,
        folder: FilePath,
        *,
        int8: bool = False,
        include_support: bool = True,
        runtime_only: bool = False,
    ) -> None:
        """Save a checkpoint with its ONNX graphs, which a tagger that is loaded from there need not convert.

        Args:
            runtime_only: Write only what `fstag.load` and the command need, with the files that install them.
        """
        for name, flag in (("int8", int8), ("include_support", include_support), ("runtime_only", runtime_only)):
            expect(flag, bool, f"True or False for {name}")
        self._runner.snapshot.writer().export(self._task(include_support), folder, int8, runtime_only)

    @property
    def _settings(self) -> Settings:
        return self._runner.snapshot.network.settings

    def _running(self) -> AbstractContextManager[Caches]:
        """For fstag's own tools, which work on the vectors of words."""
        return self._runner.running()

    def _choose_by_script(self, task: Schema) -> None:
        if self._other_scripts is not None and is_foreign(task, self.scripts):
            self._runner, self._other_scripts = self._other_scripts(), None

    def _apply(
        self,
        support: Any = None,
        labels: Any = None,
        threshold: Threshold | None = None,
        descriptions: Mapping[str, str] | None = None,
        batch_size: int | None = None,
        now: Now | Iterable[Now] = None,
        locale: str | None = None,
        **unknown: object,
    ) -> None:
        if unknown:
            raise InputTypeError(f"unknown option {min(unknown)!r}; there are {', '.join(TaskOptions.__annotations__)}")
        if batch_size is not None:
            check_count("batch_size", batch_size)
            self._batch_size = batch_size
        if records.is_one_for_each(now):
            self._nows, now = now, None
        elif now is not None:
            self._nows, self._binding = None, replace(self._binding, now=make_context(cast(Now, now)).now.isoformat())
        if locale is not None:
            make_context(None, locale)
            self._binding = replace(self._binding, locale=locale)
        schema = None if support is None else load_schema(_not_a_path(support, "support"), role="support example")
        named = None if labels is None else to_labels(labels)
        self._binding = self._binding.override(schema, named, threshold, descriptions)
        described = descriptions or any(label.description for label in named or ())
        if described and self._settings.name_reading is None:
            raise InputError("this model reads no label names, so it cannot use descriptions")
        if named:
            shown = ((label.name, "the support") for label in self._binding.support.labels)
            check_spellings([*shown, *((label.name, "labels") for label in named)], "label")
        if support is not None or labels is not None:
            self._choose_by_script(self.schema)
            self._check_task()

    def _check_task(self) -> None:
        """A support may have intents and no span."""
        if self.schema.labels or not self.schema.intents:
            self._settings.check_schema(self.schema)
        else:
            self.schema.check_size()

    def _require_task(self) -> Schema:
        if not self.schema.labels and not self.schema.intents:
            raise InputError(
                "there is no support set and no label; pass support=['fly to [Oslo](city)', ...] or labels=['city'] "
                "to the pipeline or the call"
            )
        return self.schema

    def _work(self, holder: "Tagger") -> Work:
        """`holder` is the tagger that was called, before that call's options were bound."""
        return Work(self._runner, self._binding, holder.schema)

    def _each(
        self, inputs: Any, split: bool, do: Callable[[Sequence[Example], Nows], list[Result]]
    ) -> OneOrEach[Result]:
        """Do the work on the inputs a batch at a time, and give the results the shape that the inputs had."""
        shape, queries = to_queries(inputs, expect(split, bool, "True or False for is_split_into_words"))
        self._require_task()
        nows = None if self._nows is None else records.each_now(self._nows)
        batches = chunked(queries, self._batch_size or (STREAM_BATCH if shape == "stream" else BATCH))
        return shaped(shape, (one for batch in batches for one in do(batch, _next_nows(nows, len(batch)))))

    def _task(self, include_support: bool | None, uploads: bool = False) -> Task:
        return task_to_store(self._binding, self._runner.snapshot.learned, include_support, uploads)


def _next_nows(nows: Iterator[Now] | None, count: int) -> Nows:
    return None if nows is None else list(islice(nows, count))


def _not_a_path(given: Any, name: str) -> Any:
    if isinstance(given, str | os.PathLike):
        raise InputTypeError(
            f"expected a list for {name}, got {excerpt(given)}; a Tagger opens no files, so read them first"
        )
    return given
