"""`fstag train` and examples/train_episodic.py, as users start them."""

import ast
import json
import os
import re
import runpy
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import torch
import typer
from accelerate.state import AcceleratorState, GradientState
from safetensors.torch import load_file
from transformers import AutoModel
from typer.testing import CliRunner

import fstag
from fstag.cli.main import app
from fstag.models.registry import MODELS
from fstag.training import inputs
from fstag.training.folder import STATE_NAME
from tests.tiny import ROOT, TWO_PROCESSES, toy_examples

SCRIPT = ROOT / "examples" / "train_episodic.py"


@pytest.fixture(autouse=True)
def beside_the_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("train.txt").write_text("\n".join(toy_examples(100)))


@pytest.fixture
def run_script(encoder, monkeypatch):
    """In this process, with Accelerate as new as in a process of its own."""

    def reset():
        AcceleratorState._reset_state(reset_partial_state=True)
        GradientState._reset_state()

    def run(options):
        reset()
        monkeypatch.setattr(sys, "argv", [str(SCRIPT), "--encoder", encoder(), *options.split()])
        runpy.run_path(str(SCRIPT), run_name="__main__")

    yield run
    reset()


def weights(folder):
    return load_file(Path(folder, "model.safetensors"))


def test_help_and_mistakes_in_files_need_no_torch(run_python):
    Path("broken.txt").write_text("fine\n[Oslo](\n")
    program = """
import sys
from typer.testing import CliRunner
from fstag.cli.main import app
for options in ("--help", "--train nowhere.txt", "--train broken.txt", "--train train.txt --validation broken.txt",
                "--train train.txt --output train.txt/run",
                "--train train.txt --set names_alone=true --fixed-episodes"):
    result = CliRunner().invoke(app, f"train --encoder e --output out {options}")
    print(result.exit_code, result.stderr.strip())
print(sorted({"torch", "transformers", "datasets"} & sys.modules.keys()))
"""
    helped, *errors, heavy = run_python("-c", program).splitlines()
    causes = ["nowhere.txt", "broken.txt: line 2", "broken.txt: line 2", "cannot be made", "names_alone needs"]
    assert helped == "0 " and heavy == "[]" and not Path("out").exists()
    assert all(error.startswith("2 error: ") and cause in error for error, cause in zip(errors, causes, strict=True))


def test_the_command_knows_which_models_are_pair_wise():
    assert tuple(kind for kind, model in MODELS.items() if model.config_class().pairwise) == inputs.PAIRWISE_BY_DEFAULT


def test_the_command_knows_which_models_tag_from_names_alone():
    named = tuple(kind for kind, model in MODELS.items() if not model.config_class().needs_examples)
    assert named == inputs.NAMES_ALONE_BY_DEFAULT


@pytest.mark.parametrize(
    "family, options, shapes",
    [("bert", "", True), ("bert", "--set word_shapes=false", False), ("roberta", "", False)],
)
def test_the_default_is_evidence_with_word_shapes_for_an_uncased_encoder(encoder, family, options, shapes):
    command = f"train --encoder {encoder(family)} --train train.txt --steps 2 --output out {options}"
    assert CliRunner().invoke(app, command).exit_code == 0
    model = AutoModel.from_pretrained("out")
    assert isinstance(model, fstag.EvidenceCRFForFewShotTagging) and model.config.word_shapes == shapes
    assert ("encoder.word_shapes" in weights("out")) == shapes


def test_fixed_episodes_that_teach_nothing_of_names_get_a_warning():
    shape = inputs.EpisodeShape.for_model("evidence", {}, [1], None, 1)
    with pytest.warns(UserWarning, match="will not learn to tag from names alone"):
        inputs.fixed_episodes([Path("train.txt")], shape, 0, False)


@pytest.mark.parametrize("kind, settings", [("kernel", ["names_alone=True"]), ("evidence", [])])
def test_a_model_that_tags_from_names_gets_episodes_that_withhold_examples(kind, settings):
    shape = inputs.EpisodeShape.for_model(kind, inputs.parse_settings(settings), None, None, 20)
    episodes = inputs.fresh_episodes([Path("train.txt")], shape, False).batch(0, 0)
    assert {len(episode.schema.shown_labels) for episode in episodes} >= {0, 2}


@pytest.mark.parametrize("kind", ["evidence", "dcen"])
def test_two_processes_survive_a_kill_and_equal_one_that_accumulates(encoder, run_python, tmp_path, kind):
    options = ["--model", kind, "--encoder", encoder(), "--train", "train.txt", "--validation", "train.txt"]
    options += ["--steps", "30", "--save-every", "4", "--validation-episodes", "3", "--frozen-steps", "6"]
    command = [*TWO_PROCESSES, "-m", "fstag", "train", *options, "--output"]

    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen(
        [sys.executable, *command, "killed"], cwd=tmp_path, env=environment, stderr=subprocess.DEVNULL
    ) as run:
        while not (tmp_path / "killed" / STATE_NAME).exists():
            assert run.poll() is None
            time.sleep(0.01)
        for worker in psutil.Process(run.pid).children(recursive=True):
            worker.send_signal(signal.SIGKILL)
        run.kill()
    assert not (tmp_path / "killed" / "config.json").exists()
    run_python(*command, "killed", cwd=tmp_path, PYTHONHASHSEED="1")
    one = ["-m", "fstag", "train", *options, "--accumulation", "2", "--output", "one"]
    run_python(*one, cwd=tmp_path, PYTHONHASHSEED="2", OMP_NUM_THREADS="1")
    torch.testing.assert_close(weights("killed"), weights("one"), atol=0, rtol=0)


def test_the_script_uses_only_public_names():
    source = SCRIPT.read_text()
    nodes = list(ast.walk(ast.parse(source)))
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    assert [module for module in modules if module.startswith("fstag")] == ["fstag"]
    assert set(re.findall(r"\bfstag\.(\w+)", source)) <= set(fstag.__all__) - {"train"}


def test_the_script_has_every_option_of_the_command(run_script, capsys):
    with pytest.raises(SystemExit):
        run_script("--help")
    command = typer.main.get_command(app).commands["train"]
    options = {name for parameter in command.params for name in (*parameter.opts, *parameter.secondary_opts)}
    assert len(options) > 30 and options <= set(re.findall(r"--[\w-]+", capsys.readouterr().out))


def test_the_script_takes_the_steps_that_the_command_takes(run_script, encoder):
    options = "--model proto --set similarity=dot --train train.txt --steps 4 --accumulation 2 --no-dropout "
    options += "--encoder-rate 0.002 --layer-decay 0.5 --frozen-layers 1 --shots 2 --queries 3 --batch-size 2"
    run_script(f"{options} --output script")
    assert CliRunner().invoke(app, f"train --encoder {encoder()} {options} --output command").exit_code == 0
    ours, theirs = weights("script"), weights("command")
    # Attention ignores the keys' bias, so its gradient is rounding noise, which Adam blows up.
    compared = [name for name in theirs if not name.endswith("key.bias")]
    assert ours.keys() == theirs.keys() and ours["transitions.table"].any()
    torch.testing.assert_close(
        [ours[name] for name in compared], [theirs[name] for name in compared], atol=1e-4, rtol=0
    )


def test_the_script_resumes_and_keeps_off_other_runs(run_script, monkeypatch):
    fstag.write_episodes(fstag.build_episodes(toy_examples(40), episodes=3, queries=4), "episodes.json")
    options = "--model dcen --train episodes.json --fixed-episodes --validation train.txt --validation-episodes 2 "
    options += "--steps 6 --validate-every 2 --save-every 2 --low-rank 2 --frozen-steps 1 --mixed-precision bf16"
    run_script(f"{options} --output unbroken --log-with tensorboard")
    real, numbers = fstag.FixedEpisodes.batch, []

    def batch(episodes, number, seed):
        numbers.append(number)
        if len(numbers) == 4:
            raise KeyboardInterrupt
        return real(episodes, number, seed)

    monkeypatch.setattr(fstag.FixedEpisodes, "batch", batch)
    with pytest.raises(KeyboardInterrupt):
        run_script(f"{options} --output broken")
    for refused in ("--output broken --seed 1", "--output unbroken"):
        with pytest.raises(SystemExit, match="holds another run or checkpoint"):
            run_script(f"{options} {refused}")
    run_script(f"{options} --output broken")
    assert numbers == [0, 1, 2, 3, 2, 3, 4, 5] and any(Path("unbroken/runs").iterdir())
    torch.testing.assert_close(AutoModel.from_pretrained("broken").state_dict(), weights("unbroken"), atol=0, rtol=0)
    assert json.loads(Path("broken/config.json").read_text())["provenance"]["data"][0]["episodes"] == 3


def test_the_script_on_two_processes_equals_one_that_accumulates(run_script, run_python, encoder, tmp_path):
    options = "--model proto --train train.txt --validation train.txt --validation-episodes 2 --steps 3"
    run_python(*TWO_PROCESSES, SCRIPT, "--encoder", encoder(), *options.split(), "--output", "two", cwd=tmp_path)
    run_script(f"{options} --accumulation 2 --output one")
    torch.testing.assert_close(weights("two"), weights("one"), atol=1e-4, rtol=0)
