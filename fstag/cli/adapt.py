"""fstag adapt"""

from pathlib import Path
from typing import Annotated

import typer

from fstag.cli import common


def adapt(
    support: Annotated[Path, typer.Option(help="Labelled examples: a file or folder in any known format.")],
    output: Annotated[Path, typer.Option(help="The folder for the adapted checkpoint, which keeps the examples.")],
    model: common.Model = "base",
    steps: Annotated[int | None, typer.Option(min=1, help="By default, more for more examples.")] = None,
    seed: common.Seed = 0,
    threshold: common.Thresholds = None,
    descriptions: common.Descriptions = None,
    support_format: common.ExampleFormat = None,
    keep_longest: common.KeepLongest = False,
    device: common.Device = None,
    force: common.Force = False,
) -> None:
    """Fine-tune a tagger on your examples."""
    common.check_output(output, force, support, folder=True)
    examples = common.read_support(support, support_format, keep_longest)
    tagger = common.load_tagger(model, examples, threshold, descriptions, "torch", device=device)

    # These need torch.
    from fstag.storage.saving import check_folder
    from fstag.training import adaptation

    check_folder(tagger.model, output)
    adaptation.adapt(tagger, seed, steps=steps).save_pretrained(output)
    common.note(f"Saved. Tag with: fstag tag --model {output} TEXT")
