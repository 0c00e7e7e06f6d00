import copy
import os
import shutil
from contextlib import contextmanager
from dataclasses import replace

import pytest
import torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState, GradientState
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from transformers import AutoModel, pipeline

import fstag
from fstag.training import loop, steps
from fstag.training.job import centre_head
from fstag.training.optimizer import build_optimizer
from fstag.training.state import STATE_NAME, TrainingState
from fstag.training.steps import Steps
from tests.tiny import KINDS, toy_examples

QUICK = fstag.TrainingSettings(steps=8, encoder_rate=2e-3, save_every=3, validate_every=2, patience=0, progress=False)


@pytest.fixture(scope="module")
def source():
    return fstag.FreshEpisodes(toy_examples(100), shots=(1, 2), queries=4)


@pytest.fixture(scope="module")
def held_out():
    return fstag.build_episodes(toy_examples(100, seed=1), shots=2, episodes=3, queries=8)


def assert_equal_weights(left, right):
    torch.testing.assert_close(left.state_dict(), right.state_dict(), atol=0, rtol=0)


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_each_model_learns_a_small_task(make_model, source, held_out, kind):
    tagger = pipeline("few-shot-tagging", model=make_model(kind))
    before = tagger.evaluate_episodes(held_out).f1
    fstag.train(tagger.model, source, None, replace(QUICK, steps=120, encoder_rate=4e-3))
    assert before < 0.7 < 0.85 < tagger.evaluate_episodes(held_out).f1


@contextmanager
def failing_at(owner, name, fatal_call, error=KeyboardInterrupt):
    """The function raises when it is called for that time, by default as on Ctrl-C."""
    real, calls = getattr(owner, name), []

    def failing(*arguments, **options):
        calls.append(1)
        if len(calls) == fatal_call:
            raise error
        return real(*arguments, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, name, failing)
        yield


@pytest.mark.slow
@pytest.mark.parametrize(
    "changes, where, steps_left",
    [
        ({"accumulation": 2, "frozen_steps": 2, "unfreeze_every": 2}, (Steps, "_step", 5), 5),
        ({"low_rank": 2, "mixed_precision": "bf16"}, (Steps, "_validate", 3), 5),
        ({}, (Steps, "_step", 3), 8),
        ({}, (torch, "save", 2), 5),
        ({"low_rank": 2}, (os, "replace", 4), 0),
    ],
    ids=["step", "validation", "before any save", "saving the state", "saving the checkpoint"],
)
def test_after_ctrl_c_the_same_call_resumes(make_model, source, held_out, tmp_path, changes, where, steps_left):
    settings, unbroken = replace(QUICK, **changes), make_model("dcen")
    fstag.train(unbroken, source, tmp_path / "unbroken", settings, held_out)
    interrupted = make_model("dcen")
    with failing_at(*where), pytest.raises(KeyboardInterrupt):
        fstag.train(interrupted, source, tmp_path / "broken", settings, held_out)
    with failing_at(Steps, "_step", steps_left + 1, AssertionError):
        for resumed in (interrupted, make_model("dcen")):  # the second finds the run finished
            fstag.train(resumed, source, tmp_path / "broken", settings, held_out)
            assert_equal_weights(resumed, unbroken)
    assert_equal_weights(AutoModel.from_pretrained(tmp_path / "broken"), unbroken)
    assert not (tmp_path / "broken" / STATE_NAME).exists()


@pytest.mark.parametrize("fatal_step", [2, 5], ids=["before any save", "after one"])
def test_a_run_that_centred_its_head_resumes_exactly(make_model, source, tmp_path, fatal_step):
    unbroken, interrupted = make_model("evidence"), make_model("evidence").train()
    fstag.train(unbroken, source, None, QUICK)
    with failing_at(Steps, "_step", fatal_step), pytest.raises(KeyboardInterrupt):
        fstag.train(interrupted, source, tmp_path, QUICK)
    assert not interrupted.head.word_centre.any()
    fstag.train(interrupted, source, tmp_path, QUICK)
    assert_equal_weights(interrupted, unbroken)


def test_a_fresh_head_starts_at_the_mean_word_and_name_and_a_trained_one_keeps_its_centres(make_model, source):
    def mean_word(text):
        batch = fstag.EpisodeCollator(model.tokenizer, model.config)([{"support": ["[a](x)"], "query": [text]}])
        return model(**batch).features[0].mean(0)

    model, still = make_model("evidence"), replace(QUICK, steps=1, encoder_rate=0, head_rate=0)
    episode = {"support": ["go to [rome](city)"], "query": ["fly to [oslo](city)"]}
    fstag.train(model, fstag.FixedEpisodes([episode]), None, still)
    centre_head(model, source)
    torch.testing.assert_close(model.head.word_centre, mean_word("fly to oslo"))
    torch.testing.assert_close(model.head.name_centre, mean_word("city"))


def test_a_run_resumes_whatever_its_fresh_head(encoder, source, tmp_path, monkeypatch):
    first, second = (fstag.DCENForFewShotTagging.from_encoder_pretrained(encoder()) for _ in range(2))
    unbroken = copy.deepcopy(first)
    fstag.train(unbroken, source, None, QUICK)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(loop, "_record", lambda *arguments: 1 / 0)
        fstag.train(first, source, tmp_path, QUICK)
    fstag.train(second, source, tmp_path, QUICK)
    assert_equal_weights(second, AutoModel.from_pretrained(tmp_path))
    assert_equal_weights(second, unbroken)


def test_the_best_step_is_kept_and_patience_stops_the_run(make_model, source, held_out, tmp_path, monkeypatch):
    model, scores, seen = make_model(), iter([0.2, 0.6, 0.5, 0.6]), []

    def scripted(predict, episodes):
        seen.append(model.head.bias.detach().clone())
        return type("Report", (), {"f1": next(scores)})

    monkeypatch.setattr(steps, "score_episodes", scripted)
    result = fstag.train(model, source, tmp_path, replace(QUICK, steps=100, patience=2), [held_out[0]])
    assert (result.step, result.validation_f1, len(seen)) == (4, pytest.approx(0.6), 4)
    assert torch.equal(AutoModel.from_pretrained(tmp_path).head.bias, seen[1]) and not torch.equal(seen[1], seen[3])
    assert "| 60.0 |" in (tmp_path / "README.md").read_text()


def test_a_checkpoint_records_the_seed_and_rates_of_each_run(make_model, source, tmp_path):
    model = make_model()
    fstag.train(model, source, None, replace(QUICK, steps=1, seed=7))
    fstag.train(model, source, tmp_path, replace(QUICK, steps=1, seed=8, encoder_rate=None, head_rate=0.02))
    runs = AutoModel.from_pretrained(tmp_path).config.provenance["training"]
    rates = [(run["seed"], run["encoder_rate"], run["head_rate"]) for run in runs]
    assert rates == [(7, 2e-3, 1e-3), (8, 5e-5, 0.02)]
    card = (tmp_path / "README.md").read_text()
    assert all(line in card for line in ("| setting | run 1 | run 2 |", "| seed | 7 | 8 |", "rate | 0.002 | 5e-05 |"))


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


def test_bad_settings_and_arguments_fail_before_training(make_model, source, tmp_path):
    with pytest.raises(ValueError, match="steps must be at least 1"):
        fstag.TrainingSettings(steps=0)
    with pytest.raises(TypeError, match="stpes"):
        fstag.TrainingSettings(stpes=3)
    model = make_model()
    with pytest.raises(fstag.InputError, match="expected FreshEpisodes"):
        fstag.train(model, toy_examples(9))
    with pytest.raises(fstag.InputError, match="log_with must be one of"):
        fstag.train(model, source, tmp_path, replace(QUICK, log_with=("tensorbored",)))
    unshown = {"support": ["to [oslo](city)"], "query": ["to [rome](city)"], "labels": ["date"]}
    with pytest.raises(fstag.InputError, match="validation: episode 0: the label 'date' has no example"):
        fstag.train(model, source, None, QUICK, [unshown])
    assert_equal_weights(model, make_model())


def test_descriptions_are_learned_from_or_refused(make_model):
    def trained(kind, description):
        model = make_model(kind)
        source = fstag.FreshEpisodes(toy_examples(30), [1], 2, labels={"city": description})
        fstag.train(model, source, None, replace(QUICK, steps=1))
        return torch.cat([weight.flatten() for weight in model.parameters()])

    assert not torch.equal(trained("kernel", "A town. Go to it."), trained("kernel", "A town. Fly to it."))
    with pytest.raises(fstag.InputError, match="reads no label names"):
        trained("proto", "a town")


def test_training_an_adapted_model_drops_the_linear_tagger_of_its_old_features(make_model, source, tmp_path):
    tagger = fstag.Tagger(make_model(), backend="torch", support=toy_examples(6))
    model = fstag.adapt(tagger, steps=1, progress=False).model
    assert model.tuned is not None
    fstag.train(model, source, tmp_path, replace(QUICK, steps=1))
    assert model.tuned is None and AutoModel.from_pretrained(tmp_path).tuned is None


def test_withheld_examples_teach_a_model_to_tag_from_names(make_model):
    model = make_model(names_alone=True)
    examples = toy_examples(20, seed=1)
    named = [{"support": [], "query": examples, "labels": ["city", "date"]}]
    source = fstag.FreshEpisodes(toy_examples(100), [1], 4, withheld=0.7)
    result = fstag.train(model, source, None, replace(QUICK, steps=60, encoder_rate=4e-3, validate_every=60), named)
    assert result.validation_f1 > 0.8


@pytest.mark.parametrize("output", ["file/run", "broken/run", "x" * 300], ids=["file", "link", "long name"])
def test_a_folder_that_cannot_be_made_is_refused_before_the_first_step(make_model, source, tmp_path, output):
    (tmp_path / "file").touch()
    (tmp_path / "broken").symlink_to("nowhere")
    with failing_at(Steps, "_step", 1, AssertionError), pytest.raises((fstag.InputError, OSError), match=output):
        fstag.train(make_model(), source, tmp_path / output, QUICK)


@pytest.mark.parametrize("name", ["README.md", "model.safetensors", "tagger.json", "config.json"])
def test_a_file_in_the_checkpoints_way_is_refused_before_the_first_step(make_model, source, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with failing_at(Steps, "_step", 1, AssertionError), pytest.raises(fstag.InputError, match="choose another folder"):
        fstag.train(make_model(), source, tmp_path, QUICK)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_too_little_room_is_refused_before_the_first_step(make_model, source, tmp_path, monkeypatch):
    model = make_model()
    nearly_full = shutil.disk_usage(tmp_path)._replace(free=5 * sum(weight.nbytes for weight in model.parameters()))
    monkeypatch.setattr(shutil, "disk_usage", lambda path: nearly_full)
    with failing_at(Steps, "_step", 1, AssertionError), pytest.raises(OSError, match="this run needs .* MB.*run'"):
        fstag.train(model, source, tmp_path / "run", QUICK)
    fstag.train(model, source, tmp_path / "run", replace(QUICK, steps=1, frozen_layers=2))


def test_a_disk_that_fills_up_is_named_and_the_last_state_stays(make_model, source, tmp_path):
    resource = pytest.importorskip("resource")
    model, unbroken, limits = make_model(), make_model(), resource.getrlimit(resource.RLIMIT_FSIZE)
    with failing_at(Steps, "_step", 4), pytest.raises(KeyboardInterrupt):
        fstag.train(model, source, tmp_path, QUICK)
    saved = (tmp_path / STATE_NAME).read_bytes()
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(saved) // 2, limits[1]))
    try:
        with pytest.raises(OSError, match=f"too large.*{STATE_NAME}"):
            fstag.train(model, source, tmp_path, QUICK)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [saved]
    fstag.train(model, source, tmp_path, QUICK)
    fstag.train(unbroken, source, None, QUICK)
    assert_equal_weights(model, unbroken)


@pytest.mark.parametrize("share", [0, 0.5])
def test_a_damaged_state_is_named(make_model, source, tmp_path, share):
    TrainingState("a run", step=3).save(tmp_path)
    path = tmp_path / STATE_NAME
    os.truncate(path, int(share * path.stat().st_size))
    with pytest.raises(fstag.InputError, match=f"{STATE_NAME} is damaged"):
        fstag.train(make_model(), source, tmp_path, QUICK)


@pytest.fixture
def fresh_accelerate():
    """As in a program that has made no Accelerator yet."""

    def reset():
        AcceleratorState._reset_state(reset_partial_state=True)
        GradientState._reset_state()

    reset()
    yield
    reset()


@pytest.mark.usefixtures("fresh_accelerate")
def test_training_and_the_callers_accelerator_leave_each_other_alone(make_model, source):
    before, inside, settings = make_model(), make_model(), replace(QUICK, steps=2)
    fstag.train(before, source, None, settings)
    accelerator = Accelerator(mixed_precision="bf16", gradient_accumulation_steps=4)
    with accelerator.accumulate():
        fstag.train(inside, source, None, settings)
        assert not accelerator.sync_gradients
    assert (accelerator.gradient_accumulation_steps, accelerator.mixed_precision) == (4, "bf16")
    assert_equal_weights(inside, before)
    assert inside.transitions.table.any()
