"""`pipeline("few-shot-tagging")`: a Tagger behind transformers' interface, which also reads paths."""

import copy
import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

import torch
from transformers import AutoModel, AutoTokenizer, Pipeline, PreTrainedTokenizerBase
from transformers.pipelines import PIPELINE_REGISTRY

import fstag.models.registry  # noqa: F401
from fstag.core.binding import Threshold
from fstag.core.bundled import pretrained
from fstag.core.entities import Entity
from fstag.core.schema import Schema
from fstag.core.scripts import is_foreign
from fstag.evaluation.reports import Report
from fstag.io.reading import load_episodes, load_examples
from fstag.jobs.records import Extraction
from fstag.jobs.redaction.results import Redaction, Style
from fstag.loading.load import read_support, task_of, with_paths_read
from fstag.models.base import FewShotTaggingModel
from fstag.runtime.learned import is_adapted
from fstag.runtime.runner import LazyRunner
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
from fstag.runtime.tagger import Parse, Suggestion, Tagger, TaskOptions
from fstag.values import Now

if TYPE_CHECKING:
    from fstag.jobs.redaction.redactor import Redactor
    from fstag.jobs.redaction.vault import Vault

TASK = "few-shot-tagging"
# "base" under a spelling of its own, by which a pipeline knows that its user named no model.
_UNNAMED = os.path.join(pretrained("base"), os.curdir)


class FewShotTaggingPipeline(Pipeline):
    """Has the methods and options of `Tagger`, and takes a path wherever that takes examples, labels or episodes.

    With no model named it uses "base", or "multilingual" for a task in a script that "base" cannot read.
    """

    model: FewShotTaggingModel
    tokenizer: Any
    # The model brings its tokenizer.
    _load_tokenizer: Any = False
    _load_processor = _load_image_processor = _load_video_processor = _load_feature_extractor = _load_tokenizer

    def __init__(
        self,
        model: FewShotTaggingModel,
        tokenizer: PreTrainedTokenizerBase | str | None = None,
        *,
        support: Examples | FilePath | None = None,
        labels: Labels | FilePath | None = None,
        threshold: Threshold | None = None,
        descriptions: Mapping[str, str] | None = None,
        now: Now = None,
        locale: str | None = None,
        backend: str = "auto",
        batch_size: int | None = None,
        task: str = TASK,
        device: str | int | torch.device | None = None,
        dtype: str | torch.dtype | None = None,
        torch_dtype: str | torch.dtype | None = None,
        local_files_only: bool = False,
        num_workers: int | None = None,
    ) -> None:
        # `pipeline()` hands on the dtype and `local_files_only` after it has loaded the model with them, and
        # `num_workers` is for a data loader that this pipeline has no need of.
        if isinstance(tokenizer, str):
            tokenizer = AutoTokenizer.from_pretrained(tokenizer, local_files_only=local_files_only)
        if tokenizer is not None:
            model.tokenizer = tokenizer
        options = TaskOptions(
            support=support,
            labels=labels,
            threshold=threshold,
            descriptions=descriptions,
            batch_size=batch_size,
            now=now,
            locale=locale,
        )
        read = with_paths_read(options)
        origin = getattr(model, "origin", None)
        is_default = origin is not None and origin.name == _UNNAMED and not is_adapted(model.config.provenance)
        if is_default and is_foreign(task_of(read), model.config.scripts):
            model, is_default = _multilingual_like(model), False
        if device is None and backend.startswith("onnx"):
            device = "cpu"
        super().__init__(model.eval(), task=task, device=device)  # type: ignore[arg-type]  # it takes a name too
        self.tokenizer = getattr(model, "tokenizer", None)
        multilingual = LazyRunner(partial(_multilingual_snapshot, model, backend)) if is_default else None
        self._tagger = Tagger._of_snapshot(snapshot_of(model, backend), multilingual, read)
        self._changes: int | None = model._changes

    @property
    def tagger(self) -> Tagger:
        """The plain tagger that does the work. It is made anew once the model has been trained or replaced."""
        model = self.model
        if self._tagger.model is not model or self._changes != model._changes:
            self._tagger = self._tagger.with_model(model)
            self._changes = None if model.training else model._changes  # more steps may follow
        return self._tagger

    def __getstate__(self) -> dict[str, Any]:
        tagger = self.tagger
        return vars(self) | {"_tagger": tagger}

    @property
    def schema(self) -> Schema:
        return self.tagger.schema

    @property
    def support(self) -> list[dict[str, Any]]:
        return self.tagger.support

    @property
    def labels(self) -> list[str]:
        return self.tagger.labels

    @property
    def backend(self) -> str:
        return self.tagger.backend

    @per_text(list[Entity])
    def __call__(  # type: ignore[override]
        self,
        inputs: Inputs,
        *,
        is_split_into_words: bool = False,
        num_workers: int | None = None,
        **options: Unpack[TaskOptions],
    ) -> OneOrEach[list[Entity]]:
        """As a Tagger's call. `num_workers` is taken as by any pipeline, and has no effect."""
        return self.tagger(inputs, is_split_into_words=is_split_into_words, **with_paths_read(options))

    @per_text(Parse)
    def parse(
        self,
        inputs: Inputs,
        *,
        expect: str | None = None,
        is_split_into_words: bool = False,
        **options: Unpack[TaskOptions],
    ) -> OneOrEach[Parse]:
        return self.tagger.parse(
            inputs, expect=expect, is_split_into_words=is_split_into_words, **with_paths_read(options)
        )

    @per_text(Extraction)
    def extract(
        self, inputs: Inputs, *, is_split_into_words: bool = False, **options: Unpack[TaskOptions]
    ) -> OneOrEach[Extraction]:
        return self.tagger.extract(inputs, is_split_into_words=is_split_into_words, **with_paths_read(options))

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
        return self.tagger.redact(
            inputs,
            style=style,
            vault=vault,
            details=details,
            allow=allow,
            is_split_into_words=is_split_into_words,
            **with_paths_read(options),
        )

    def redactor(self, **options: Any) -> "Redactor":
        return self.tagger.redactor(**with_paths_read(options))

    def suggest(
        self,
        texts: Iterable[str] | Iterable[Sequence[str]],
        count: int = 10,
        *,
        is_split_into_words: bool = False,
        **options: Unpack[TaskOptions],
    ) -> list[Suggestion]:
        return self.tagger.suggest(texts, count, is_split_into_words=is_split_into_words, **with_paths_read(options))

    def cross_validate(
        self, examples: Examples | FilePath | None = None, *, folds: int = 5, seed: int = 0, progress: bool = True
    ) -> Report:
        return self.tagger.cross_validate(read_support(examples), folds=folds, seed=seed, progress=progress)

    def evaluate(self, examples: Examples | FilePath, *, support: Examples | FilePath | None = None) -> Report:
        return self.tagger.evaluate(load_examples(examples), support=read_support(support))

    def evaluate_episodes(self, episodes: Episodes | FilePath, *, progress: bool = True) -> Report:
        return self.tagger.evaluate_episodes(load_episodes(episodes), progress=progress)

    def adapt(
        self,
        examples: Examples | FilePath | None = None,
        seed: int = 0,
        *,
        steps: int | None = None,
        progress: bool = True,
    ) -> "FewShotTaggingPipeline":
        """A new pipeline, fine-tuned on the examples (by default the bound support) and bound to them."""
        from fstag.training.adaptation import adapt  # Accelerate takes a while to import

        adapted = copy.copy(self)
        adapted._tagger = adapt(self.tagger.bind(support=read_support(examples)), seed, steps=steps, progress=progress)
        adapted.model = adapted._tagger.model
        adapted.tokenizer, adapted._changes = adapted.model.tokenizer, adapted.model._changes
        return adapted

    def save_pretrained(self, save_directory: FilePath, **options: Any) -> None:
        self.tagger.save_pretrained(save_directory, **options)

    def push_to_hub(self, repo_id: str, **options: Any) -> str:  # type: ignore[override]
        return self.tagger.push_to_hub(repo_id, **options)

    def export(
        self,
        folder: FilePath,
        *,
        int8: bool = False,
        include_support: bool = True,
        runtime_only: bool = False,
    ) -> None:
        self.tagger.export(folder, int8=int8, include_support=include_support, runtime_only=runtime_only)

    # `__call__` does the work of these steps, over whole batches.
    def _sanitize_parameters(self, **parameters: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        return {}, parameters, {}

    def preprocess(self, input_: Any, **parameters: Any) -> dict[str, Any]:
        return {"inputs": input_}

    def _forward(self, input_tensors: dict[str, Any], **parameters: Any) -> Any:
        return self(input_tensors["inputs"], **parameters)

    def postprocess(self, model_outputs: Any, **parameters: Any) -> Any:
        return model_outputs


def _multilingual_like(model: FewShotTaggingModel) -> FewShotTaggingModel:
    assert model.origin is not None
    return AutoModel.from_pretrained(pretrained("multilingual"), **model.origin.access).to(model.device, model.dtype)


def _multilingual_snapshot(model: FewShotTaggingModel, backend: str) -> Snapshot:
    return snapshot_of(_multilingual_like(model), backend)


PIPELINE_REGISTRY.register_pipeline(
    TASK,
    pipeline_class=FewShotTaggingPipeline,
    pt_model=AutoModel,
    default={"model": (_UNNAMED, "main")},
    type="text",
)
