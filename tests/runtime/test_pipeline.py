"""What holds for any weights."""

import copy
import gc
import json
import pickle
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice, pairwise, permutations

import datasets
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModel, pipeline
from transformers.pipelines.pt_utils import KeyDataset

from fstag.core.markup import parse_markup
from fstag.runtime.engine import Fitted
from fstag.runtime.runner import CACHED_FITS
from tests.tiny import KINDS, SUPPORT, assert_same, spans_of, watched

TEXTS = ["a ticket to New York for Monday", "hi", "la " * 200]


@pytest.fixture(scope="module")
def tagger(make_tagger):
    return make_tagger(support=SUPPORT)


@pytest.fixture(scope="module", params=KINDS)
def each_tagger(make_tagger, request):
    return make_tagger(request.param, support=SUPPORT)


@pytest.fixture(scope="module", params=["bert", "roberta", "xlm-roberta"])
def each_tokenizer(make_tagger, request):
    return make_tagger(family=request.param, support=SUPPORT)


def test_results_are_plain_values(tagger):
    entities = tagger(TEXTS[0])
    assert entities and json.loads(json.dumps(entities)) == entities
    for entity in entities:
        assert {key: type(value) for key, value in entity.items()} == {
            "entity_group": str, "score": float, "word": str, "start": int, "end": int,
        }  # fmt: skip


@given(text=st.text(st.characters() | st.sampled_from("  İ\u0301\ud800🎉京[]")))
def test_any_text_gives_exact_slices_that_never_overlap(each_tokenizer, text):
    entities = each_tokenizer(text)
    assert all(text[each["start"] : each["end"]] == each["word"] != "" and 0 < each["score"] <= 1 for each in entities)
    assert all(left["end"] <= right["start"] for left, right in pairwise(entities))


@pytest.mark.parametrize(
    "markup",
    [
        "明天飞往[北京](city)的航班",
        "订iPhone15送到[上海](city)",
        "मुझे [दिल्ली](city) जाना है",
        "İİ fly to [Cafe\u0301 Noir](place)",
        "🎉🎉 fly to [Zürich](city)",
        "play [AC/DC  Live](album)!",
        "wait [20](number)min",
        "[Oslo](city)s",
        "add [basil](item) [thyme](item)",
        "ship to [4 Elm Rd, Leeds](address)",
        "la " * 300 + "[New York](city) " + "la " * 300,
    ],
    ids=lambda markup: markup[:20],
)
def test_a_support_sentence_gets_its_own_spans_back(each_tokenizer, markup):
    example = parse_markup(markup)
    assert spans_of(each_tokenizer(example.text, support=[markup])) == list(example.spans)


def test_a_long_span_is_reachable_when_the_support_has_no_inner_word(each_tagger):
    model = copy.deepcopy(each_tagger.model)
    model.transitions.table.data[1:, 3] += 1000
    eager = pipeline("few-shot-tagging", model=model)
    assert [each["word"] for each in eager("San Luis Obispo", support=["fly to [Xqzvoria](city)"])] == [
        "San Luis Obispo"
    ]


def test_every_word_of_a_long_text_is_scored(make_tagger):
    eager = make_tagger(support=SUPPORT, change=lambda model: model.transitions.table[:, 1:3].add_(1000))
    entities = eager("la " * 3000 + "fly to Oslo")
    assert len(entities) >= 3002 and spans_of(entities)[-1][:2] == (9007, 9011)


def test_a_span_on_a_window_edge_comes_once_and_whole(toy_checkpoint):
    tagger = pipeline(
        "few-shot-tagging",
        model=AutoModel.from_pretrained(toy_checkpoint, window_words=12),
        support=[*SUPPORT, "la la la go to [Cape Town](city) la la"],
    )
    for before in range(4, 26):
        found = [
            each["word"] for each in tagger("la " * before + "fly to New York" + " la" * 14) if "la" not in each["word"]
        ]
        assert found == ["New York"]


def test_odd_labels_come_back_unchanged(tagger, tmp_path):
    labels = ["from-city", "to-city", "e-mail", "B-side", "song title", "城市", "O"]
    support = [f"w{number} [x]({label})" for number, label in enumerate(labels)]
    pipeline("few-shot-tagging", model=tagger.model, support=support).save_pretrained(tmp_path)
    loaded = pipeline("few-shot-tagging", model=str(tmp_path))
    assert [spans[0]["entity_group"] for spans in loaded([f"w{number} x" for number in range(7)])] == labels
    assert set(loaded.evaluate([f"so {example}" for example in support]).labels) == set(labels)


def test_the_order_of_the_support_does_not_matter(each_tagger):
    for order in permutations(SUPPORT):
        assert each_tagger(["go to Rome on friday"], support=list(order)) == each_tagger(["go to Rome on friday"])


@pytest.mark.parametrize("batch_size", [1, 2, 3])
def test_a_result_does_not_depend_on_its_batch(each_tagger, batch_size):
    texts = ["go to Cape Town for Monday", *TEXTS]
    alone = [each_tagger(text) for text in texts]
    assert_same(each_tagger(texts, batch_size=batch_size), alone)
    assert_same(each_tagger(texts[::-1], batch_size=batch_size), alone[::-1])


@pytest.mark.parametrize("words", [1, 120])
def test_a_result_does_not_depend_on_how_many_words_are_encoded_together(each_tagger, words, monkeypatch):
    together, each_tagger = each_tagger(TEXTS), copy.deepcopy(each_tagger)
    monkeypatch.setattr("fstag.runtime.sentences.CHUNK_WORDS", words)
    assert any(together)
    assert_same(each_tagger(TEXTS), together)


def test_composed_and_decomposed_accents_score_alike(each_tokenizer):
    composed, decomposed = map(each_tokenizer, ["go to Z\u00fcrich", "go to Zu\u0308rich"])
    assert composed and [each["score"] for each in composed] == [each["score"] for each in decomposed]


def test_input_shapes(tagger):
    texts = ["Oslo", "", "go to Rome"]
    wanted = [tagger(text) for text in texts]
    assert wanted[1] == tagger(" ") == tagger("\u200b") == tagger([]) == []
    dataset = datasets.Dataset.from_dict({"text": texts})
    for batch in (texts, tuple(texts), dataset["text"], KeyDataset(dataset, "text")):
        assert isinstance(result := tagger(batch), list)
        assert_same(result, wanted)
    endless = tagger(texts[number % 3] for number in count())
    assert isinstance(endless, Iterator)
    assert_same(list(islice(endless, 3)), wanted)


@pytest.mark.parametrize(
    "inputs, message",
    [
        (None, "got None"),
        (["ok", None], "input 1: expected a text"),
        ([["a", "b"]], "is_split_into_words"),
        ({"text": "a"}, "expected a text"),
    ],
)
def test_wrong_inputs(tagger, inputs, message):
    with pytest.raises(TypeError, match=message):
        tagger(inputs)


def test_word_lists(tagger):
    words = ["go", "", "to", "5:30pm", "\u200b", "St.Louis"]
    entities, text = tagger(words, is_split_into_words=True), " ".join(words)
    assert entities and tagger([words, []], is_split_into_words=True) == [entities, []]
    assert all(each["start"] in (0, 4, 7, 16) and each["end"] in (2, 6, 13, 24) for each in entities)
    assert all(text[each["start"] : each["end"]] == each["word"] for each in entities)


def test_every_support_form_gives_the_same_result(tagger, tmp_path):
    (tmp_path / "support.txt").write_text("\n".join(SUPPORT))
    rows = [
        {"text": each.text, "spans": [span._asdict() for span in each.spans]} for each in map(parse_markup, SUPPORT)
    ]
    mixed = [{"tokens": ["fly", "to", "Oslo"], "tags": ["O", "O", "B-city"]}, rows[1], SUPPORT[2]]
    for support in (mixed, datasets.Dataset.from_list(rows), tmp_path / "support.txt", str(tmp_path / "support.txt")):
        assert tagger("go to Rome", support=support) == tagger("go to Rome")


def test_a_calls_support_wins_for_that_call_only(tagger):
    before, support = tagger("go to Rome"), ["go to [Rome](place)"]
    assert spans_of(tagger("go to Rome", support=support)) == [(6, 10, "place")]
    support[0] = "[go](verb) to Rome"
    assert spans_of(tagger("go to Rome", support=support)) == [(0, 2, "verb")]
    assert tagger("go to Rome") == before


@pytest.mark.parametrize(
    "options, error, message",
    [
        ({"support": SUPPORT[0]}, ValueError, "put sentences in a list"),
        ({"support": ["thanks"]}, ValueError, "no span"),
        ({"support": []}, ValueError, "no span"),
        ({"support": ["ok", "fly to [Oslo]("]}, ValueError, "support example 1.*broken markup"),
        ({"support": [f"[a](label{n}) {n}" for n in range(501)]}, ValueError, "501 labels is past the limit"),
        ({"support": SUPPORT * 3334}, ValueError, "support examples is past the limit"),
        ({"support": ["[a](x) " + "b " * 200_000]}, ValueError, "words in the support set is past the limit"),
        ({"support": {"text": "a"}}, TypeError, "expected a list"),
        ({"threshold": {"town": 0.5}}, ValueError, "'town'"),
        ({"threshold": 1.5}, ValueError, "between 0 and 1"),
        ({"threshold": float("nan")}, ValueError, "between 0 and 1"),
        ({"threshold": "0.5"}, TypeError, "threshold"),
        ({"descriptions": {"town": "a place"}}, ValueError, "'town'"),
        ({"descriptions": {"city": " "}}, ValueError, "empty"),
        ({"batch_size": 0}, ValueError, "at least 1"),
        ({"treshold": 0.5}, TypeError, "treshold"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_options_fail_before_the_model_runs(make_tagger, options, error, message):
    tagger = make_tagger(
        support=SUPPORT, change=lambda model: model.encoder.register_forward_pre_hook(lambda *_: pytest.fail("it ran"))
    )
    with pytest.raises(error, match=message):
        tagger("hi", **options)
    with pytest.raises(error, match=message):
        pipeline("few-shot-tagging", model=tagger.model, **{"support": SUPPORT} | options)


def test_a_support_is_required(make_tagger):
    with pytest.raises(ValueError, match="no support set"):
        make_tagger()("hi")


def test_raising_a_threshold_only_removes_that_labels_spans(tagger):
    text = "go to Rome for friday and to Lima for today and a ticket to Oslo for Monday"
    everything = tagger(text, threshold=0)
    assert {each["entity_group"] for each in everything} == {"city", "date"}
    for threshold in (0.05, 0.2, 0.5, 1):
        kept = [each for each in everything if each["entity_group"] != "city" or each["score"] > threshold]
        assert tagger(text, threshold={"city": threshold}) == kept


def test_a_description_stands_in_for_the_name(each_tagger):
    support = ["fly to [Oslo](x)"]
    if each_tagger.model.config.name_reading is None:
        with pytest.raises(ValueError, match="reads no label names"):
            each_tagger("go to Rome", support=support, descriptions={"x": "city"})
        return
    described = each_tagger("go to Rome", support=support, descriptions={"x": "city"})
    named = each_tagger("go to Rome", support=["fly to [Oslo](city)"])
    assert described == [each | {"entity_group": "x"} for each in named]


def test_what_is_bound_is_saved_and_bound_again(make_tagger, tmp_path):
    tagger = make_tagger(support=SUPPORT, threshold={"date": 1}, descriptions={"city": "town"})
    tagger.save_pretrained(tmp_path)
    loaded = pipeline("few-shot-tagging", model=str(tmp_path))
    text = "go to Rome for friday"
    assert loaded(text) == tagger(text) != make_tagger(support=SUPPORT)(text)
    assert spans_of(loaded("a", support=["[a](other)"])) == [(0, 1, "other")]
    assert pickle.loads(pickle.dumps(tagger))(text) == tagger(text)


def test_the_support_is_encoded_once(make_model):
    tagger, rows = watched(make_model())
    tagger("hi", support=SUPPORT)
    rows.clear()
    tagger("go to Rome", support=list(SUPPORT))
    assert rows == [1]


def test_memory_is_bounded_over_many_support_sets(make_tagger):
    def compiled_sets():
        gc.collect()
        return sum(type(each) is Fitted for each in gc.get_objects())

    tagger, before = make_tagger(), compiled_sets()
    for number in range(60):
        tagger(f"go to c{number}", support=[f"to [c{number}](city) now"])
    assert compiled_sets() - before == CACHED_FITS


def test_threads_get_the_serial_results(make_tagger):
    jobs = [(f"go to Rome {n}", [SUPPORT, ["go [to](word) Lima"]][n % 2]) for n in range(48)]
    serial, shared = make_tagger(), make_tagger()
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda job: shared(job[0], support=job[1]), jobs))
    assert_same(results, [serial(text, support=support) for text, support in jobs])


def test_a_model_in_training_mode_is_run_without_dropout_and_left_as_it_was(make_model):
    model = make_model("ltapnet").train()
    tagger = pipeline("few-shot-tagging", model=model, support=SUPPORT)
    wanted = tagger("go to Rome")
    assert not model.training
    model.train()
    assert tagger("go to Rome") == wanted and model.training and model.head.training


def test_bf16_keeps_the_head_in_fp32(toy_checkpoint):
    exact = pipeline("few-shot-tagging", model=toy_checkpoint, support=SUPPORT)
    loaded = pipeline("few-shot-tagging", model=toy_checkpoint, support=SUPPORT, dtype="bfloat16")
    cast = pipeline("few-shot-tagging", model=copy.deepcopy(exact.model).to(torch.bfloat16), support=SUPPORT)
    for tagger in (loaded, cast):
        assert tagger.model.dtype == torch.bfloat16 and tagger.model.head.context.dtype == torch.float32
        assert_same(tagger(["go to rome on friday"]), exact(["go to rome on friday"]), 0.05)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
@pytest.mark.parametrize("kind", KINDS)
def test_cuda_agrees_with_the_cpu(make_tagger, kind):
    assert_same(*(make_tagger(kind, support=SUPPORT, device=device)(TEXTS[:2]) for device in ("cuda", "cpu")), 1e-3)
