"""`nlp.add_pipe("fstag")`: a spaCy component that sets `doc.ents`.

spaCy imports this module for every pipeline that it builds, so the runtime is imported only once a tagger is needed.
"""

import io
import os
import tempfile
import threading
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span
from spacy.util import minibatch

from fstag.core.schema import Schema
from fstag.integrations import spacy_config

if TYPE_CHECKING:
    from fstag.core.entities import Entity
    from fstag.integrations.pipeline import FewShotTaggingPipeline
    from fstag.runtime.tagger import Tagger

SCORE, VALUE = "fstag_score", "fstag_value"

Scorer = Callable[..., dict[str, Any]]

_loading = threading.Lock()


class TaggerComponent(Pipe):
    """Loads its tagger when that is first used, so that a saved pipeline needs none of the files in its config.

    Args:
        options: For `fstag.load`.
        overwrite_ents: A new entity replaces the earlier ones that it overlaps, instead of yielding to them.
        scorer: For `nlp.evaluate`.
    """

    def __init__(
        self, nlp: Language, options: dict[str, Any], overwrite_ents: bool = False, scorer: Scorer | None = None
    ) -> None:
        self._options, self._overwrite_ents, self.scorer = options, overwrite_ents, scorer
        self._name = ""
        self._joining: Language | None = nlp
        self._tagger: Tagger | None = None

    @property
    def name(self) -> str:
        return self._name

    @name.setter
    def name(self, name: str) -> None:
        """spaCy names a component as it adds it. That is the first moment at which the pipeline has its config."""
        self._name = name
        if self._joining is not None and name in self._joining.component_names:
            spacy_config.withhold_unsavable(self._joining.get_pipe_config(name), self._options)
            self._joining = None

    @property
    def tagger(self) -> "Tagger":
        """A pipeline or a Tagger may be assigned, and is then used and saved in place of the config's."""
        with _loading:
            self._tagger = self._tagger or _for_spans(_load(**self._options))
            return self._tagger

    @tagger.setter
    def tagger(self, tagger: "Tagger | FewShotTaggingPipeline") -> None:
        self._tagger = _for_spans(tagger)

    @property
    def labels(self) -> tuple[str, ...]:
        """Empty until the tagger is loaded: spaCy asks before it has called `from_disk`."""
        return tuple(self._tagger.labels) if self._tagger else ()

    def __call__(self, doc: Doc) -> Doc:
        return self._annotated(doc, self.tagger(doc.text))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        """If a batch fails, each document is tried alone, and the error handler gets those that are at fault."""
        for docs in minibatch(stream, batch_size):
            tagger = self.tagger
            try:
                annotated: Iterable[Doc] = map(self._annotated, docs, tagger([doc.text for doc in docs]))
            except Exception:
                annotated = self._one_by_one(docs)
            yield from annotated

    def to_disk(self, path: str | os.PathLike[str], *, exclude: Iterable[str] = ()) -> None:
        """A complete checkpoint, with the support."""
        self.tagger.save_pretrained(path)

    def from_disk(self, path: str | os.PathLike[str], *, exclude: Iterable[str] = ()) -> Self:
        """What `spacy.load(config=...)` overrides takes the place of what was saved."""
        folder = Path(os.path.abspath(path))
        return self._restore(folder, **spacy_config.overrides(folder, self._options))

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        packed = io.BytesIO()
        with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(packed, "w") as archive:
            self.to_disk(folder)
            for file in sorted(Path(folder).iterdir()):
                archive.write(file, file.name)
        return packed.getvalue()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            zipfile.ZipFile(io.BytesIO(data)).extractall(folder)
            self._restore(Path(folder))
            _ = self.tagger.model  # it is needed for saving again, and its files are about to go
            return self

    def _restore(self, folder: Path, model: str | None = None, **task: Any) -> Self:
        tagger = _load(str(folder), **task | {"backend": self._options["backend"]})
        self.tagger = tagger if model is None else tagger.with_model(_load(model).model)
        return self

    def _one_by_one(self, docs: Iterable[Doc]) -> Iterator[Doc]:
        for doc in docs:
            try:
                yield self(doc)
            except Exception as error:
                self.get_error_handler()(self.name, self, [doc], error)

    def _annotated(self, doc: Doc, entities: Sequence["Entity"]) -> Doc:
        """Of two new entities that share a token, the likelier stays. A blocked token is never part of one."""
        ranked = sorted(entities, key=lambda entity: -entity["score"])
        new = [(span, entity) for entity in ranked if (span := _on_tokens(doc, entity)) is not None]
        earlier = [(span, None) for span in doc.ents]
        blocked = [token.i for token in doc if token.ent_iob_ == "B" and not token.ent_type]
        taken, kept = set(blocked), []
        for span, entity in [*new, *earlier] if self._overwrite_ents else [*earlier, *new]:
            if taken.isdisjoint(tokens := range(span.start, span.end)):
                taken.update(tokens)
                kept.append(span)
                if entity is not None:
                    span._.set(SCORE, entity["score"])
                    span._.set(VALUE, entity.get("value"))
                    for token in span:
                        token.ent_id = 0  # or it would keep the id of the entity that it replaces
        doc.set_ents(kept, blocked=[doc[index : index + 1] for index in blocked])
        return doc


def _on_tokens(doc: Doc, entity: "Entity") -> Span | None:
    start, end, label, value = entity["start"], entity["end"], entity["entity_group"], entity.get("value")
    return doc.char_span(start, end, label, alignment_mode="expand", span_id=value if isinstance(value, str) else "")


def _load(model: str | None, **options: Any) -> "Tagger":
    from fstag.loading.load import load

    return load(model, **options)


def _for_spans(given: "Tagger | FewShotTaggingPipeline") -> "Tagger":
    """Without intents, for which a second encoder would be fetched and saved."""
    tagger: Any = getattr(given, "tagger", given)
    if not tagger.schema.intents:
        return tagger
    examples = (replace(example, intent="") for example in tagger.schema.examples)
    return tagger.bind(support=Schema(examples, tagger.schema.labels))


@Language.factory(
    "fstag",
    assigns=["doc.ents", "token.ent_type", "token.ent_iob"],
    default_config={
        "model": None,
        "support": None,
        "labels": None,
        "threshold": None,
        "backend": "auto",
        "overwrite_ents": False,
        "scorer": {"@scorers": "spacy.ner_scorer.v1"},
    },
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    support: Any,
    labels: Any,
    threshold: Any,
    backend: str,
    overwrite_ents: bool,
    scorer: Scorer | None,
) -> TaggerComponent:
    options = {"model": model, "support": support, "labels": labels, "threshold": threshold, "backend": backend}
    return TaggerComponent(nlp, options, overwrite_ents, scorer)


Span.set_extension(SCORE, default=None, force=True)
Span.set_extension(VALUE, default=None, force=True)
