"""Each fast path against the plain one."""

import pickle
import shutil
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
import torch
from transformers import pipeline

import fstag
from fstag.core.words import split_words
from fstag.encoding.table import PieceTable
from fstag.models.serving import snapshot
from fstag.models.serving.onnx import graphs
from fstag.models.serving.onnx.int8 import quantize
from fstag.runtime import cache as graph_cache
from fstag.runtime.session import INPUTS, ConversionError, Session
from tests.tiny import ENCODERS, KINDS, ROOT, SUPPORT, assert_same

TEXTS = ["go to Cape Town for Monday", "hi", "la " * 100, "fly to Lima", "go to Rome", "so it is"]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FSTAG_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def conversions(monkeypatch):
    calls, convert = [], graphs.convert
    monkeypatch.setattr(graphs, "convert", lambda *arguments: calls.append(1) or convert(*arguments))
    return calls


def cut_short(data):
    return data[:1000]


def overwritten(data, byte=b"\xff"):
    """Inside the word embeddings, where the file still parses."""
    table = max(onnx.load_from_string(data).graph.initializer, key=lambda tensor: len(tensor.raw_data))
    start = data.index(table.raw_data) + 1024
    return data[:start] + byte * 4096 + data[start + 4096 :]


def zeroed(data):
    return overwritten(data, b"\0")


@pytest.mark.parametrize("kind, family", [*zip(KINDS, ENCODERS, strict=True)])
def test_onnx_gives_torchs_results(make_tagger, kind, family):
    fast, plain = (make_tagger(kind, family, support=SUPPORT, backend=backend) for backend in ("onnx", "torch"))
    assert_same(fast(TEXTS), plain(TEXTS))
    assert (fast.backend, plain.backend) == ("onnx", "torch")


@pytest.mark.parametrize("family", ENCODERS)
def test_int8_stays_close_and_ignores_the_batch(make_model, family):
    model = make_model("proto", family)  # its features are the encoder's own vectors
    exact, rounded = (model._snapshot(backend).network for backend in ("torch", "onnx-int8"))

    def vectors(network, texts):
        table, passages = PieceTable(network.splitter), network.splitter.passages
        words = [word for text in texts for each in passages(text, split_words(text)) for word in table.add(each)]
        return torch.from_numpy(network.encode(table)[words])

    together = vectors(rounded, TEXTS)
    assert torch.equal(together, torch.cat([vectors(rounded, [text]) for text in TEXTS]))
    assert 1e-4 < (together - vectors(exact, TEXTS)).abs().max() < 0.15


@pytest.mark.parametrize("family, heads, fused", [*((family, 2, 2) for family in ENCODERS[:4]), ("bert", 4, 0)])
def test_int8_has_one_step_for_attention_unless_that_would_change_the_result(make_model, family, heads, fused):
    encoder = make_model(family=family).encoder
    encoder.config.num_attention_heads = heads  # the layers keep their two
    steps = [node.op_type for node in onnx.load_from_string(graphs.convert(encoder, int8=True)).graph.node]
    assert (steps.count("MultiHeadAttention"), steps.count("Softmax")) == (fused, 2 - fused)


def test_int8_products_do_not_saturate_on_any_processor():
    """Two neighbouring products of the largest values pass 16 bits, in which x86 without VNNI would add them."""
    helper, ids = onnx.helper, np.zeros((1, 4), np.int64)
    nodes = [helper.make_node("Gather", ["table", INPUTS[0]], ["x"]), helper.make_node("MatMul", ["x", "w"], ["y"])]
    ones = [onnx.numpy_helper.from_array(np.ones((64, 64), np.float32), name) for name in ("table", "w")]
    given = helper.make_tensor_value_info(INPUTS[0], onnx.TensorProto.INT64, ids.shape)
    result = helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, None)
    graph = helper.make_graph(nodes, "product", [given], [result], ones)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
    session = Session(quantize(model.SerializeToString(), (ids, ids, ids)))
    np.testing.assert_allclose(session(ids, ids, ids), np.full((1, 4, 64), 64.0), rtol=1e-6)


def test_a_conversion_warns_of_nothing(make_tagger):
    model = make_tagger().model
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        fstag.Tagger(model, support=SUPPORT, backend="onnx-int8")(TEXTS)
    assert [str(warning.message) for warning in caught] == []


def test_a_conversion_happens_once_and_a_damaged_one_is_redone(make_tagger, cache, conversions):
    with ThreadPoolExecutor(3) as pool:
        models = [make_tagger().model for _ in range(3)]
        first, *others = pool.map(lambda model: fstag.Tagger(model, support=SUPPORT, backend="onnx")(TEXTS), models)
    assert others == [first] * 2 and len(conversions) == 1
    (graph,) = cache.glob("*.onnx")
    for count, damage in enumerate((cut_short, overwritten, zeroed), 2):
        graph.write_bytes(damage(graph.read_bytes()))
        assert make_tagger(support=SUPPORT, backend="onnx")(TEXTS) == first and len(conversions) == count


def test_no_writable_cache_is_needed(make_tagger, cache):
    cache.write_text("a file where the folder should be")
    assert_same(make_tagger(support=SUPPORT, backend="onnx")(TEXTS), make_tagger(support=SUPPORT)(TEXTS))


@pytest.mark.parametrize("backend", ["torch", "onnx"])
@pytest.mark.parametrize("kind", ["kernel", "evidence"])
def test_a_tagger_keeps_the_weights_and_settings_that_it_was_made_with(make_tagger, kind, backend):
    model = make_tagger(kind).model
    wanted, tagger = (fstag.Tagger(model, support=SUPPORT, backend=backend) for _ in range(2))
    wanted = wanted(TEXTS)
    with torch.no_grad():
        for weight in model.parameters():
            weight += 0.1 * torch.randn_like(weight)
    model.config.threshold = 1.0
    assert tagger(TEXTS) == wanted != tagger.with_model(model)(TEXTS)


def test_a_tagger_whose_model_was_trained_since_is_not_stored(make_tagger, tmp_path):
    following = make_tagger(support=SUPPORT)
    outdated = following.tagger
    following.model.train().eval()
    for store in (lambda: outdated.save_pretrained(tmp_path), lambda: pickle.dumps(outdated)):
        with pytest.raises(fstag.InputError, match="trained since the tagger was made"):
            store()
    assert pickle.loads(pickle.dumps(following))(TEXTS) == outdated(TEXTS)


@pytest.mark.parametrize("change", ["trained", "loaded", "replaced"])
def test_a_pipeline_follows_its_model(make_tagger, change):
    tagger, other = make_tagger(support=SUPPORT), make_tagger(support=SUPPORT, change=lambda it: it.head.bias.neg_())
    assert tagger(TEXTS) != other(TEXTS)
    if change == "trained":
        tagger.model.train()
        tagger(TEXTS)
        tagger.model.head.bias.data.neg_()
        tagger.model.eval()
    elif change == "loaded":
        tagger.model.load_state_dict(other.model.state_dict())
    else:
        tagger.model = other.model
    assert tagger(TEXTS) == other(TEXTS)


def test_the_cache_drops_its_oldest_graph(make_tagger, cache, monkeypatch):
    monkeypatch.setattr(graph_cache, "CACHE_BYTES", 1)
    for family in ("bert", "distilbert"):
        make_tagger(family=family, support=SUPPORT, backend="onnx")("hi")
    assert len(list(cache.glob("*.onnx"))) == 1


def test_auto_runs_torch_where_the_conversion_fails(make_tagger, monkeypatch):
    def fail(encoder):
        raise ConversionError("no graph")

    monkeypatch.setattr(snapshot, "_WORTH_CONVERTING", range(10**9))
    assert make_tagger().backend == "onnx"
    monkeypatch.setattr(graphs, "export_encoder", fail)
    with pytest.warns(UserWarning, match="running it in torch"):
        assert make_tagger(family="roberta").backend == "torch"


@pytest.mark.parametrize("backend", ["onnx", "onnx-int8"])
def test_an_export_serves_any_later_support_without_converting(toy_checkpoint, tmp_path, conversions, backend):
    source = pipeline("few-shot-tagging", model=toy_checkpoint, backend="torch" if backend == "onnx" else backend)
    wanted = [source(TEXTS, support=support) for support in (SUPPORT, ["[go](verb) to [la la](song) [on](word)"])]
    source.export(tmp_path / "exported", int8=backend == "onnx-int8")
    conversions.clear()
    loaded = pipeline("few-shot-tagging", model=str(tmp_path / "exported"))
    assert loaded.backend == backend
    assert_same(loaded(TEXTS, support=SUPPORT, batch_size=2), wanted[0])
    assert_same(loaded(TEXTS, support=["[go](verb) to [la la](song) [on](word)"]), wanted[1])
    assert not conversions and not (backend == "onnx" and (tmp_path / "cache").exists())


@pytest.mark.parametrize("version", [1, 2, 4])
def test_a_damaged_exported_graph_is_named(toy_checkpoint, tmp_path, version):
    folder = tmp_path / "exported"
    if version < 4:
        shutil.copytree(ROOT / "tests" / "stored" / ("format-1/export" if version == 1 else "format-2/kernel"), folder)
    else:
        pipeline("few-shot-tagging", model=toy_checkpoint, support=SUPPORT).export(folder)
    (graph,) = (path for path in folder.glob("*.onnx") if "int8" not in path.name)
    sound = graph.read_bytes()
    onnx.checker.check_model(sound)
    for damage in (cut_short, overwritten, zeroed):
        graph.write_bytes(damage(sound))
        with pytest.raises(fstag.InputError, match=f"{graph.name} is damaged"):
            pipeline("few-shot-tagging", model=str(folder), backend="onnx")(TEXTS)


@pytest.mark.parametrize("backend", ["torch", "onnx"])
def test_scores_that_are_not_finite_are_an_error(make_tagger, backend):
    tagger = make_tagger("evidence", support=SUPPORT, backend=backend, change=lambda it: it.head.odds.fill_(torch.nan))
    with pytest.raises(fstag.InputError, match="not finite"):
        tagger("go to rome")


def test_a_model_on_another_device_is_exported_from_a_copy(toy_checkpoint, tmp_path, monkeypatch):
    """Without an accelerator, the model only claims to be on one."""
    tagger = pipeline("few-shot-tagging", model=toy_checkpoint, support=SUPPORT)
    wanted, device, convert, exported = tagger(TEXTS), tagger.model.encoder.device, graphs.convert, []
    monkeypatch.setattr(graphs, "convert", lambda encoder, int8: exported.append(encoder) or convert(encoder, int8))
    with monkeypatch.context() as patch:
        if device.type == "cpu":
            patch.setattr(type(tagger.model), "device", torch.device("mps"))
        tagger.export(tmp_path / "exported")
    assert_same(pipeline("few-shot-tagging", model=str(tmp_path / "exported"), backend="onnx")(TEXTS), wanted)
    assert len(exported) == 1 and exported[0] is not tagger.model.encoder and tagger.model.encoder.device == device


def test_backends_are_checked(toy_checkpoint):
    with pytest.raises(ValueError, match="backend must be one of"):
        pipeline("few-shot-tagging", model=toy_checkpoint, backend="onxx")
    with pytest.raises(ValueError, match="needs an fp32 model"):
        pipeline("few-shot-tagging", model=toy_checkpoint, backend="onnx", dtype="bfloat16")


def test_telemetry_is_off_before_the_runtime_loads_unless_the_user_chose(run_python):
    program = """
import importlib, os, sys
del os.environ["ORT_DISABLE_TELEMETRY"]
module = importlib.import_module("fstag")
print(os.environ["ORT_DISABLE_TELEMETRY"], "onnxruntime" in sys.modules)
os.environ["ORT_DISABLE_TELEMETRY"] = "0"
importlib.reload(module)
print(os.environ["ORT_DISABLE_TELEMETRY"])
"""
    assert run_python("-c", program, ORT_DISABLE_TELEMETRY="1").split() == ["1", "False", "0"]
