"""Saving among other files, and loading what is incomplete or damaged."""

import errno
import json
import os
import shutil
import stat
from types import SimpleNamespace

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModel, pipeline

import fstag
from tests.tiny import ROOT, SUPPORT, toy_examples

BARE = {"README.md", "config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"}
INTENTS = {"intents.safetensors", "intents_config.json", "intents_tokenizer.json"}
FORMAT_1 = ROOT / "tests" / "stored" / "format-1"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def model(toy_checkpoint):
    return AutoModel.from_pretrained(toy_checkpoint)


@pytest.fixture(scope="module")
def full_export(toy_checkpoint, encoder, tmp_path_factory):
    """A checkpoint with every kind of file."""
    model, folder = AutoModel.from_pretrained(toy_checkpoint), tmp_path_factory.mktemp("full")
    model.config.intents = {"encoder": encoder()}
    support = [
        {"text": "fly to Oslo", "spans": [[7, 11, "city"]], "intent": "fly"},
        {"text": "hi", "spans": [], "intent": "greet"},
    ]
    fstag.Tagger(model, support=support).export(folder)
    graphs = {name for name in contents(folder) if name.endswith(".onnx")}  # the tagger's, and that of its intents
    beside_them = {f"{name}.xxh128" for name in graphs} | {"intents_runtime.safetensors"}
    assert len(graphs) == 2 and contents(folder).keys() == BARE | INTENTS | {"tagger.json"} | graphs | beside_them
    return folder


@pytest.fixture
def full(full_export, tmp_path):
    return shutil.copytree(full_export, tmp_path / "full")


def test_a_users_files_stay_beside_a_checkpoint(model, tmp_path):
    names = ["README.md", "model.safetensors.bak", "encoder-mine.onnx", "model-1-of-2.safetensors", "intents.txt"]
    for name in names:
        (tmp_path / name).write_text("mine")
    for _ in range(2):
        with pytest.warns(UserWarning, match="README.md that may hold your own words"):
            model.save_pretrained(tmp_path)
    assert contents(tmp_path).keys() == BARE.union(names)
    assert all((tmp_path / name).read_text() == "mine" for name in names)
    AutoModel.from_pretrained(tmp_path)


@pytest.mark.parametrize(
    "name, content",
    [
        ("config.json", '{"model_type": "bert"}'),
        ("config.json", '{"port": 80}'),
        ("config.json", "[1]"),
        ("config.json", "// not JSON"),
        ("model.safetensors", "mine"),
        ("tokenizer.json", "{}"),
        ("tokenizer_config.json", "{}"),
        ("tagger.json", "{}"),
    ],
)
def test_another_programs_file_is_refused_and_nothing_changes(model, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(fstag.InputError, match=f"holds a {name} that is not part of an fstag checkpoint"):
        model.save_pretrained(tmp_path)
    assert contents(tmp_path) == {name: content.encode()}


def test_a_program_may_save_the_tokenizer_or_the_config_itself(model, tmp_path):
    for name, part in {"tokenizer": model.tokenizer, "config": model.config}.items():
        part.save_pretrained(tmp_path / name)
        model.save_pretrained(tmp_path / name)
        part.save_pretrained(tmp_path / name)
        model.save_pretrained(tmp_path / name)
        assert contents(tmp_path / name).keys() == BARE


def test_a_card_is_renewed_until_it_is_edited(model, make_model, tmp_path):
    card = tmp_path / "README.md"
    make_model("dcen").save_pretrained(tmp_path)
    card.write_bytes(card.read_bytes().replace(b"\n", b"\r\n"))
    model.save_pretrained(tmp_path)
    fresh = card.read_text()
    assert "KernelCRF" in fresh
    for edited in (fresh + "\nAsk us first.\n", fresh.replace("tags:", "license: mit\ntags:")):
        card.write_text(edited)
        with pytest.warns(UserWarning, match="left as it is"):
            model.save_pretrained(tmp_path)
        assert card.read_text() == edited


@pytest.mark.filterwarnings("ignore:.*left as it is")
@pytest.mark.parametrize("earlier", ["export", "export of format 1", "shards"])
def test_nothing_of_an_earlier_checkpoint_stays(model, full, tmp_path, earlier):
    folder = full if earlier == "export" else tmp_path / "earlier"
    if earlier == "export of format 1":
        shutil.copytree(FORMAT_1 / "export", folder)
    elif earlier == "shards":
        fstag.Tagger(model, support=SUPPORT).save_pretrained(folder, max_shard_size="30kB")
        assert "model.safetensors" not in contents(folder)
    assert fstag.Tagger(AutoModel.from_pretrained(folder)).support
    model.save_pretrained(folder)
    assert contents(folder).keys() == BARE and fstag.Tagger(AutoModel.from_pretrained(folder)).support == []


def test_a_checkpoint_can_be_saved_over_itself(full):
    tagger = fstag.Tagger(AutoModel.from_pretrained(full), backend="torch")
    tagger.save_pretrained(full)
    assert contents(full).keys() == BARE | INTENTS | {"tagger.json"}
    assert fstag.Tagger(AutoModel.from_pretrained(full)).parse("go to rome") == tagger.parse("go to rome")


def test_a_training_run_does_not_inherit_a_support(make_model, full):
    (full / "config.json").unlink()
    (full / "README.md").unlink()
    with pytest.raises(fstag.InputError, match="in the way of the checkpoint"):
        settings = fstag.TrainingSettings(steps=1, progress=False)
        fstag.train(make_model(), fstag.FreshEpisodes(toy_examples(40)), full, settings)


def test_an_export_can_leave_the_support_out(toy_checkpoint, tmp_path):
    tagger = pipeline("few-shot-tagging", model=toy_checkpoint, support=["wire it to [Zanzibar](city)"])
    for included in (True, False):
        tagger.export(tmp_path, include_support=included)
        assert any(b"Zanzibar" in data for data in contents(tmp_path).values()) == included


def test_a_list_of_files_reaches_nothing_outside_its_folder(model, full, tmp_path):
    (tmp_path / "outside.txt").write_text("mine")
    config = json.loads((full / "config.json").read_text())
    config["_files"] += ["../outside.txt", str(tmp_path / "outside.txt")]
    (full / "config.json").write_text(json.dumps(config))
    model.save_pretrained(full)
    assert (tmp_path / "outside.txt").exists()


@pytest.mark.parametrize("umask", [0o022, 0o077])
def test_weights_get_the_mode_of_the_files_beside_them(full, tmp_path, umask):
    earlier = os.umask(umask)
    try:
        fstag.Tagger(AutoModel.from_pretrained(full)).save_pretrained(tmp_path / "saved")
    finally:
        os.umask(earlier)
    assert {stat.S_IMODE(path.stat().st_mode) for path in (tmp_path / "saved").iterdir()} == {0o666 & ~umask}


def test_every_missing_file_is_named_but_the_card_is_not_needed(full, tmp_path):
    (full / "README.md").unlink()
    AutoModel.from_pretrained(full)
    for name in contents(full):
        (full / name).rename(tmp_path / name)
        with pytest.raises(fstag.InputError, match=f"(lacks its|has no) {name}"):
            fstag.KernelCRFForFewShotTagging.from_pretrained(full)
        (tmp_path / name).rename(full / name)


@pytest.mark.parametrize("name", ["tokenizer.json", "tokenizer_config.json", "model.safetensors"])
def test_a_file_missing_from_format_1_is_named(tmp_path, name):
    folder = shutil.copytree(FORMAT_1 / "kernel", tmp_path / "copy", ignore=shutil.ignore_patterns(name))
    with pytest.raises((fstag.InputError, OSError), match=name):
        AutoModel.from_pretrained(folder)


@pytest.mark.parametrize("name", sorted(BARE - {"README.md", "config.json"} | INTENTS | {"tagger.json"}))
def test_a_file_cut_short_is_named(full, name):
    (full / name).write_bytes((full / name).read_bytes()[:-20])
    with pytest.raises(fstag.InputError, match=f"{name} is damaged"):
        fstag.Tagger(AutoModel.from_pretrained(full), backend="torch").parse("hi")


@pytest.mark.parametrize(
    "change, message",
    [
        (lambda weight: weight.index_fill(0, torch.tensor([9]), torch.nan), "model.safetensors is damaged.*not finite"),
        (lambda weight: weight[:-1].clone(), "misfits the tensors"),
    ],
)
def test_damaged_weights_are_refused_on_loading(full, change, message):
    weights, name = load_file(full / "model.safetensors"), "encoder.embeddings.word_embeddings.weight"
    weights = {key: change(weight) if key == name else weight.clone() for key, weight in weights.items()}
    save_file(weights, full / "model.safetensors", metadata={"format": "pt"})
    with pytest.raises(fstag.InputError, match=message):
        AutoModel.from_pretrained(full)


def test_a_write_that_fails_names_the_folder_and_keeps_the_old_checkpoint(model, full):
    resource = pytest.importorskip("resource")
    before, limits = contents(full), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        with pytest.raises(OSError) as caught:
            model.save_pretrained(full)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (caught.value.errno, caught.value.filename) == (errno.EFBIG, str(full)) and contents(full) == before


def test_too_little_room_is_seen_before_anything_is_written(model, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(total=10**9, free=1000))
    with pytest.raises(OSError, match="No space left on device: the weights need 0.1 MB"):
        model.save_pretrained(tmp_path / "new")
    assert not (tmp_path / "new").exists()
