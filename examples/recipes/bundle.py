"""Rebuild a bundled checkpoint from the public data.

    python -m recipes.bundle base --data DATA        # from the examples folder

DATA holds clones of the repositories named in corpora.py, as <owner>/<repository>. A killed run resumes. The complete
checkpoint goes to runs/<name>, and its compact form replaces fstag/checkpoints/<name>.
"""

import argparse
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import fstag
from fstag.data.rows import in_domain
from fstag.models.checkpoint import BUNDLED, save_compact
from fstag.training.job import new_model
from fstag.training.sources import EpisodeSource
from recipes import corpora
from recipes.mixture import Mixture
from recipes.written import written_domains

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
COMMON = fstag.TrainingSettings(dropout=False, mixed_precision="bf16", save_every=100)


@dataclass(frozen=True)
class Recipe:
    model: str
    encoder: str
    training: fstag.TrainingSettings
    settings: dict[str, Any] = field(default_factory=dict)


RECIPES = {
    "base": Recipe(
        "kernel",
        "FacebookAI/roberta-base",
        replace(COMMON, steps=2000, low_rank=32, encoder_rate=4e-4, scalar_rate=5e-3),
    ),
    "small": Recipe("kernel", MINILM, replace(COMMON, steps=1600, low_rank=64, encoder_rate=7e-4, scalar_rate=5e-3)),
    "ltapnet": Recipe("ltapnet", MINILM, replace(COMMON, steps=500, low_rank=16, encoder_rate=1e-3)),
    "dcen": Recipe("dcen", MINILM, replace(COMMON, steps=600, low_rank=16, encoder_rate=1e-3)),
}


def mixture(data: Path) -> EpisodeSource:
    return Mixture(
        [
            (corpora.snips(data), 0.16),
            (corpora.schema_guided(data), 0.22),
            (corpora.home_assistant(data), 0.17),
            (corpora.multidogo(data), 0.08),
            (corpora.crossner(data), 0.12),
            (written_domains(), 0.25),
        ]
    )


def all_of_snips(data: Path, pairwise: bool) -> EpisodeSource:
    corpus = corpora.snips(data)
    examples = [in_domain(example, name) for name, examples in corpus.domains.items() for example in examples]
    episodes = fstag.FreshEpisodes(examples, (1,), 4) if pairwise else fstag.FreshEpisodes(examples, (1, 1, 2, 5), 12)
    episodes.summary = [corpus.summary()]
    return episodes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name", choices=RECIPES)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--runs", type=Path, default=Path("runs"))
    parser.add_argument("--bundle", type=Path, default=BUNDLED)
    parser.add_argument("--precision", choices=["bf16", "no"], default="bf16", help="bf16 is slow on older CPUs")
    arguments = parser.parse_args()
    recipe = RECIPES[arguments.name]
    model = new_model(recipe.model, recipe.encoder, recipe.settings, seed=0)
    episodes = (
        mixture(arguments.data) if recipe.model == "kernel" else all_of_snips(arguments.data, model.config.pairwise)
    )
    run = arguments.runs / arguments.name
    result = fstag.train(model, episodes, run, replace(recipe.training, mixed_precision=arguments.precision))
    if not result.update:
        parser.error(f"{run} has already finished; remove it to train again")
    if result.is_main_process:
        save_compact(model, result.update, arguments.bundle / arguments.name)


if __name__ == "__main__":
    main()
