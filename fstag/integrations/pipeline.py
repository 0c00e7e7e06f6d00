"""`pipeline("few-shot-tagging")`: a Tagger behind transformers' interface, which also reads paths."""

import os
from collections.abc import Mapping
from typing import Any, Unpack

from transformers import AutoModel, AutoTokenizer, Pipeline, PreTrainedTokenizerBase
from transformers.pipelines import PIPELINE_REGISTRY

import fstag.models.registry  # noqa: F401
from fstag.core.binding import Threshold
from fstag.core.bundled import pretrained
from fstag.core.schema import Schema
from fstag.core.scripts import is_unreadable
from fstag.evaluation.reports import Report
from fstag.inference.backends import check_backend
from fstag.inference.learned import is_adapted
from fstag.inference.tagger import Suggestion, Tagger, TaskOptions
from fstag.integrations.bare_names import explain_bare_names
from fstag.io.reading import load_episodes, load_examples, load_labels, load_schema
from fstag.models.base import FewShotTaggingModel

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
        support: Any = None,
        labels: Any = None,
        threshold: Threshold | None = None,
        descriptions: Mapping[str, str] | None = None,
        now: Any = None,
        locale: str | None = None,
        backend: str = "auto",
        batch_size: int | None = None,
        task: str = TASK,
        device: Any = None,
        dtype: Any = None,
        torch_dtype: Any = None,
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
        self._tagger = Tagger(model, backend=backend, **_read(options))
        self._local_files_only = local_files_only
        self._multilingual: Tagger | None = None
        self._tagger = self._for_script(self._tagger, self._tagger.schema)
        model = self._tagger.model
        if device is None and backend.startswith("onnx"):
            device = "cpu"
        super().__init__(model.eval(), task=task, device=device)
        self.tokenizer = model.tokenizer
        check_backend(model, backend)

    @property
    def tagger(self) -> Tagger:
        """The plain tagger that does the work."""
        if self._tagger.model is not self.model:
            self._tagger = self._tagger.with_model(self.model)
        return self._tagger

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

    def __call__(  # type: ignore[override]
        self,
        inputs: Any,
        *,
        is_split_into_words: bool = False,
        num_workers: int | None = None,
        **options: Unpack[TaskOptions],
    ) -> Any:
        """As a Tagger's call. `num_workers` is taken as by any pipeline, and has no effect."""
        tagger, read = self._for_call(options)
        return tagger(inputs, is_split_into_words=is_split_into_words, **read)

    def parse(self, inputs: Any, *, is_split_into_words: bool = False, **options: Unpack[TaskOptions]) -> Any:
        tagger, read = self._for_call(options)
        return tagger.parse(inputs, is_split_into_words=is_split_into_words, **read)

    def extract(self, inputs: Any, *, is_split_into_words: bool = False, **options: Unpack[TaskOptions]) -> Any:
        tagger, read = self._for_call(options)
        return tagger.extract(inputs, is_split_into_words=is_split_into_words, **read)

    def redact(self, inputs: Any, *, is_split_into_words: bool = False, **options: Unpack[TaskOptions]) -> Any:
        tagger, read = self._for_call(options)
        return tagger.redact(inputs, is_split_into_words=is_split_into_words, **read)

    def suggest(
        self, texts: Any, count: int = 10, *, is_split_into_words: bool = False, **options: Unpack[TaskOptions]
    ) -> list[Suggestion]:
        tagger, read = self._for_call(options)
        return tagger.suggest(texts, count, is_split_into_words=is_split_into_words, **read)

    def cross_validate(self, examples: Any = None, *, folds: int = 5, seed: int = 0, progress: bool = True) -> Report:
        tagger, read = self._for_call({"support": examples})
        return tagger.cross_validate(read["support"], folds=folds, seed=seed, progress=progress)

    def evaluate(self, examples: Any, *, support: Any = None) -> Report:
        tagger, read = self._for_call({"support": support})
        return tagger.evaluate(load_examples(examples), support=read["support"])

    def evaluate_episodes(self, episodes: Any, *, progress: bool = True) -> Report:
        loaded = load_episodes(episodes)
        tagger = self._for_script(self.tagger, Schema(example for episode in loaded for example in episode.support))
        return tagger.evaluate_episodes(loaded, progress=progress)

    def adapt(
        self, examples: Any = None, seed: int = 0, *, steps: int | None = None, progress: bool = True
    ) -> "FewShotTaggingPipeline":
        """A new pipeline, fine-tuned on the examples (by default the bound support) and bound to them."""
        from fstag.training.adaptation import adapt  # Accelerate takes a while to import

        tagger, read = self._for_call({"support": examples})
        tagger = adapt(tagger.bind(**read), seed, steps=steps, progress=progress)
        adapted = type(self)(tagger.model, device=self.device)
        adapted._tagger = tagger
        return adapted

    def save_pretrained(self, save_directory: str | os.PathLike[str], **options: Any) -> None:
        self.tagger.save_pretrained(save_directory, **options)

    def push_to_hub(self, repo_id: str, **options: Any) -> str:  # type: ignore[override]
        return self.tagger.push_to_hub(repo_id, **options)

    def export(self, folder: str | os.PathLike[str], *, int8: bool = False, include_support: bool = True) -> None:
        self.tagger.export(folder, int8=int8, include_support=include_support)

    def _for_call(self, options: TaskOptions) -> tuple[Tagger, TaskOptions]:
        read = _read(options)
        if read["support"] is None and read.get("labels") is None:
            return self.tagger, read
        task = Schema((read["support"] or self.schema).examples, read.get("labels") or ())
        return self._for_script(self.tagger, task), read

    def _for_script(self, tagger: Tagger, task: Schema) -> Tagger:
        """The tagger itself, unless its model was not the user's choice and cannot read the task."""
        model = tagger.model
        texts = [example.text for example in task.examples] or [label.words for label in task.labels]
        is_default = model.origin is not None and model.origin.name == _UNNAMED and not is_adapted(model)
        if not is_default or not is_unreadable(texts, model.config.scripts):
            return tagger
        if self._multilingual is None:
            other = AutoModel.from_pretrained(pretrained("multilingual"), local_files_only=self._local_files_only)
            self._multilingual = tagger.with_model(other.to(model.device, model.dtype))
        return self._multilingual

    # `__call__` does the work of these steps, over whole batches.
    def _sanitize_parameters(self, **parameters: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        return {}, parameters, {}

    def preprocess(self, input_: Any, **parameters: Any) -> dict[str, Any]:
        return {"inputs": input_}

    def _forward(self, input_tensors: dict[str, Any], **parameters: Any) -> Any:
        return self(input_tensors["inputs"], **parameters)

    def postprocess(self, model_outputs: Any, **parameters: Any) -> Any:
        return model_outputs


def _read(options: TaskOptions) -> TaskOptions:
    read = options.copy()
    read["support"] = _read_support(options.get("support"))
    if options.get("labels") is not None:
        read["labels"] = load_labels(options["labels"])
    return read


def _read_support(support: Any) -> Schema | None:
    return None if support is None else load_schema(support, role="support example")


PIPELINE_REGISTRY.register_pipeline(
    TASK,
    pipeline_class=FewShotTaggingPipeline,
    pt_model=AutoModel,
    default={"model": (_UNNAMED, "main")},
    type="text",
)
explain_bare_names()
