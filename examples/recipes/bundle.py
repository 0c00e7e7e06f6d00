"""Rebuild a bundled checkpoint from the public data.

    python -m recipes.bundle base --data DATA        # from the examples folder

The public repositories that DATA lacks are cloned into it as <owner>/<repository>, and converted. Each stage in
recipes/stages.py runs after those that it needs, and a killed run resumes from the runs folder. The result replaces
fstag/checkpoints/<name>. To run only the last stage, give checkpoints that stand for earlier ones. Those that the
bundled ones went on from are in fstag/checkpoints at commit 22131d5:

    python -m recipes.bundle small --data DATA --given small-3=EARLIER/small --given base-3=EARLIER/base
"""

import argparse
import tempfile
from pathlib import Path

import torch
from benchmarks import selection
from torch import Tensor, nn

import fstag
from fstag.core.bundled import BUNDLED
from fstag.loading.names import locate
from fstag.storage.encoders import load_encoder
from fstag.storage.saving import save_compact
from fstag.storage.updates import Update
from recipes import cards, shares
from recipes.fetching import fetch
from recipes.running import Runs
from recipes.stages import RECIPES, STAGES, Recipe

ENGLISH_SCORES = selection.COMMANDS + selection.PROSE
WORLD_SCORES = (*selection.COMMANDS, "xsid:de", "xsid:ar", "xsid:zh", "wikipedia_ja", "hinglish_top")
ROUNDING_SHARE = 1e-4  # of the strongest direction of an update; a weaker one comes from rounding


def update_between(public: nn.Module, trained: nn.Module, rank: int) -> Update:
    """What training added to each linear layer, cut to its strongest `rank` directions, or whole if that is 0."""
    layers = [name for name, module in public.named_modules() if isinstance(module, nn.Linear)]
    changes = {
        name: (trained.get_submodule(name).weight - public.get_submodule(name).weight).detach() for name in layers
    }
    return {name: _strongest(change, rank) if rank else change for name, change in changes.items() if change.any()}


def _strongest(change: Tensor, rank: int) -> tuple[Tensor, Tensor]:
    """A layer that a later stage left frozen has fewer directions, and keeps only those."""
    outputs, strengths, inputs = torch.linalg.svd(change, full_matrices=False)
    rank = min(rank, int((strengths > ROUNDING_SHARE * strengths[0]).sum()))
    roots = strengths[:rank].sqrt()
    return roots[:, None] * inputs[:rank], outputs[:, :rank] * roots


def finish(model: fstag.FewShotTaggingModel, recipe: Recipe, data: Path, folder: Path) -> None:
    """Write the checkpoint with its final settings, and a card with the scores of those very weights."""
    source = model.config.encoder_source
    update = update_between(load_encoder(source["id"], {"revision": source["revision"]})[0], model.encoder, recipe.rank)
    model.config.update(dict(recipe.settings))
    titles = [row["corpus"] for row in model.config.provenance["data"]]
    runs = model.config.provenance.get("training", [])
    model.config.provenance = cards.provenance(titles, recipe.languages, recipe.making) | {"training": runs}
    with tempfile.TemporaryDirectory() as unscored:
        save_compact(model, update, Path(unscored), int8=True)
        scores = cards.scores(
            fstag.load(unscored), data, ENGLISH_SCORES if recipe.languages == ("en",) else WORLD_SCORES
        )
    model.config.provenance["scores"] = scores
    save_compact(model, update, folder, int8=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name", choices=RECIPES)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--stage", choices=STAGES, help="end with this stage, in place of the recipe's own")
    parser.add_argument("--given", action="append", default=[], metavar="STAGE=CHECKPOINT")
    parser.add_argument("--runs", type=Path, default=Path("runs"))
    parser.add_argument("--bundle", type=Path, default=BUNDLED)
    parser.add_argument("--precision", choices=["bf16", "no"], default="no", help="bf16 is faster on newer processors")
    options = parser.parse_args()
    recipe = RECIPES[options.name]
    stage = options.stage or recipe.stage
    families = STAGES[stage].families
    fetch(options.data, shares.WORLD_FILES if "languages" in families else shares.ENGLISH_FILES if families else ())
    given = {name: locate(checkpoint) for name, checkpoint in (one.split("=", 1) for one in options.given)}
    runs = Runs(options.data, options.runs, options.precision, given)
    finish(
        runs.averaged(stage, recipe.kept if stage == recipe.stage else 1.0),
        recipe,
        options.data,
        options.bundle / options.name,
    )


if __name__ == "__main__":
    main()
