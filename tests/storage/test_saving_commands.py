"""`fstag export` and `fstag adapt`: what they write, and what they refuse before any work."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from transformers import pipeline
from typer.testing import CliRunner

from fstag.cli.main import app
from fstag.models.serving.onnx import graphs
from fstag.training import adaptation
from tests.tiny import SUPPORT


@pytest.fixture
def run(toy_checkpoint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("support.txt").write_text("\n".join(SUPPORT))
    pipeline("few-shot-tagging", model=toy_checkpoint, support=SUPPORT).save_pretrained("bound")
    return lambda command: CliRunner().invoke(app, [*command.split(), "--model", "bound"])


def test_export_takes_a_device_and_can_leave_the_support_out(run):
    for option, examples in (("", len(SUPPORT)), ("--int8 --no-support --force", 0)):
        assert run(f"export --output out --device cpu {option}").exit_code == 0
        assert len(pipeline("few-shot-tagging", model="out").support) == examples
        assert ["int8" in graph.name for graph in Path("out").glob("*.onnx")] == [not examples]


@pytest.mark.parametrize("command", ["export", "adapt --support support.txt"])
@pytest.mark.parametrize(
    "options, message",
    [
        ("--output support.txt/out", "support.txt/out cannot be written"),
        ("--output project --force", "project holds a config.json that is not part of an fstag checkpoint"),
        ("--output out --device abacus", "the device 'abacus' cannot be used"),
        ("--output out", "out: No space left on device"),
    ],
)
def test_what_would_fail_at_the_end_is_refused_at_the_start(run, monkeypatch, command, options, message):
    Path("project").mkdir()
    Path("project/config.json").write_text("{}")
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(total=10**9, free=1000))
    monkeypatch.delattr(graphs, "convert")
    monkeypatch.delattr(adaptation, "adapt")
    result = run(f"{command} {options}")
    assert result.exit_code == 2 and message in result.stderr and not Path("out").exists()
