"""The part of a checkpoint's config that serving reads. `FewShotTaggingConfig` says what each setting means."""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, fields
from typing import Any, Self

from fstag.core.errors import InputError, check_choice, check_count, check_number, excerpt, expect
from fstag.core.schema import Schema
from fstag.encoding.tasks import NameReading
from fstag.jobs.intents import IntentSettings
from fstag.jobs.records import RecordSettings

EVIDENCE_TYPE = "fstag-evidence"
BACKENDS = ("auto", "torch", "onnx", "onnx-int8")


@dataclass(frozen=True, kw_only=True)
class Settings:
    name_reading: NameReading
    needs_examples: bool
    pairwise: bool
    tokenization: str
    word_pieces: int
    word_shapes: bool
    pooling: str
    window_words: int
    least_score: float
    temperature: float
    caution: float = 0.0
    caution_spans: float = 20.0
    threshold: float
    redaction_threshold: float
    value_bonus: float
    near_value_bonus: float | None
    scripts: list[str] | None
    intents: IntentSettings
    records: RecordSettings
    tuned_labels: list[str] | None
    tuned_share: float | list[float]

    @classmethod
    def of(cls, config: Mapping[str, Any], name_reading: NameReading, needs_examples: bool) -> Self:
        """From the keys of a config, and the two things that follow from its kind of model."""
        given = {**config, "name_reading": name_reading, "needs_examples": needs_examples}
        given["records"] = RecordSettings.of(config.get("records"))  # before format 5, a config has none
        if missing := [field.name for field in fields(cls) if field.name not in given and field.default is MISSING]:
            raise InputError(f"the config lacks the setting {missing[0]!r}")
        given["intents"] = IntentSettings.of(given["intents"])
        return cls(**{field.name: given[field.name] for field in fields(cls) if field.name in given})

    def __post_init__(self) -> None:
        expect(self.pairwise, bool, "True or False for pairwise")
        check_choice("tokenization", self.tokenization, ("words", "text"))
        check_count("word_pieces", self.word_pieces)
        if expect(self.word_shapes, bool, "True or False for word_shapes") and self.pairwise:
            raise InputError("word_shapes needs pairwise=False, as the shapes take the place of token types")
        check_choice("pooling", self.pooling, ("first", "mean"))
        check_count("window_words", self.window_words, 4)
        check_number("least_score", self.least_score, 1e-4)
        check_number("temperature", self.temperature, 0.01, 100)
        check_number("caution", self.caution, 0, 0.9)
        check_number("caution_spans", self.caution_spans, 0.01, 1e6)
        check_number("threshold", self.threshold)
        check_number("redaction_threshold", self.redaction_threshold)
        check_number("value_bonus", self.value_bonus, 0, 100)
        if self.near_value_bonus is not None:
            check_number("near_value_bonus", self.near_value_bonus, 0, 100)
        for share in self.tuned_share if isinstance(self.tuned_share, list) else [self.tuned_share]:
            check_number("tuned_share", share)
        if isinstance(self.tuned_share, list) and len(self.tuned_share) != len(self.tuned_labels or ()):
            raise InputError("tuned_share must be one number, or one for each of tuned_labels")

    def check_schema(self, schema: Schema) -> None:
        """Refuse a task that this model cannot take."""
        schema.check_size(self.pairwise)
        if not schema.labels:
            raise InputError(
                "the support set has no span; mark at least one, as in 'fly to [Oslo](city)'"
                + ("" if self.needs_examples else ", or name the labels with labels=['city']")
            )
        unshown = [name for name in schema.tag_set.labels if name not in schema.shown_labels]
        if unshown and self.needs_examples:
            raise InputError(
                f"the label {excerpt(unshown[0])} has no example, and this checkpoint was not trained to tag from "
                "names alone; add an example, or use the bundled 'base'"
            )


@dataclass(frozen=True, kw_only=True)
class EvidenceSettings(Settings):
    max_points: int

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("max_points", self.max_points)
