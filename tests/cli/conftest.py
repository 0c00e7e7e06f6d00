from pathlib import Path

import pytest
from typer.testing import CliRunner

from fstag.cli import common, tag
from fstag.cli.main import build_app
from tests.cli.tagging import MESSAGES, StandIn

APP = build_app(tag.tag)


@pytest.fixture
def loads(monkeypatch):
    """The arguments of each load of a model."""
    calls = []
    monkeypatch.setattr(common, "load_tagger", lambda *arguments: calls.append(arguments) or StandIn())
    return calls


@pytest.fixture
def run(loads, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text(MESSAGES)

    def run(command, *arguments, input=None, code=0, task="--label city"):
        words = [*f"{task} {command}".split(), *arguments]
        result = CliRunner().invoke(APP, words, input=input, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run
