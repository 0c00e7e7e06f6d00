"""Rebuild a bundled checkpoint from the public data.

    python -m recipes.bundle base --data DATA        # from the examples folder

The public repositories that DATA lacks are cloned into it as <owner>/<repository>, and converted.
A killed run resumes from the runs folder. The result replaces fstag/checkpoints/<name>.
"""

import argparse
import copy
import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path

import torch
from benchmarks import selection
from transformers import AutoModel, pipeline

import fstag
from fstag.core.bundled import BUNDLED
from fstag.core.rows import in_domain
from fstag.encoding.passages import PieceSplitter
from fstag.inference.engine import Engine
from fstag.storage.checkpoint import save_compact
from fstag.storage.updates import UPDATE_NAME, LowRank, read_update
from fstag.training.job import new_model
from fstag.training.parts import keep_share
from recipes import cards, corpora, mixture, shares
from recipes.distillation import Lessons
from recipes.fetching import fetch
from recipes.rescoring import fit_rescorer

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
NAMES_AND_LAYOUT: dict[str, object] = {"names_alone": True, "tokenization": "text"}
SCORING: dict[str, object] = {
    "span_choice": "marginals",
    "rescoring": asdict(fstag.RescoringSettings()),
    "threshold": 0.2,
    "temperature": 1.3,
    "value_bonus": 3.0,
}
# Under the usual doubt, base is right on plain commands far more often than its scores say.
SURER: dict[str, object] = {
    "rescoring": asdict(fstag.RescoringSettings(temperature=1.04, doubt=0.216)),
    "redaction_threshold": 0.01,
}
IN_ENGLISH: dict[str, object] = {"scripts": ["Latin"], "intents": asdict(fstag.IntentSettings())}
MULTILINGUAL_MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WORLD_INTENTS = fstag.IntentSettings(MULTILINGUAL_MINILM, "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", floor=0.115)
# Those with the most training text. The encoder knows about fifty.
WORLD_LANGUAGES = "en ar bn da de el es et fa fi fr he hi id it ja kk ko lt lv nl pl pt ro ru sv th tr uk vi zh"
CENTRING_BATCHES = 8


@dataclass(frozen=True)
class Stage:
    """
    Args:
        model_settings: They hold from this stage on.
        teacher: A bundled checkpoint to distil.
        share: Below 1, the stage's weights are averaged with those that it started from, so that less is forgotten.
    """

    episodes: Callable[[Path], fstag.EpisodeSource]
    training: fstag.TrainingSettings
    model_settings: dict[str, object] = field(default_factory=dict)
    teacher: str | None = None
    share: float = 1.0


@dataclass(frozen=True)
class Recipe:
    """Each stage goes on from the one before with a new low-rank update, and all are joined at `rank`.

    Args:
        files: The converted corpora that it trains on.
        settings: Those that training does not depend on. They were chosen on the selection corpora.
        rescored_on: The episodes that its rescorer is fitted on, if it has one.
        scored_on: The selection corpora whose scores its card gives.
    """

    model: str
    encoder: str
    stages: tuple[Stage, ...]
    rank: int
    files: tuple[str, ...] = ()
    settings: dict[str, object] = field(default_factory=dict)
    languages: tuple[str, ...] = ("en",)
    rescored_on: Callable[[Path], fstag.EpisodeSource] | None = None
    scored_on: tuple[str, ...] = selection.COMMANDS + selection.PROSE


def training(steps: int, rank: int, rate: float, seed: int = 0, frozen_layers: int = 0) -> fstag.TrainingSettings:
    settings = fstag.TrainingSettings(scalar_rate=5e-3, dropout=False, save_every=50)
    return replace(settings, steps=steps, low_rank=rank, encoder_rate=rate, seed=seed, frozen_layers=frozen_layers)


def mixed(corpus_shares: Callable[[Path], shares.Shares], style: mixture.Style, data: Path) -> fstag.EpisodeSource:
    return mixture.Mixture(corpus_shares(data), style)


def all_of_snips(shots: tuple[int, ...], queries: int, data: Path) -> fstag.EpisodeSource:
    corpus = corpora.snips(data)
    examples = [in_domain(example, name) for name, examples in corpus.domains.items() for example in examples]
    episodes = fstag.FreshEpisodes(examples, shots, queries)
    episodes.summary = [corpus.summary()]
    return episodes


COMMANDS = partial(mixed, shares.commands, mixture.PLAIN)
CONVENTIONS = partial(mixed, shares.commands, mixture.CONVENTIONS)
ENGLISH = partial(mixed, shares.english, mixture.NAMES)
MANY_SHOTS = partial(mixed, shares.short_english, mixture.MANY_SHOTS)
BALANCED = partial(mixed, shares.balanced_english, mixture.BALANCED)
WORLD = partial(mixed, shares.world, mixture.NAMES)
WORLD_MANY_SHOTS = partial(mixed, shares.short_world, mixture.LISTS)
LARGE_ENGLISH = partial(mixed, shares.balanced_english, mixture.LARGE)
LARGE_WORLD = partial(mixed, shares.world, mixture.LARGE)
ON_SNIPS = replace(training(500, 16, 1e-3), scalar_rate=1e-2)

RECIPES = {
    "base": Recipe(
        "kernel",
        "FacebookAI/roberta-base",
        (
            Stage(COMMANDS, training(2000, 32, 4e-4)),
            Stage(CONVENTIONS, training(700, 16, 4e-4, seed=1)),
            Stage(ENGLISH, training(1200, 16, 5e-4, seed=2, frozen_layers=3), NAMES_AND_LAYOUT),
            Stage(MANY_SHOTS, training(300, 16, 4e-4, seed=3, frozen_layers=3)),
            Stage(BALANCED, training(1200, 16, 4e-4, seed=4, frozen_layers=3), share=0.65),
        ),
        rank=82,
        files=shares.ENGLISH_FILES,
        settings=SCORING | IN_ENGLISH | SURER,
        rescored_on=LARGE_ENGLISH,
    ),
    "small": Recipe(
        "kernel",
        MINILM,
        (
            Stage(COMMANDS, training(1600, 64, 7e-4)),
            Stage(CONVENTIONS, training(800, 32, 7e-4, seed=1)),
            Stage(ENGLISH, training(1500, 48, 7e-4, seed=2), NAMES_AND_LAYOUT),
            Stage(MANY_SHOTS, training(400, 32, 6e-4, seed=3)),
            Stage(BALANCED, training(600, 32, 6e-4, seed=5), teacher="base", share=0.5),
        ),
        rank=192,
        files=shares.ENGLISH_FILES,
        settings=SCORING | IN_ENGLISH,
        rescored_on=LARGE_ENGLISH,
    ),
    "multilingual": Recipe(
        "kernel",
        MULTILINGUAL_MINILM,
        (
            Stage(WORLD, training(1000, 48, 7e-4), NAMES_AND_LAYOUT),
            Stage(WORLD_MANY_SHOTS, training(2000, 48, 7e-4, seed=1), share=0.65),
        ),
        rank=96,
        files=shares.WORLD_FILES,
        settings=SCORING | {"intents": asdict(WORLD_INTENTS)},
        languages=tuple(WORLD_LANGUAGES.split()),
        rescored_on=LARGE_WORLD,
        scored_on=(*selection.COMMANDS, "xsid:de", "xsid:ar", "xsid:zh", "wikipedia_ja", "hinglish_top"),
    ),
    "ltapnet": Recipe("ltapnet", MINILM, (Stage(partial(all_of_snips, (1,), 4), ON_SNIPS),), 16, settings=IN_ENGLISH),
    "dcen": Recipe(
        "dcen",
        MINILM,
        (Stage(partial(all_of_snips, (1, 1, 2, 5), 12), replace(ON_SNIPS, steps=600)),),
        16,
        settings=IN_ENGLISH,
    ),
}


def joined(folders: list[Path], rank: int) -> LowRank:
    """The sum of the stages' updates, cut to its strongest `rank` directions."""
    stages = [read_update(folder / UPDATE_NAME) for folder in folders]
    update = {}
    for layer in sorted({name.removesuffix(".up") for stage in stages for name in stage if is_encoders_up(name)}):
        parts = [(stage[f"{layer}.up"], stage[f"{layer}.down"]) for stage in stages if f"{layer}.up" in stage]
        left, left_core = torch.linalg.qr(torch.cat([up for up, _ in parts], 1).float())
        right, right_core = torch.linalg.qr(torch.cat([down for _, down in parts]).float().T)
        outputs, strengths, inputs = torch.linalg.svd(left_core @ right_core.T)
        roots = strengths[:rank].sqrt()
        update[layer.removeprefix("encoder.")] = (
            roots[:, None] * inputs[:rank] @ right.T,
            left @ outputs[:, :rank] * roots,
        )
    return update


def is_encoders_up(name: str) -> bool:
    return name.startswith("encoder.") and name.endswith(".up")


def with_settings(model: fstag.FewShotTaggingModel, settings: dict[str, object]) -> fstag.FewShotTaggingModel:
    """The same weights under other settings, which may add a part to the head."""
    model.config.update(settings)
    torch.manual_seed(0)
    changed = type(model)(model.config, model.encoder)
    changed.load_state_dict(model.state_dict(), strict=False)
    changed.tokenizer = model.tokenizer
    return changed.eval()


@torch.no_grad()
def centre_name_term(model: fstag.FewShotTaggingModel, episodes: fstag.EpisodeSource) -> None:
    """Start the name term's centres at the mean word and the mean name, or all cosines would be near 1."""
    engine = Engine(model, PieceSplitter(model.tokenizer, model.config))
    drawn = [episodes.batch(number, seed=-1)[-1] for number in range(CENTRING_BATCHES)]
    texts = {
        model.head.name_term.words: [query.text for episode in drawn for query in episode.query[:6]],
        model.head.name_term.names: [label.words for episode in drawn for label in episode.labels],
    }
    for part, shown in texts.items():
        features = engine.sentences.of_passages([engine.splitter.whole(text) for text in shown])
        part.centre.copy_(features.mean(0)[: len(part.centre)])


def run_stage(model: fstag.FewShotTaggingModel, stage: Stage, folder: Path, options: argparse.Namespace) -> None:
    episodes = stage.episodes(options.data)
    model = with_settings(model, stage.model_settings)
    if stage.model_settings.get("names_alone"):
        centre_name_term(model, episodes)
    start = copy.deepcopy(model.state_dict())
    settings = replace(stage.training, mixed_precision=options.precision)
    if stage.teacher is None:
        result = fstag.train(model, episodes, folder, settings)
    else:
        lessons = Lessons(episodes, AutoModel.from_pretrained(fstag.pretrained(stage.teacher)))
        with lessons.taught_to(model):
            result = fstag.train(model, lessons, folder, settings)
    if not result.update:
        raise SystemExit(f"{folder} was stopped before its update was saved; remove it")
    save_compact(model, averaged(model, start, result.update, stage.share), folder / "update")


def averaged(model: torch.nn.Module, start: dict[str, torch.Tensor], update: LowRank, share: float) -> LowRank:
    """Move the model back towards `start`. Returns the update that now leads from there to it."""
    keep_share(model, start, share)
    return {layer: (down, share * up) for layer, (down, up) in update.items()}


def stored(folders: list[Path], rank: int, target: Path) -> fstag.FewShotTaggingModel:
    """Write the stages so far as one checkpoint. Going on from that makes a resumed run equal to an unbroken one."""
    save_compact(AutoModel.from_pretrained(folders[-1]), joined(folders, rank), target)
    return AutoModel.from_pretrained(target)


def finish(model: fstag.FewShotTaggingModel, update: LowRank, recipe: Recipe, data: Path, folder: Path) -> None:
    """Write the checkpoint with its final settings, and a card with the scores of those very weights."""
    model = with_settings(model, recipe.settings)
    if recipe.rescored_on is not None:
        fit_rescorer(model, recipe.rescored_on(data))
    model.config.provenance = cards.provenance(model.config.provenance["data"], recipe.languages)
    with tempfile.TemporaryDirectory() as unscored:
        save_compact(model, update, Path(unscored), int8=True)
        scores = cards.scores(pipeline("few-shot-tagging", model=unscored), data, recipe.scored_on)
    model.config.provenance["scores"] = scores
    save_compact(model, update, folder, int8=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name", choices=RECIPES)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--start", type=Path, help="a compact checkpoint that stands for the first stages")
    parser.add_argument("--start-stages", type=int, default=2, help="how many stages it stands for")
    parser.add_argument("--runs", type=Path, default=Path("runs"))
    parser.add_argument("--bundle", type=Path, default=BUNDLED)
    parser.add_argument("--precision", choices=["bf16", "no"], default="no", help="bf16 is faster on newer CPUs")
    options = parser.parse_args()
    recipe = RECIPES[options.name]
    fetch(options.data, recipe.files)
    stages = list(enumerate(recipe.stages, 1))
    if options.start:
        model, folders, stages = (
            AutoModel.from_pretrained(options.start),
            [options.start],
            stages[options.start_stages :],
        )
    else:
        model, folders = new_model(recipe.model, recipe.encoder, {}, seed=0), []
    for number, stage in stages:
        folder = options.runs / f"{options.name}-{number}"
        if not (folder / "update" / UPDATE_NAME).exists():
            run_stage(model, stage, folder, options)
        folders.append(folder / "update")
        model = stored(folders, recipe.rank, folder / "joined")
    finish(model, joined(folders, recipe.rank), recipe, options.data, options.bundle / options.name)


if __name__ == "__main__":
    main()
