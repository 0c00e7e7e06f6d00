"""The settings that every model has."""

from dataclasses import asdict, dataclass, fields
from typing import Any, ClassVar, TypeVar

from transformers import AutoConfig, PreTrainedConfig
from transformers.configuration_utils import SubConfigSpec

from fstag.core.errors import InputError, InputTypeError, check_choice, check_count, check_number, excerpt, expect
from fstag.core.schema import Schema
from fstag.encoding.tasks import NameReading

# A setting that a stored config lacks takes its default, so each default is what held before the setting existed.
FORMAT_VERSION = 4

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
class IntentSettings:
    """The defaults were chosen on HWU64.

    Args:
        encoder: The Hub id or folder of a sentence encoder that pools by the mean.
        revision: The encoder's. That of the default encoder is pinned.
        part_pieces: A longer text is read in parts, whose vectors are averaged.
        spelling_share: The weight of the cosine between character n-grams, beside that between sentence vectors.
        spelling_size: How many places the n-grams are hashed to.
        sharpness: Of the kernel exp(sharpness·(cosine - 1)).
        ridge: How loosely the examples are fitted; `name_ridge` is the same for the intents' names.
        floor: No intent fits a text on which none scores this much more than on a text that is like no example.
        temperature: Divides the scores before they become confidences.
    """

    encoder: str = "sentence-transformers/all-mpnet-base-v2"
    revision: str | None = None
    part_pieces: int = 128
    spelling_share: float = 0.15
    spelling_size: int = 2048
    shortest_gram: int = 3
    longest_gram: int = 5
    sharpness: float = 2.0
    ridge: float = 0.3
    name_ridge: float = 0.1
    floor: float = 0.1
    temperature: float = 0.05

    def __post_init__(self) -> None:
        expect(self.encoder, str, "a Hub id or a folder as the encoder of intents")
        if self.revision is None and self.encoder == IntentSettings.encoder:
            object.__setattr__(self, "revision", "e8c3b32edf5434bc2275fc9bab85f82640a19130")
        check_count("part_pieces", self.part_pieces, 8)
        check_number("spelling_share", self.spelling_share)
        for name in ("spelling_size", "shortest_gram", "longest_gram"):
            check_count(name, getattr(self, name))
        for name in ("sharpness", "ridge", "name_ridge", "temperature"):
            check_number(name, getattr(self, name), 1e-3, 100)
        check_number("floor", self.floor, -1, 1)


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


_Settings = TypeVar("_Settings", IntentSettings, RescoringSettings)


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
        redaction_threshold: The default threshold of `redact`.
        value_bonus: What a word of one of a label's known values adds to that label's emission.
        scripts: The Unicode scripts that the model can read, such as "Latin", if that is known.
        intents: The fields of `IntentSettings`.
        tuned_labels: The labels of the linear tagger that `adapt` added, which reads `tuned_size` features.
        tuned_share: Its share in those labels' emissions: one number, or one for each.
        encoder_source: The Hub id and revision of the encoder that training started from.
        provenance: What the model card says of training data and scores.
    """

    sub_configs_defaults: ClassVar[dict[str, SubConfigSpec]] = {
        "encoder_config": SubConfigSpec(config_class=AutoConfig, model_type="bert")
    }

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
    redaction_threshold: float = 0.03
    value_bonus: float = 3.0
    scripts: list[str] | None = None
    intents: dict[str, Any] | None = None
    tuned_labels: list[str] | None = None
    tuned_size: int = 0
    tuned_share: float | list[float] = 0.5
    encoder_source: dict[str, str | None] | None = None
    provenance: dict[str, Any] | None = None

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version > FORMAT_VERSION:
            raise InputError(
                f"this checkpoint has format version {self.format_version}, and this fstag reads up to "
                f"{FORMAT_VERSION}; upgrade fstag"
            )
        self.format_version = FORMAT_VERSION
        self.intents = asdict(self.intent_settings)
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
        return _settings(IntentSettings, "intents", self.intents)

    @property
    def rescoring_settings(self) -> RescoringSettings:
        return _settings(RescoringSettings, "rescoring", self.rescoring)

    @property
    def needs_examples(self) -> bool:
        """Whether every label must have an example."""
        return True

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

    def check(self) -> None:
        check_choice("decoder", self.decoder, ("crf", "rule", "argmax"))
        check_choice("span_choice", self.span_choice, ("path", "marginals"))
        if self.span_choice == "marginals" and self.decoder != "crf":
            raise InputError("span_choice='marginals' needs decoder='crf'")
        check_number("least_score", self.least_score, 1e-4)
        check_choice("tokenization", self.tokenization, ("words", "text"))
        check_count("word_pieces", self.word_pieces)
        check_number("value_bonus", self.value_bonus, 0, 100)
        for share in self.tuned_share if isinstance(self.tuned_share, list) else [self.tuned_share]:
            check_number("tuned_share", share)
        if isinstance(self.tuned_share, list) and len(self.tuned_share) != len(self.tuned_labels or ()):
            raise InputError("tuned_share must be one number, or one for each of tuned_labels")
        check_choice("pooling", self.pooling, ("first", "mean"))
        expect(self.pairwise, bool, "True or False for pairwise")
        if expect(self.word_shapes, bool, "True or False for word_shapes") and self.pairwise:
            raise InputError("word_shapes needs pairwise=False, as the shapes take the place of token types")
        check_count("window_words", self.window_words, 4)
        check_number("threshold", self.threshold)
        check_number("redaction_threshold", self.redaction_threshold)
        check_number("temperature", self.temperature, 0.01, 100)
        if self.emission_scale is not None:
            check_number("emission_scale", self.emission_scale, 1e-6, 1e3)

    def to_dict(self) -> dict[str, Any]:
        return _without_paths(super().to_dict())

    def to_diff_dict(self) -> dict[str, Any]:
        # Every setting is written out, so that a stored checkpoint does not change when a default does.
        return _without_paths(super().to_diff_dict() | {name: getattr(self, name) for name in self.settings()})


def _settings(kind: type[_Settings], name: str, given: dict[str, Any] | None) -> _Settings:
    for key in expect(given or {}, dict, f"a dict for {name}"):
        check_choice(f"a key of {name}", key, tuple(field.name for field in fields(kind)))
    return kind(**given or {})


def _without_paths(stored: dict[str, Any]) -> dict[str, Any]:
    for part in (stored, stored.get("encoder_config") or {}):
        part.pop("_name_or_path", None)
    return stored
