"""`fstag train` and the two training scripts in examples, as users start them."""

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
from statistics import fmean

import psutil
import pytest
import torch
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

LOOP, WITH_TRAINER = ROOT / "examples" / "train_episodic.py", ROOT / "examples" / "train_with_trainer.py"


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

    def run(script, options):
        reset()
        monkeypatch.setattr(sys, "argv", [str(script), "--encoder", encoder(), *options.split()])
        runpy.run_path(str(script), run_name="__main__")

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


@pytest.mark.slow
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


@pytest.mark.parametrize("script", [LOOP, WITH_TRAINER], ids=lambda script: script.stem)
def test_a_script_uses_only_public_names(script):
    source = script.read_text()
    nodes = list(ast.walk(ast.parse(source)))
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    assert [module for module in modules if module.startswith("fstag")] == ["fstag"]
    assert set(re.findall(r"\bfstag\.(\w+)", source)) <= set(fstag.__all__) - {"train"}


@pytest.mark.slow
def test_the_loop_learns_records_its_run_and_keeps_off_a_checkpoint(run_script, capsys):
    scores = []
    for steps in (1, 40):
        run_script(LOOP, f"--train train.txt --validation train.txt --steps {steps} --seed 3 --output {steps}")
        scores.append(float(capsys.readouterr().out.split()[-1]))
    assert scores[0] + 10 < scores[1]
    model = AutoModel.from_pretrained("40")
    assert model.head.word_centre.norm() > 1 and model.config.provenance["training"][0]["seed"] == 3
    with pytest.raises(SystemExit):
        run_script(LOOP, "--train train.txt --output 40")
    assert "already holds a checkpoint" in capsys.readouterr().err


@pytest.mark.parametrize("kind", [kind for kind in MODELS if kind != "evidence"])
def test_the_loop_trains_the_other_models_too(run_script, kind):
    run_script(LOOP, f"--model {kind} --train train.txt --steps 2 --output out")
    assert type(AutoModel.from_pretrained("out")) is MODELS[kind] and weights("out")["transitions.table"].any()


@pytest.mark.slow
def test_two_processes_of_the_loop_learn_from_more_than_one(run_script, run_python, encoder, tmp_path):
    options = "--model proto --train train.txt --validation train.txt --steps 3"
    printed = run_python(
        *TWO_PROCESSES, LOOP, "--encoder", encoder(), *options.split(), "--output", "two", cwd=tmp_path
    )
    run_script(LOOP, f"{options} --output one")
    assert printed.count("Validation F1") == 1
    assert not torch.allclose(weights("two")["transitions.table"], weights("one")["transitions.table"], atol=1e-5)


@pytest.mark.slow
def test_the_trainer_lowers_the_evaluation_loss_and_saves_its_best_step(run_script):
    Path("held-out.txt").write_text("\n".join(toy_examples(30, seed=1)))
    run_script(WITH_TRAINER, "--train train.txt --validation held-out.txt --steps 15 --output out")
    state = json.loads(next(Path("out/steps").glob("*/trainer_state.json")).read_text())
    losses = [entry["eval_loss"] for entry in state["log_history"] if "eval_loss" in entry]
    model, episodes = AutoModel.from_pretrained("out"), fstag.build_episodes(Path("held-out.txt"), episodes=20)
    collator = fstag.EpisodeCollator(model.tokenizer, model.config)
    own = fmean(model(**collator([episode])).loss.item() for episode in episodes)
    assert own == pytest.approx(min(losses), rel=1e-4) and own < losses[0]
    assert "| seed | 0 |" in Path("out/README.md").read_text()
