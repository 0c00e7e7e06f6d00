"""Saving, pushing and exporting a model together with a tagger's task."""

import copy
import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch

from fstag.core.errors import InputError
from fstag.models.serving.onnx.graphs import Graphs
from fstag.models.serving.preparing import prepare_model
from fstag.runtime import layout
from fstag.runtime.prepared import Prepared
from fstag.runtime.settings import EVIDENCE_TYPE
from fstag.runtime.stored import Task
from fstag.storage import hub, saving
from fstag.storage.deployment import write_deployment
from fstag.storage.sentence_encoders import SentenceModel
from fstag.storage.writing import Companions

if TYPE_CHECKING:
    from fstag.models.base import FewShotTaggingModel


class ModelWriter:
    def __init__(self, model: "FewShotTaggingModel") -> None:
        self._model = model

    def save(self, task: Task, folder: str | os.PathLike[str], options: dict[str, Any]) -> None:
        saving.save(self._model, folder, Companions(partial(self._write_task, task), task.holds_users_data), options)

    def push(self, task: Task, repo_id: str, options: dict[str, Any]) -> str:
        companions = Companions(partial(self._write_task, task), task.holds_users_data)
        return hub.push(self._model, repo_id, companions, **options)

    def export(self, task: Task, folder: str | os.PathLike[str], int8: bool, runtime_only: bool) -> None:
        model = self._model
        if model.dtype != torch.float32:
            raise InputError(f"an export needs an fp32 model, not {model.dtype}; load it with dtype='float32'")
        if runtime_only and model.config.model_type != EVIDENCE_TYPE:
            raise InputError(f"only an EvidenceCRF runs without torch; export this {type(model).__name__} in full")
        write = partial(self._write_export, task, int8, runtime_only)
        saving.save(model, folder, Companions(write, task.holds_users_data, runtime_only), {})

    def _write_task(self, task: Task, stage: Path) -> None:
        task.write(stage)
        if task.has_intents:
            self._sentence_model().save(stage)

    def _write_export(self, task: Task, int8: bool, runtime_only: bool, stage: Path) -> None:
        """A model on another device stays there."""
        model = self._model
        task.write(stage)
        on_cpu = model.encoder if model.device.type == "cpu" else copy.deepcopy(model.encoder).cpu()
        graph = Graphs(on_cpu).export(int8, stage)
        if model.config.model_type == EVIDENCE_TYPE:
            prepare_model(model, graph, int8).write(stage / layout.RUNTIME_NAME)
        if task.has_intents:
            sentences, rounded = self._sentence_model(), int8 and model.config.intent_settings.int8
            graph = Graphs(sentences.encoder).export(rounded, stage)
            Prepared(graph, rounded, sentences.vocabulary, {}).write(stage / layout.INTENTS_RUNTIME_NAME)
            if not runtime_only:
                sentences.save(stage)
        if runtime_only:
            write_deployment(stage)

    def _sentence_model(self) -> SentenceModel:
        return SentenceModel.of(self._model.origin, self._model.config.intent_settings)
