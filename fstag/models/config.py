"""The settings that every model has."""

import copy
from dataclasses import asdict, dataclass, fields
from typing import Any, ClassVar

from transformers import AutoConfig, PreTrainedConfig
from transformers.configuration_utils import SubConfigSpec

from fstag.core.errors import InputError, InputTypeError, check_choice, check_count, check_number, settings_from
from fstag.core.schema import Schema
from fstag.encoding.tasks import NameReading
from fstag.jobs.intents import IntentSettings
from fstag.jobs.records import RecordSettings
from fstag.runtime.migrations import FORMAT_VERSION, check_version
from fstag.runtime.settings import Settings

# What transformers itself passes to a config besides its fields.
_LIBRARY_KEYWORDS = {
    "attn_implementation",
    "experts_implementation",
    "model_type",
    "name_or_path",
    "num_labels",
    "output_attentions",
    "torch_dtype",
    "use_cache",  # the Trainer sets it on every config
}


@dataclass(frozen=True)
class RescoringSettings:
    """
    Args:
        hidden_size: Of the network that corrects a span's odds.
        spelling_size: How much of the encoder's input embedding stands for a word's spelling.
        centre_share: How much of the support's mean word is taken out before words are compared.
        sharpness: Of the kernel exp(sharpness·(cosine - 1)).
        ridge: How loosely the support's words are fitted.
        max_points: Of a larger support, a sample of this many words is fitted.
        longest_span: The network is told of no longer span. `most_spans` of a label, `most_words` in a support and
            `most_log_odds` are like it: its training held little beyond them.
        usual_length: Where a label has few spans, their mean length leans towards this.
        temperature: Divides the corrected log-odds, and `doubt` is then taken off. A model is surer on its training
            corpora than it should be on others.
    """

    hidden_size: int = 24
    spelling_size: int = 256
    centre_share: float = 0.9
    sharpness: float = 2.0
    ridge: float = 0.1
    max_points: int = 1536
    longest_span: int = 8
    most_spans: int = 30
    most_words: int = 1000
    most_log_odds: float = 9.2
    usual_length: float = 1.5
    temperature: float = 1.3
    doubt: float = 0.45

    def __post_init__(self) -> None:
        for name in ("hidden_size", "spelling_size", "max_points", "longest_span", "most_spans", "most_words"):
            check_count(name, getattr(self, name))
        check_number("centre_share", self.centre_share)
        for name in ("sharpness", "ridge", "most_log_odds", "usual_length", "temperature"):
            check_number(name, getattr(self, name), 0.01, 100)
        check_number("doubt", self.doubt, -10, 10)


class FewShotTaggingConfig(PreTrainedConfig):
    """
    Args:
        decoder: "crf" (collapsed dependency transfer), "rule" or "argmax". The last two train without transitions.
        span_choice: "path" returns the spans of the best path. "marginals" takes every span's probability, and returns
            the likeliest that do not overlap.
        least_score: With "marginals", spans that score no more than this are not considered.
        rescoring: The fields of `RescoringSettings`, if "marginals" are corrected by a second look at whole spans.
        pairwise: Encode each query together with each support sentence.
        tokenization: "words" tokenizes each word on its own, as the papers do. "text" tokenizes the text as written,
            with its blanks and line breaks.
        word_pieces: A word is represented by at most this many pieces.
        word_shapes: Tell the encoder each word's letter case and whether it touches the word before, which an uncased
            tokenizer drops.
        pooling: A word's vector is its "first" piece's, or the "mean" of its pieces'.
        window_words: Longer texts are encoded sentence by sentence, and longer sentences in overlapping windows.
        emission_scale: Where the learned scale λ starts. By default, a value that suits the similarity.
        threshold: The pipeline's default; it returns the spans that score above it.
        temperature: Divides all scores before they become probabilities.
        caution: Lowers a tagger's high scores, and keeps their order: p becomes p / (p + (1 - p)^(1 - caution)).
        caution_spans: The caution is halved for a support that has this many spans for each label.
        redaction_threshold: The default threshold of `redact`.
        value_bonus: What a word of one of a label's known values adds to that label's emission.
        near_value_bonus: The same for a value with a typo or a plural ending. With None, those do not match at all.
        scripts: The Unicode scripts that the model can read, such as "Latin", if that is known.
        intents: The fields of `IntentSettings`.
        records: The fields of `RecordSettings`.
        tuned_labels: The labels of the linear tagger that `adapt` added, which reads `tuned_size` features.
        tuned_share: Its share in those labels' emissions: one number, or one for each.
        encoder_source: The Hub id and revision of the encoder that training started from.
        provenance: What the model card says of training data, training settings and scores.
    """

    sub_configs_defaults: ClassVar[dict[str, SubConfigSpec]] = {
        "encoder_config": SubConfigSpec(config_class=AutoConfig, model_type="bert")
    }

    _serving_class: ClassVar[type[Settings]] = Settings

    encoder_config: Any = None
    format_version: int = FORMAT_VERSION
    decoder: str = "crf"
    span_choice: str = "path"
    least_score: float = 0.01
    rescoring: dict[str, Any] | None = None
    pairwise: bool = False
    tokenization: str = "words"
    word_pieces: int = 12
    word_shapes: bool = False
    pooling: str = "first"
    window_words: int = 48
    emission_scale: float | None = None
    threshold: float = 0.0
    temperature: float = 1.0
    caution: float = Settings.caution
    caution_spans: float = Settings.caution_spans
    redaction_threshold: float = 0.03
    value_bonus: float = 3.0
    near_value_bonus: float | None = None
    scripts: list[str] | None = None
    intents: dict[str, Any] | None = None
    records: dict[str, Any] | None = None
    tuned_labels: list[str] | None = None
    tuned_size: int = 0
    tuned_share: float | list[float] = 0.5
    encoder_source: dict[str, str | None] | None = None
    provenance: dict[str, Any] | None = None

    def __post_init__(self, **kwargs: Any) -> None:
        check_version({"format_version": self.format_version}, "this checkpoint")
        self.format_version = FORMAT_VERSION
        self.intents = asdict(self.intent_settings)
        self.records = asdict(RecordSettings.of(self.records))
        if self.rescoring is not None:
            self.rescoring = asdict(self.rescoring_settings)
        unknown = sorted(key for key in kwargs if key not in _LIBRARY_KEYWORDS and not key.startswith("_"))
        if unknown:
            raise InputTypeError(
                f"unknown setting {unknown[0]!r}; {type(self).__name__} has {', '.join(self.settings())}"
            )
        super().__post_init__(**kwargs)
        self.check()

    @classmethod
    def settings(cls) -> list[str]:
        hidden = {field.name for field in fields(PreTrainedConfig)}
        hidden |= {"encoder_config", "format_version", "encoder_source", "provenance"}
        return [field.name for field in fields(cls) if field.name not in hidden]

    @property
    def name_reading(self) -> NameReading:
        return None

    @property
    def intent_settings(self) -> IntentSettings:
        return IntentSettings.of(self.intents)

    @property
    def rescoring_settings(self) -> RescoringSettings:
        return settings_from(RescoringSettings, "rescoring", self.rescoring)

    @property
    def needs_examples(self) -> bool:
        """Whether every label must have an example."""
        return True

    @property
    def _serving(self) -> Settings:
        """The settings that a Tagger reads, as they are now."""
        own = {name: copy.copy(getattr(self, name)) for name in self.settings()}
        return self._serving_class.of(own, self.name_reading, self.needs_examples)

    def check_schema(self, schema: Schema) -> None:
        """Refuse a task that this model cannot take."""
        self._serving.check_schema(schema)

    def check(self) -> None:
        check_choice("decoder", self.decoder, ("crf", "rule", "argmax"))
        check_choice("span_choice", self.span_choice, ("path", "marginals"))
        if self.span_choice == "marginals" and self.decoder != "crf":
            raise InputError("span_choice='marginals' needs decoder='crf'")
        if self.emission_scale is not None:
            check_number("emission_scale", self.emission_scale, 1e-6, 1e3)
        _ = self._serving  # which checks the rest

    def to_dict(self) -> dict[str, Any]:
        return _without_paths(super().to_dict())

    def to_diff_dict(self) -> dict[str, Any]:
        # Every setting is written out, so that a stored checkpoint does not change when a default does.
        return _without_paths(super().to_diff_dict() | {name: getattr(self, name) for name in self.settings()})


def _without_paths(stored: dict[str, Any]) -> dict[str, Any]:
    for part in (stored, stored.get("encoder_config") or {}):
        part.pop("_name_or_path", None)
    return stored
