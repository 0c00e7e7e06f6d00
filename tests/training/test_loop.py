import os
import signal
import subprocess
import sys
import time
from dataclasses import replace

import psutil
import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from transformers import AutoModel, pipeline

import fstag
from fstag.training import loop
from fstag.training.optimizer import build_optimizer
from fstag.training.state import STATE_NAME, TrainingState
from tests.tiny import KINDS, ROOT, toy_examples

QUICK = fstag.TrainingSettings(steps=8, encoder_rate=2e-3, save_every=3, validate_every=2, patience=0, progress=False)
SCRIPT = ROOT / "examples" / "train_episodic.py"


@pytest.fixture(scope="module")
def source():
    return fstag.FreshEpisodes(toy_examples(100), shots=(1, 2), queries=4)


@pytest.fixture(scope="module")
def held_out():
    return fstag.build_episodes(toy_examples(100, seed=1), shots=2, episodes=3, queries=8)


def assert_equal_weights(left, right):
    torch.testing.assert_close(left.state_dict(), right.state_dict(), atol=0, rtol=0)


@pytest.mark.parametrize("kind", KINDS)
def test_each_model_learns_a_small_task(make_model, source, held_out, kind):
    tagger = pipeline("few-shot-tagging", model=make_model(kind))
    before = tagger.evaluate_episodes(held_out).f1
    fstag.train(tagger.model, source, None, replace(QUICK, steps=120, encoder_rate=4e-3))
    assert before < 0.7 < 0.85 < tagger.evaluate_episodes(held_out).f1


class Killed(BaseException):
    pass


@pytest.mark.parametrize(
    "changes, where",
    [
        ({"accumulation": 2, "frozen_steps": 2, "unfreeze_every": 2}, (loop._Run, "_step", 5)),
        ({"low_rank": 2, "mixed_precision": "bf16"}, (loop._Run, "_validate", 3)),
        ({}, (loop._Run, "_step", 1)),
        ({}, (torch, "save", 2)),
        ({}, (fstag.DCENForFewShotTagging, "save_pretrained", 1)),
    ],
    ids=["step", "validation", "before any save", "saving the state", "saving the checkpoint"],
)
def test_killed_and_resumed_ends_with_the_same_weights(make_model, source, held_out, tmp_path, changes, where):
    settings, unbroken = replace(QUICK, **changes), make_model("dcen")
    fstag.train(unbroken, source, tmp_path / "unbroken", settings, held_out)
    owner, name, fatal_call = where
    real, calls = getattr(owner, name), []

    def failing(*arguments, **options):
        calls.append(1)
        if len(calls) == fatal_call:
            raise Killed
        return real(*arguments, **options)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(Killed):
        patch.setattr(owner, name, failing)
        fstag.train(make_model("dcen"), source, tmp_path / "broken", settings, held_out)
    for _ in range(2):  # the second time, it has already finished
        resumed = make_model("dcen")
        fstag.train(resumed, source, tmp_path / "broken", settings, held_out)
        assert_equal_weights(resumed, unbroken)
    assert_equal_weights(AutoModel.from_pretrained(tmp_path / "broken"), unbroken)
    assert not (tmp_path / "broken" / STATE_NAME).exists()


def test_a_run_resumes_whatever_its_fresh_head(encoder, source, tmp_path, monkeypatch):
    first, second = (fstag.DCENForFewShotTagging.from_encoder_pretrained(encoder()) for _ in range(2))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(loop, "_record", lambda *arguments: 1 / 0)
        fstag.train(first, source, tmp_path, QUICK)
    fstag.train(second, source, tmp_path, QUICK)
    assert_equal_weights(second, first)


def test_two_processes_survive_a_kill_and_equal_one_that_accumulates(encoder, make_model, run_python, tmp_path):
    (tmp_path / "train.txt").write_text("\n".join(toy_examples(100)))
    options = ["--model", "dcen", "--encoder", encoder(), "--train", "train.txt", "--validation", "train.txt"]
    options += ["--steps", "30", "--save-every", "4", "--validation-episodes", "3", "--frozen-steps", "6"]
    launch = ["-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1", "--nproc_per_node", "2"]
    command = [*launch, str(SCRIPT), *options, "--output"]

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
    run_python(
        SCRIPT,
        *options,
        "--accumulation",
        "2",
        "--output",
        "one",
        cwd=tmp_path,
        PYTHONHASHSEED="2",
        OMP_NUM_THREADS="1",
    )
    resumed, one = (load_file(tmp_path / name / "model.safetensors") for name in ("killed", "one"))
    torch.testing.assert_close(resumed, one, atol=0, rtol=0)


def test_the_best_step_is_kept_and_patience_stops_the_run(make_model, source, held_out, tmp_path, monkeypatch):
    model, scores, seen = make_model(), iter([0.2, 0.6, 0.5, 0.6]), []

    def scripted(predict, episodes):
        seen.append(model.head.bias.detach().clone())
        return type("Report", (), {"f1": next(scores)})

    monkeypatch.setattr(loop, "score_episodes", scripted)
    result = fstag.train(model, source, tmp_path, replace(QUICK, steps=100, patience=2), [held_out[0]])
    assert (result.step, result.validation_f1, len(seen)) == (4, pytest.approx(0.6), 4)
    assert torch.equal(AutoModel.from_pretrained(tmp_path).head.bias, seen[1]) and not torch.equal(seen[1], seen[3])
    assert "| 60.0 |" in (tmp_path / "README.md").read_text()


def test_layers_thaw_from_the_top(make_model, source):
    model, start = make_model(), make_model().state_dict()
    fstag.train(model, source, None, replace(QUICK, steps=4, frozen_steps=2, unfreeze_every=5))
    changed = {name for name, weight in model.state_dict().items() if not torch.equal(weight, start[name])}
    assert {name[:23] for name in changed if name.startswith("encoder")} == {"encoder.encoder.layer.1"}
    assert "transitions.table" in changed and all(weight.requires_grad for weight in model.parameters())


def test_separate_rates_and_layer_decay(make_model):
    model = make_model("dcen")
    optimizer = build_optimizer(
        model, fstag.TrainingSettings(encoder_rate=0.4, head_rate=0.3, scalar_rate=0.7, layer_decay=0.5)
    )
    rates = {weight: group["peak"] for group in optimizer.param_groups for weight in group["params"]}
    names = [f"encoder.encoder.layer.{n}.output.dense.weight" for n in (1, 0)] + [
        "encoder.embeddings.word_embeddings.weight"
    ]
    names += ["head.branches.word.references", "transitions.table", "scale.log_scale"]
    assert [rates[model.get_parameter(name)] for name in names] == [0.4, 0.2, 0.1, 0.3, 0.7, 0.7]


def test_a_low_rank_update_is_merged_into_unrounded_weights(make_model, source):
    model, start = make_model(), make_model().state_dict()
    fstag.train(model, source, None, replace(QUICK, low_rank=2, mixed_precision="bf16"))
    assert model.state_dict().keys() == start.keys()
    change = {name: weight - start[name] for name, weight in model.state_dict().items()}
    assert torch.linalg.matrix_rank(change["encoder.encoder.layer.0.output.dense.weight"], atol=1e-6) == 2
    assert not change["encoder.embeddings.word_embeddings.weight"].any()


@pytest.mark.parametrize("changes", [{}, {"mixed_precision": "bf16"}, {"low_rank": 2, "mixed_precision": "bf16"}])
def test_frozen_layers_keep_their_exact_weights(make_model, source, changes):
    model, start = make_model(), make_model().encoder.state_dict()
    fstag.train(model, source, None, replace(QUICK, frozen_layers=1, **changes))
    changed = {name for name, weight in model.encoder.state_dict().items() if not torch.equal(weight, start[name])}
    assert "encoder.layer.1.output.dense.weight" in changed
    assert all(name.startswith("encoder.layer.1.") for name in changed)
    assert all(weight.requires_grad and weight.dtype == torch.float32 for weight in model.parameters())


@pytest.mark.parametrize("low_rank", [0, 2])
def test_with_every_layer_frozen_only_the_head_learns(make_model, source, low_rank):
    model = make_model()
    fstag.train(model, source, None, replace(QUICK, frozen_layers=2, low_rank=low_rank))
    assert_equal_weights(model.encoder, make_model().encoder)
    assert model.transitions.table.any()
    with pytest.raises(ValueError, match="frozen_layers is 3, but the encoder has 2 layers"):
        fstag.train(model, source, None, replace(QUICK, frozen_layers=3))


def test_the_curve_holds_every_validation_also_for_a_finished_run(make_model, source, held_out, tmp_path):
    result = fstag.train(make_model(), source, tmp_path, QUICK, held_out)
    assert [step for step, _ in result.curve] == [2, 4, 6, 8]
    assert max(result.curve, key=lambda point: point[1]) == (result.step, result.validation_f1)
    assert fstag.train(make_model(), source, tmp_path, QUICK, held_out).curve == result.curve


def test_trackers_get_the_loss_and_the_callers_random_state_is_kept(make_model, source, tmp_path):
    model, state = make_model(), torch.get_rng_state()
    fstag.train(model, source, tmp_path, replace(QUICK, log_with=("tensorboard",)))
    assert torch.equal(torch.get_rng_state(), state)
    assert [event.step for event in EventAccumulator(str(tmp_path / "runs")).Reload().Scalars("loss")] == list(
        range(1, 9)
    )


def test_another_runs_folder_is_never_overwritten(make_model, source, toy_checkpoint, tmp_path):
    with pytest.raises(ValueError, match="already holds another checkpoint"):
        fstag.train(make_model(), source, toy_checkpoint, QUICK)
    TrainingState("another run", step=3).save(tmp_path)
    with pytest.raises(ValueError, match="unfinished run with other data or settings"):
        fstag.train(make_model(), source, tmp_path, QUICK)


def test_fixed_episodes_come_once_per_epoch_in_a_new_order(held_out):
    source = fstag.FixedEpisodes(held_out, queries=4)
    first, second = ([source.batch(number, seed=0)[0] for number in range(start, start + 6)] for start in (0, 6))
    assert len(set(first)) == 6 and set(first) == set(second) and first != second


def test_bad_episodes_and_settings_fail_before_training():
    with pytest.raises(ValueError, match="episode 1: a query has the label 'y'"):
        fstag.FixedEpisodes([{"support": ["[a](x)"], "query": [query]} for query in ("b", "[b](y)")])
    with pytest.raises(ValueError, match="steps must be at least 1"):
        fstag.TrainingSettings(steps=0)
    with pytest.raises(TypeError, match="stpes"):
        fstag.TrainingSettings(stpes=3)
