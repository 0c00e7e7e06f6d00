"""`fstag.load`, runtime-only exports, and pickling."""

import json
import logging
import pickle
import shutil
import zipfile

import datasets
import pytest
import torch
from transformers import AutoModel, PreTrainedModel, pipeline

import fstag
from fstag.models.serving.onnx import graphs
from fstag.runtime import layout
from fstag.storage import sentence_encoders
from tests.tiny import ROOT, SUPPORT, assert_same

TEXTS = ["go to Rome on friday", "a ticket to Cape Town", "la " * 70]
INTENTS = [{"text": text, "spans": [], "intent": intent} for text, intent in (("go on", "go"), ("thanks", "thank"))]
TRAINING_LIBRARIES = ("accelerate", "datasets", "evaluate", "onnx", "pandas", "peft", "torch", "transformers")
WITHOUT_THEM = f"import sys; sys.modules.update(dict.fromkeys({TRAINING_LIBRARIES}))\n"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FSTAG_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="module")
def source(make_tagger, encoder):
    settings = {"word_shapes": True, "intents": {"encoder": encoder("distilbert"), "int8": True}}
    return make_tagger("evidence", "mpnet", settings, support=[*SUPPORT, *INTENTS], backend="torch")


@pytest.fixture
def saved(source, tmp_path):
    source.save_pretrained(tmp_path / "saved")
    return tmp_path / "saved"


@pytest.fixture(scope="module")
def deployed(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("deployed")
    source.export(folder, int8=True, runtime_only=True)
    return folder


def test_a_second_load_tags_and_parses_with_no_training_library(source, saved, run_python, caplog):
    with caplog.at_level(logging.INFO, "fstag"):
        assert fstag.load(saved).parse("go")["intent_ranking"]
    assert ["first use" in message for message in caplog.messages] == [True, True]
    program = f"import fstag, json; print(json.dumps(fstag.load({str(saved)!r}).parse({TEXTS})))"
    found, wanted = json.loads(run_python("-c", WITHOUT_THEM + program)), source.parse(TEXTS)
    assert any(one["entities"] for one in wanted)
    assert_same(*([one["entities"] for one in side] for side in (found, wanted)))
    assert [one["intent"] for one in found] == [pytest.approx(one["intent"], abs=1e-3) for one in wanted]


def test_it_shares_its_graph_with_the_pipeline_and_follows_changed_files(saved, cache):
    wanted = pipeline("few-shot-tagging", model=str(saved), backend="onnx")(TEXTS)
    assert fstag.load(saved)(TEXTS) == wanted and len(list(cache.glob("*.onnx"))) == 1
    earlier, model = fstag.load(saved), AutoModel.from_pretrained(saved)
    model.head.odds_bias.data += 1
    fstag.Tagger(model).save_pretrained(saved)
    assert fstag.load(saved)(TEXTS) != wanted == earlier(TEXTS)
    with pytest.raises(fstag.InputError, match="changed or removed since it was loaded"):
        earlier.save_pretrained(saved)


@pytest.mark.parametrize("pattern", ["*.onnx", "*.safetensors", "*.xxh128"])
def test_a_damaged_cache_is_mended(saved, cache, pattern):
    wanted = fstag.load(saved)(TEXTS)
    (damaged,) = cache.glob(pattern)
    damaged.write_bytes(damaged.read_bytes()[:20])
    assert fstag.load(saved)(TEXTS) == wanted and damaged.stat().st_size > 20


def test_it_takes_paths_and_saves_and_adapts_like_any_tagger(saved, tmp_path):
    (tmp_path / "support.txt").write_text("\n".join(SUPPORT))
    tagger = fstag.load(saved, support=tmp_path / "support.txt", threshold=0.05)
    tagger.save_pretrained(tmp_path / "again")
    assert fstag.load(tmp_path / "again")(TEXTS) == tagger(TEXTS)
    adapted = fstag.adapt(tagger, steps=3, progress=False)
    adapted.save_pretrained(tmp_path / "adapted")
    assert adapted.backend == "torch" and adapted(TEXTS) != tagger(TEXTS)
    assert_same(fstag.load(tmp_path / "adapted")(TEXTS), adapted(TEXTS))
    with pytest.raises(fstag.InputError, match="on what it has learned"):
        fstag.load(tmp_path / "adapted").cross_validate()


@pytest.mark.parametrize(
    "folder, results, key",
    [
        ("format-1/dcen", "results.json", "dcen"),
        ("format-2/kernel", "results.json", "kernel"),
        ("format-3/adapted", "adapted-results.json", "adapted"),
        ("format-4/adapted", "adapted-results.json", "adapted"),
        ("format-4/runtime-only", "runtime-only-results.json", "runtime-only"),
    ],
)
def test_other_models_and_earlier_formats_keep_their_results(folder, results, key):
    """Never regenerate these files. The export's wheel, which only its Dockerfile reads, was emptied to save room."""
    path = ROOT / "tests" / "stored" / folder
    wanted = json.loads(path.with_name(results).read_bytes())
    assert_same(fstag.load(path)(wanted["texts"]), wanted[key])


@pytest.mark.parametrize(
    "name, options, message",
    [("large", {}, "no bundled checkpoint"), (".", {}, "has no config.json"), ("base", {"backend": "x"}, "backend")],
)
def test_what_cannot_be_loaded_is_named(name, options, message):
    with pytest.raises(fstag.InputError, match=message):
        fstag.load(name, **options)


def test_a_runtime_only_export_holds_each_encoder_once_and_runs_from_its_own_wheel(
    source, deployed, tmp_path, run_python
):
    names = {path.name for path in deployed.iterdir()}
    assert {"Dockerfile", "requirements.txt"} < names and sum(name.endswith("-int8.onnx") for name in names) == 2
    assert not names & {"model.safetensors", layout.INTENTS_WEIGHTS_NAME}
    wheel, *pinned = (deployed / "requirements.txt").read_text().split()
    required = {line.partition("==")[0] for line in pinned}
    assert "onnxruntime" in required and not required & set(TRAINING_LIBRARIES)
    zipfile.ZipFile(deployed / wheel).extractall(tmp_path / "site")
    arguments = ["fstag", "tag", "--model", str(deployed), "--intents", "--json", *TEXTS]
    program = f"sys.argv = {arguments}; import fstag.cli.main as cli; assert 'site' in cli.__file__; cli.main()"
    offline = {"PYTHONPATH": str(tmp_path / "site"), "HF_HUB_OFFLINE": "1"}
    lines = run_python("-c", WITHOUT_THEM + program, cwd=tmp_path, **offline).splitlines()
    assert not (tmp_path / "cache").exists()
    wanted = fstag.Tagger(source.model, support=source.schema, backend="onnx-int8")(TEXTS)
    assert_same([json.loads(line)["entities"] for line in lines], wanted)


def test_a_runtime_only_export_says_what_it_lacks(deployed, make_tagger, tmp_path):
    for ask in (
        lambda: AutoModel.from_pretrained(deployed),
        lambda: fstag.load(deployed).model,
        lambda: fstag.load(deployed, backend="onnx"),
        lambda: fstag.load(deployed, backend="torch"),
    ):
        with pytest.raises(fstag.InputError, match="is a runtime-only export"):
            ask()
    with pytest.raises(fstag.InputError, match="only an EvidenceCRF runs without torch"):
        make_tagger("dcen").export(tmp_path / "out", runtime_only=True)


@pytest.mark.parametrize("pattern", ["encoder-*.onnx", "*runtime.safetensors"])
def test_a_damaged_file_of_an_export_is_named(deployed, tmp_path, pattern):
    for number, sound in enumerate(deployed.glob(pattern)):
        path = shutil.copytree(deployed, tmp_path / str(number)) / sound.name
        path.write_bytes(sound.read_bytes()[:-100])
        with pytest.raises(fstag.InputError, match=f"{sound.name} is damaged"):
            fstag.load(path.parent).parse("go")


def test_a_full_export_converts_nothing_and_is_still_a_model(source, tmp_path, monkeypatch):
    source.export(tmp_path / "out", int8=True)
    monkeypatch.delattr(graphs, "convert")
    light, whole = fstag.load(tmp_path / "out"), pipeline("few-shot-tagging", model=str(tmp_path / "out"))
    assert light.backend == whole.backend == "onnx-int8" and light.parse(TEXTS) == whole.parse(TEXTS)


def test_a_pickled_tagger_is_small_and_serves_other_processes(saved):
    tagger = fstag.load(saved, labels=["airline"], threshold=0.05)
    wanted, pickled = tagger(TEXTS), pickle.dumps(tagger)
    assert len(pickled) < 5000 and pickle.loads(pickled)(TEXTS) == wanted
    rows = datasets.Dataset.from_dict({"text": TEXTS}).map(lambda row: {"spans": tagger(row["text"])}, num_proc=2)
    assert_same(list(rows["spans"]), wanted)


def test_the_hub_options_hold_for_the_sentence_encoder(make_tagger, tmp_path, monkeypatch):
    def refuse(name, hub):
        raise LookupError(hub)

    make_tagger("evidence", settings={"intents": {"encoder": "a/b"}}).save_pretrained(tmp_path / "bare")
    monkeypatch.setattr(sentence_encoders, "load_encoder", refuse)
    options = {"token": "secret", "local_files_only": True, "cache_dir": str(tmp_path)}
    through_pipeline = pipeline("few-shot-tagging", model=AutoModel.from_pretrained(tmp_path / "bare", **options))
    for tagger in (fstag.load(tmp_path / "bare", **options), through_pipeline):
        with pytest.raises(LookupError) as raised:
            tagger.parse("go", support=INTENTS)
        assert raised.value.args[0] == options | {"revision": None}


def test_loading_asks_for_no_kernels(saved, encoder, monkeypatch):
    asked = []
    monkeypatch.setattr(PreTrainedModel, "set_use_kernels", lambda model, wanted, *rest: asked.append(wanted))
    AutoModel.from_pretrained(saved)
    fstag.EvidenceCRFForFewShotTagging.from_encoder_pretrained(encoder())
    assert asked == [False, False]


def test_int8_rounds_a_large_table_of_pieces(make_model):
    encoder = make_model().encoder
    encoder.resize_token_embeddings(4000, mean_resizing=False)
    table = encoder.get_input_embeddings().weight
    assert len(graphs.convert(encoder, int8=True)) < table.nbytes / 2
    assert graphs.agrees(graphs.Session(graphs.convert(encoder, int8=True)), encoder, int8=True)
    assert table.dtype == torch.float32
