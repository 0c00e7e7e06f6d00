"""The stages of training, and which of them ends in each bundled checkpoint."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import partial

import fstag
from recipes.mixture import Origin
from recipes.teaching import Say

# Each public encoder, at the revision that the checkpoints are updates to.
MPNET = ("sentence-transformers/all-mpnet-base-v2", "e8c3b32edf5434bc2275fc9bab85f82640a19130")
MINILM = ("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41")
WORLD = ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42")
LARGE = ("FacebookAI/roberta-large", "722cf37b1afa9454edce342e7895e588b6ff1d59")

# The share of the batches that each family in `shares` gets.
ENGLISH = {"commands": 0.19, "genres": 0.33, "english": 0.08, "many_domains": 0.21, "typed": 0.10, "many_names": 0.09}
ALL_LANGUAGES = {family: 0.62 * share for family, share in ENGLISH.items()} | {"languages": 0.38}
DOCUMENTS = {"commands": 0.1, "genres": 0.12, "english": 0.18, "many_domains": 0.56, "typed": 0.02, "many_names": 0.02}
WORLD_DOCUMENTS = {family: 0.7 * share for family, share in DOCUMENTS.items()} | {"languages": 0.3}

POOLS_A_STEP = 8  # about 5,000 words


@dataclass(frozen=True)
class Stage:
    """
    Args:
        start: The stage that it goes on from, or a public encoder.
        training: With `low_rank=0`, the encoder's matrices learn whole, and nothing else of it.
        families: With none, it trains on episodes of SNIPS with these `shots` and `queries`, as the papers do.
        teacher: The stage whose model it learns from, beside the right tags.
        without: Corpora to leave out.
        model: Its kind, with `settings`, if it starts from a public encoder.
    """

    start: str | tuple[str, str]
    training: fstag.TrainingSettings
    families: Mapping[str, float] = field(default_factory=dict)
    large_share: float = 0.1
    teacher: str | None = None
    say: Say | None = None
    without: tuple[str, ...] = ()
    model: str = "evidence"
    settings: Mapping[str, object] = field(default_factory=dict)
    shots: tuple[int, ...] = ()
    queries: int = 0


@dataclass(frozen=True)
class Recipe:
    """
    Args:
        rank: The update is cut to this many directions. 0 keeps it whole. A later stage's update is far weaker than
            the earlier ones', and would be the first to be cut, so their ranks are added.
        settings: Those that training does not depend on. They were chosen on the selection corpora.
        making: Sentences for the card.
        kept: The share of the last stage's change that stays. Below 1, the weights are averaged with the earlier ones.
    """

    stage: str
    rank: int
    settings: Mapping[str, object]
    languages: tuple[str, ...] = ("en",)
    making: tuple[str, ...] = ()
    kept: float = 1.0


def on_a_gpu(steps: int, rank: int, rate: float, head_rate: float = 1e-3, seed: int = 0) -> fstag.TrainingSettings:
    settings = fstag.TrainingSettings(accumulation=POOLS_A_STEP, head_rate=head_rate, scalar_rate=5 * head_rate)
    return replace(settings, steps=steps, low_rank=rank, encoder_rate=rate, seed=seed)


def on_a_cpu(steps: int, rank: int, rate: float, frozen_layers: int) -> fstag.TrainingSettings:
    settings = replace(on_a_gpu(steps, rank, rate, head_rate=3e-4, seed=4), accumulation=2, dropout=False)
    return replace(settings, frozen_layers=frozen_layers, save_every=20)


SHAPES = {"word_shapes": True}
BY_LONG = Say({Origin.PUBLIC: 0.6, Origin.WRITTEN: 0.6}, imitation=2.0)
BY_LARGE = Say({Origin.PUBLIC: 0.85, Origin.WRITTEN: 0.85}, imitation=4.0)
# What documents need comes only from the labels of written text. The teacher guards what the model knew before.
BY_BASE = Say({Origin.PUBLIC: 0.9}, imitation=3.0)
ON_SNIPS = fstag.TrainingSettings(steps=500, low_rank=16, encoder_rate=1e-3, dropout=False)
# xSID, on which the multilingual checkpoint is scored, holds translations of SNIPS.
NO_SNIPS = ("SNIPS",)

# Long training on labels forgets what unseen tasks need. Long training towards a briefly trained teacher does not.
STAGES = {
    "large-1": Stage(LARGE, on_a_gpu(800, 32, 3e-4), ENGLISH),
    "base-1": Stage(MPNET, on_a_gpu(800, 64, 5e-4), ENGLISH, settings=SHAPES),
    "long-2": Stage(MPNET, on_a_gpu(3250, 64, 7e-4, seed=2), ENGLISH, settings=SHAPES),
    "small-2": Stage(MINILM, on_a_gpu(3250, 0, 2e-4, seed=2), ENGLISH, teacher="long-2", say=BY_LONG, settings=SHAPES),
    "base-3": Stage("base-1", on_a_gpu(2050, 64, 5e-4, 7e-4, seed=3), ENGLISH, teacher="large-1", say=BY_LARGE),
    "small-3": Stage("small-2", on_a_gpu(2050, 0, 2e-4, 7e-4, seed=3), ENGLISH, teacher="large-1", say=BY_LARGE),
    "multilingual-1": Stage(WORLD, on_a_gpu(1100, 96, 5e-4), ALL_LANGUAGES, without=NO_SNIPS),
    "base-4": Stage("base-3", on_a_cpu(600, 16, 5e-4, 4), DOCUMENTS, 0.02, "base-3", BY_BASE),
    "small-4": Stage("small-3", on_a_cpu(600, 0, 6e-5, 0), DOCUMENTS, 0.02, "base-3", BY_BASE),
    "multilingual-4": Stage(
        "multilingual-1", on_a_cpu(600, 32, 5e-4, 0), WORLD_DOCUMENTS, 0.02, "base-3", BY_BASE, NO_SNIPS
    ),
    "ltapnet-1": Stage(MINILM, ON_SNIPS, model="ltapnet", shots=(1,), queries=4),
    "dcen-1": Stage(MINILM, replace(ON_SNIPS, steps=600), model="dcen", shots=(1, 1, 2, 5), queries=12),
}


def _in_english(intents: fstag.IntentSettings) -> dict[str, object]:
    return {"scripts": ["Latin"], "intents": asdict(intents)}


_intents = partial(fstag.IntentSettings, int8=True, balance=1.15, typos=True, negation=True)
_english_intents = partial(_intents, floor=0.085, temperature=0.04, common_words=15_000)
_BASE_INTENTS = _english_intents(*MPNET, floor_growth=0.009, lead_share=0.6, gibberish_floor=0.1)
_SMALL_INTENTS = _english_intents(*MINILM, floor_growth=0.01, lead_share=0.4, gibberish_floor=0.03)
# No weight on leading words, as a support in English may get messages in other languages.
_WORLD_INTENTS = _intents(*WORLD, floor=0.11, floor_growth=0.011, temperature=0.045, gibberish_floor=0.25)
_PLAIN_INTENTS = fstag.IntentSettings(*MINILM, int8=True)


# Those with the most training text. The encoder knows about fifty.
_LANGUAGES = "en ar bn da de el es et fa fi fr he hi id it ja kk ko lt lv nl pl pt ro ru sv th tr uk vi zh"

_BY_LARGE = f"The model also learned from a teacher, which was {LARGE[0]} (MIT) trained on the same data."
ON_DOCUMENTS = (
    "Its last stage learned from the labels of the written passages. On the English public corpora, its teacher in "
    "that stage was the base model as it stood before it."
)

_RECORDS = {"records": asdict(fstag.RecordSettings(usual_share=0.25))}
# That caution turns the usual threshold of 0.2 into 0.18.
_BASE = _in_english(_BASE_INTENTS) | _RECORDS | {"caution": 0.45, "threshold": 0.18, "redaction_threshold": 0.02}
_SMALL = _in_english(_SMALL_INTENTS) | _RECORDS | {"caution": 0.35, "redaction_threshold": 0.03}
_WORLD = {"intents": asdict(_WORLD_INTENTS)} | _RECORDS | {"caution": 0.45, "redaction_threshold": 0.05}

RECIPES = {
    "base": Recipe("base-4", 64 + 16, _BASE, making=(_BY_LARGE, ON_DOCUMENTS)),
    "small": Recipe("small-4", 0, _SMALL, making=(_BY_LARGE, ON_DOCUMENTS), kept=0.6),
    "multilingual": Recipe("multilingual-4", 96 + 32, _WORLD, tuple(_LANGUAGES.split()), (ON_DOCUMENTS,)),
    "ltapnet": Recipe("ltapnet-1", 16, _in_english(_PLAIN_INTENTS)),
    "dcen": Recipe("dcen-1", 16, _in_english(_PLAIN_INTENTS)),
}
