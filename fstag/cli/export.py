"""fstag export"""

from pathlib import Path
from typing import Annotated

import typer

from fstag.cli import common


def export(
    output: Annotated[Path, typer.Option(help="The folder to write.")],
    model: common.Model = "base",
    int8: Annotated[bool, typer.Option("--int8", help="Write the graph for --backend onnx-int8.")] = False,
    force: common.Force = False,
) -> None:
    """Write a checkpoint with its ONNX graph, for any later support set and with no need of a network or cache."""
    common.check_output(output, force, folder=True)
    common.load_tagger(model, backend="onnx").export(output, int8=int8)
    common.note(f"Exported. Tag with: fstag tag --model {output}{' --backend onnx-int8' * int8} --support FILE TEXT")
