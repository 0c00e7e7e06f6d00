"""fstag export"""

from pathlib import Path
from typing import Annotated

import typer

from fstag.cli import common


def export(
    output: Annotated[Path, typer.Option(help="The folder to write.")],
    model: common.Model = "base",
    int8: Annotated[bool, typer.Option("--int8", help="Write the graph for --backend onnx-int8.")] = False,
    support: Annotated[
        bool, typer.Option(help="Keep the examples, values and patterns that were saved with the model.")
    ] = True,
    runtime_only: Annotated[
        bool, typer.Option("--runtime-only", help="Write only what tags without torch, with a Dockerfile for it.")
    ] = False,
    device: common.Device = None,
    force: common.Force = False,
) -> None:
    """Write a checkpoint with its ONNX graph, for any later support set and with no need of a network or cache."""
    common.check_output(output, force, folder=True)
    tagger = common.load_tagger(model, backend="torch", device=device)
    tagger.export(output, int8=int8, include_support=support, runtime_only=runtime_only)
    common.note(f"Exported. Tag with: fstag tag --model {output} --support FILE TEXT")
