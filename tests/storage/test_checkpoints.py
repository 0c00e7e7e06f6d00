import json
import shutil
from pathlib import Path

import pytest
import torch
from accelerate.state import AcceleratorState
from safetensors.torch import load_file, save_file
from transformers import AutoModel, AutoTokenizer, Trainer, TrainingArguments, pipeline

import fstag
from fstag.models.serving.onnx import graphs
from fstag.storage import saving, writing
from tests.tiny import ENCODERS, FORMAT_1_KINDS, KINDS, SUPPORT, assert_same, toy_examples

STORED = Path(__file__).parents[1] / "stored"
TEXTS = ["go to Rome on friday", "a ticket to Cape Town"]


def tag(model, **options):
    return pipeline("few-shot-tagging", model=model, **options)(TEXTS, support=SUPPORT)


@pytest.mark.parametrize("kind, family", [*zip(KINDS, ENCODERS, strict=True), ("dcen", "bert")])
def test_every_perturbed_parameter_survives_saving(make_model, tmp_path, kind, family):
    model = make_model(kind, family)
    with torch.no_grad():
        for weight in model.parameters():
            weight.add_(0.05 * torch.randn_like(weight))
    model.save_pretrained(tmp_path)
    loaded = AutoModel.from_pretrained(tmp_path)
    assert type(loaded) is type(model)
    torch.testing.assert_close(loaded.state_dict(), model.state_dict(), atol=0, rtol=0)
    torch.testing.assert_close(dict(loaded.named_buffers()), dict(model.named_buffers()))
    assert tag(loaded) == tag(model)


def test_wrapping_keeps_the_encoders_weights(make_model, encoder):
    wrapped, plain = make_model().encoder.state_dict(), AutoModel.from_pretrained(encoder()).state_dict()
    assert all(torch.equal(weight, plain[name]) for name, weight in wrapped.items())


def test_a_checkpoint_is_complete_and_holds_no_code_pickle_or_path(toy_checkpoint, tmp_path):
    pipeline("few-shot-tagging", model=toy_checkpoint, support=SUPPORT).save_pretrained(tmp_path)
    names = {"README.md", "config.json", "model.safetensors", "tagger.json", "tokenizer.json", "tokenizer_config.json"}
    assert {path.name for path in tmp_path.iterdir()} == names
    for name in names:
        data = (tmp_path / name).read_bytes()
        assert str(tmp_path.parent).encode() not in data and b"custom_pipelines" not in data and b"auto_map" not in data
    config = json.loads((tmp_path / "config.json").read_text())
    assert config["format_version"] == 5 and set(fstag.KernelCRFConfig.settings()) <= config.keys()
    assert AutoTokenizer.from_pretrained(tmp_path).is_fast
    card = (tmp_path / "README.md").read_text()
    assert all(heading in card for heading in ("## Use", "## Training data", "## Scores", "## Limits", "| default |"))


@pytest.mark.parametrize("name", ["head.bias", "transitions.table", "encoder.embeddings.LayerNorm.bias"])
def test_a_missing_tensor_is_refused(toy_checkpoint, tmp_path, name):
    folder = shutil.copytree(toy_checkpoint, tmp_path / "copy")
    weights = {key: value.clone() for key, value in load_file(folder / "model.safetensors").items() if key != name}
    save_file(weights, folder / "model.safetensors", metadata={"format": "pt"})
    for load in (AutoModel.from_pretrained, tag):
        with pytest.raises(ValueError, match=f"lacks the tensors.*{name}"):
            load(str(folder))


def test_a_plain_encoder_or_another_model_is_refused(encoder, toy_checkpoint):
    with pytest.raises(ValueError, match="BertModel is not a trained few-shot tagger"):
        tag(encoder())
    with pytest.raises(ValueError, match="holds a 'bert' model"):
        fstag.DCENForFewShotTagging.from_pretrained(encoder())
    with pytest.raises(ValueError, match="holds a 'fstag-kernel' model"):
        fstag.DCENForFewShotTagging.from_pretrained(toy_checkpoint)


def test_a_later_format_and_unknown_settings_are_refused(toy_checkpoint, tmp_path):
    with pytest.raises(TypeError, match="decodr"):
        fstag.KernelCRFForFewShotTagging.from_pretrained(toy_checkpoint, decodr="rule")
    assert AutoModel.from_pretrained(toy_checkpoint, decoder="rule").config.decoder == "rule"
    config = shutil.copytree(toy_checkpoint, tmp_path / "copy") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"format_version": 99, "new_setting": 1}))
    with pytest.raises(ValueError, match="format version 99.*upgrade"):
        AutoModel.from_pretrained(config.parent)


def test_a_checkpoint_that_the_trainer_saved_loads(toy_checkpoint, tmp_path):
    model = AutoModel.from_pretrained(toy_checkpoint)
    trainer = Trainer(model, TrainingArguments(str(tmp_path), use_cpu=True), processing_class=model.tokenizer)
    try:
        for _ in range(2):
            trainer.save_model()
    finally:
        AcceleratorState._reset_state(reset_partial_state=True)
    assert tag(str(tmp_path)) == tag(toy_checkpoint)


def test_the_pipeline_takes_transformers_own_keywords_but_no_typo(toy_checkpoint):
    assert tag(toy_checkpoint, num_workers=2, torch_dtype=torch.float32) == tag(toy_checkpoint)
    assert pipeline("few-shot-tagging", model=toy_checkpoint, torch_dtype="bfloat16").model.dtype == torch.bfloat16
    with pytest.raises(TypeError, match="num_wrokers"):
        tag(toy_checkpoint, num_wrokers=2)


def test_a_failed_save_leaves_the_old_checkpoint(toy_checkpoint, make_model, tmp_path, monkeypatch):
    folder = shutil.copytree(toy_checkpoint, tmp_path / "copy")
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    monkeypatch.setattr(writing, "model_card", lambda *arguments: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        make_model("dcen").save_pretrained(folder)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before


def test_the_compact_form_gives_the_trained_model(make_model, encoder, tmp_path):
    model = make_model("dcen")
    settings = fstag.TrainingSettings(steps=5, low_rank=2, encoder_rate=1e-2, progress=False)
    result = fstag.train(model, fstag.FreshEpisodes(toy_examples(40)), None, settings)
    model.config.encoder_source = {"id": encoder(), "revision": "main"}
    saving.save_compact(model, result.update, tmp_path)
    torch.testing.assert_close(AutoModel.from_pretrained(tmp_path).state_dict(), model.state_dict())
    halved = AutoModel.from_pretrained(tmp_path, torch_dtype=torch.bfloat16, device_map="auto")
    assert halved.dtype == torch.bfloat16
    tensors = {name: each.clone() for name, each in load_file(tmp_path / "update.safetensors").items()}
    layer = next(name for name in tensors if name.endswith(".up")).removesuffix("up")
    for lost in ("scale.", layer):
        kept = {name: each for name, each in tensors.items() if not name.startswith(lost)}
        save_file(kept, tmp_path / "update.safetensors", metadata={"layers": str(len(result.update))})
        with pytest.raises(ValueError, match="lacks"):
            AutoModel.from_pretrained(tmp_path)


@pytest.mark.parametrize("kind", FORMAT_1_KINDS)
def test_checkpoints_of_format_1_keep_their_scores(kind):
    """Never regenerate these files: they stand for what users have stored."""
    wanted = json.loads((STORED / "format-1" / "results.json").read_text())
    assert any(wanted[kind])
    assert_same(pipeline("few-shot-tagging", model=str(STORED / "format-1" / kind))(wanted["texts"]), wanted[kind])


@pytest.mark.parametrize("backend, tolerance", [("onnx", 1e-4), ("onnx-int8", 5e-3)])
def test_an_export_of_format_1_keeps_its_graphs_and_scores(backend, tolerance, monkeypatch):
    """Never regenerate these files. Rounding to 8 bits can magnify a difference between processors."""
    monkeypatch.delattr(graphs, "convert")
    wanted = json.loads((STORED / "format-1" / "export-results.json").read_text())
    assert any(wanted[backend])
    tagger = pipeline("few-shot-tagging", model=str(STORED / "format-1" / "export"), backend=backend)
    assert_same(tagger(wanted["texts"]), wanted[backend], tolerance)


@pytest.mark.parametrize("version", [2, 3, 4])
def test_adapted_taggers_keep_their_scores(version):
    """Never regenerate these files. That of format 3 has a rescorer, and that of 4 is an EvidenceCRF."""
    folder = STORED / f"format-{version}"
    wanted = json.loads((folder / "adapted-results.json").read_text())
    assert any(wanted["adapted"])
    assert_same(pipeline("few-shot-tagging", model=str(folder / "adapted"))(wanted["texts"]), wanted["adapted"])


@pytest.mark.parametrize("folder", ["format-4/adapted", "format-5/records"])
def test_stored_taggers_keep_their_records(folder):
    """Never regenerate these files. Format 4 has no settings for records, and format 5 has some of its own."""
    stored = json.loads((STORED / folder).with_name("records-results.json").read_text())
    found = fstag.load(STORED / folder, backend="torch").extract(
        stored["texts"], labels=stored["labels"], now=stored["now"]
    )
    assert any(one["data"]["trip"] for one in found)
    assert_same(*([one["entities"] for one in side] for side in (found, stored["records"])))
    for one, wanted in zip(found, stored["records"], strict=True):
        assert (one["data"], one["review"]) == (wanted["data"], wanted["review"])
        assert one["doubt"] == pytest.approx(wanted["doubt"], abs=1e-3)


@pytest.mark.parametrize(
    "records, cause",
    [
        ({"sure": 2}, "sure must be between"),
        ({"most_units": 0.5}, "whole number for most_units"),
        ({"shure": 0.5}, "a key of records"),
    ],
)
def test_bad_settings_for_records_are_named(records, cause):
    with pytest.raises(fstag.InputError, match=cause):
        fstag.EvidenceCRFConfig(records=records)


@pytest.mark.parametrize("backend", ["torch", "onnx"])
def test_an_export_of_format_2_keeps_its_labels_rules_and_scores(backend, monkeypatch):
    """Never regenerate these files."""
    monkeypatch.delattr(graphs, "convert")
    wanted = json.loads((STORED / "format-2" / "results.json").read_text())
    found = pipeline("few-shot-tagging", model=str(STORED / "format-2" / "kernel"), backend=backend)(wanted["texts"])
    assert_same(found, wanted["kernel"])
    entities = [entity for spans in found for entity in spans]
    assert {entity["entity_group"] for entity in entities} == {"city", "date", "booking"}
    assert [entity["value"] for entity in entities if "value" in entity] == ["Kaapstad"]
