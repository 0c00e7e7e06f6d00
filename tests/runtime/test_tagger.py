"""The plain Tagger: its options, its caches and its honesty."""

import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from transformers import pipeline

import fstag
from fstag.core.cancellation import Cancelled, cancellable
from fstag.runtime import score, sentences
from fstag.runtime.runner import CACHED_FITS
from tests.tiny import FORMAT_1_KINDS, SUPPORT, assert_same, emissions_of, spans_of, toy_examples, watched

NAMES_ALONE = {"names_alone": True, "tokenization": "text", "span_choice": "marginals"}


def test_a_plain_tagger_opens_no_file(make_model, tmp_path):
    (tmp_path / "support.txt").write_text("\n".join(SUPPORT))
    for options in ({"support": str(tmp_path / "support.txt")}, {"labels": str(tmp_path / "support.txt")}):
        with pytest.raises(fstag.InputTypeError, match="expected a list"):
            fstag.Tagger(make_model(), **options)


def test_labels_come_as_a_list_a_dict_or_a_file_and_need_no_example(make_tagger, tmp_path):
    tagger, text = make_tagger(settings=NAMES_ALONE, threshold=0), "go to Rome for friday"
    (tmp_path / "labels.yml").write_text("city:\ndate:\n")
    wanted = tagger(text, labels=["date", "city"])
    assert wanted and wanted == tagger(text, labels={"city": None, "date": "date"})
    assert wanted == tagger(text, labels=tmp_path / "labels.yml") != tagger(text, labels={"city": "la", "date": None})
    both = make_tagger(settings=NAMES_ALONE, support=SUPPORT, labels=["airline"], threshold=0)
    both.save_pretrained(tmp_path / "saved")
    loaded = pipeline("few-shot-tagging", model=str(tmp_path / "saved"))
    assert loaded.labels == ["airline", "city", "date"] and loaded(text) == both(text)


@pytest.mark.parametrize("kind", FORMAT_1_KINDS)
def test_a_checkpoint_that_was_not_trained_on_names_refuses_them(make_tagger, kind):
    with pytest.raises(fstag.InputError, match="'airline' has no example.*not trained"):
        make_tagger(kind)("hi", support=SUPPORT, labels=["airline"])


@pytest.mark.parametrize("kind, settings", [("kernel", NAMES_ALONE), ("evidence", {"word_shapes": True})])
def test_the_collator_and_the_tagger_agree_on_mixed_tasks(make_model, kind, settings):
    model = make_model(kind, **settings)
    for support in ([], SUPPORT, SUPPORT[2:]):
        episode = {"support": support, "labels": ["airline", "city"], "query": ["go by [KLM](airline)"]}
        output = model(**fstag.EpisodeCollator(model.tokenizer, model.config)([episode]))
        output.loss.backward()
        emissions = emissions_of(fstag.Tagger(model, support=support, labels=episode["labels"]), "go by KLM")
        torch.testing.assert_close(torch.from_numpy(emissions), output.logits[0], atol=1e-3, rtol=0)
    assert all(weight.grad.isfinite().all() for weight in model.head.parameters())


def test_whose_threshold_counts(make_tagger):
    tagger = make_tagger(support=SUPPORT, labels={"city": {"threshold": 1}}, threshold=0)
    text = "go to Rome for friday and to Lima for today and a ticket to Oslo for Monday"

    def labels(**options):
        return {entity["entity_group"] for entity in tagger(text, **options)}

    assert labels() == {"date"} and labels(threshold=0) == labels(threshold={"city": 0}) == {"city", "date"}


def test_lowering_the_threshold_finds_more_and_raising_it_only_removes(toy_checkpoint):
    model = fstag.KernelCRFForFewShotTagging.from_pretrained(toy_checkpoint, temperature=5.0)
    text, tagger = "a ticket la to x for y la today", fstag.Tagger(model, support=SUPPORT)
    on_the_path = tagger(text, threshold=0)
    model.config.span_choice = "marginals"
    tagger = tagger.with_model(model)
    everything = tagger(text, threshold=0)
    assert len(everything) > len(on_the_path)
    for threshold in (0.03, 0.1, 0.3, 0.6):
        assert tagger(text, threshold=threshold) == [entity for entity in everything if entity["score"] > threshold]


def test_caution_lowers_scores_less_as_labels_get_examples_and_leaves_marked_spans_certain(toy_checkpoint):
    support = ["go to [rome](city) on [monday](date)", "fly to [oslo](city) [today](date)"]
    plain, careful = (
        fstag.Tagger(
            fstag.KernelCRFForFewShotTagging.from_pretrained(
                toy_checkpoint, temperature=5.0, span_choice="marginals", **own
            ),
            support=support,
            threshold=0,
        )
        for own in ({}, {"caution": 0.5, "caution_spans": 2})
    )
    before = plain("a ticket to lima for today")
    # Two spans for each label halve the caution.
    wanted = [one | {"score": one["score"] / (one["score"] + (1 - one["score"]) ** 0.75)} for one in before]
    assert any(one["score"] < other["score"] - 0.01 for one, other in zip(wanted, before, strict=True))
    assert_same([careful("a ticket to lima for today")], [wanted])
    assert [one["score"] for one in careful("go to rome on monday")] == pytest.approx([1, 1], abs=1e-6)


@pytest.mark.parametrize("span_choice", ["path", "marginals"])
def test_a_text_decoded_in_blocks_gets_the_spans_of_the_whole(make_tagger, monkeypatch, span_choice):
    labels = {"city": {"patterns": ["cape town"], "values": ["new york"]}}
    tagger = make_tagger(settings={"span_choice": span_choice}, support=SUPPORT, labels=labels)
    texts = ["hi", " ".join(toy_examples(60)).translate(dict.fromkeys(b"[]")), "go to Rome"]
    whole, split = tagger(texts), tagger([text.split() for text in texts], is_split_into_words=True)
    monkeypatch.setattr(score, "BLOCK_WORDS", 130)
    monkeypatch.setattr(score, "BLOCK_MARGIN", 40)
    assert len(whole[1]) > 20
    assert_same(tagger(texts), whole)
    assert_same(tagger([text.split() for text in texts], is_split_into_words=True), split)


@pytest.mark.parametrize(
    "text, support, wanted",
    [("send $45 to Maria", "pay $[20](amount) to Ana", "$45"), ("fly to (Lima)", "fly to [Oslo](city)", "(Lima)")],
)
def test_the_token_that_holds_a_value_is_returned(base, text, support, wanted):
    assert [entity["word"] for entity in base(text.split(), support=[support], is_split_into_words=True)] == [wanted]


@pytest.mark.parametrize("start", [0, 85, 120])
def test_a_patterns_match_is_one_span_even_past_the_end_of_its_block(make_tagger, monkeypatch, start):
    monkeypatch.setattr(score, "BLOCK_WORDS", 130)
    monkeypatch.setattr(score, "BLOCK_MARGIN", 40)
    before, key = "la " * start, "begin " + "a1 " * 150 + "end"
    tagger = make_tagger("evidence", labels={"key": {"patterns": ["begin .* end"]}}, threshold=0.99999)
    assert spans_of(tagger(before + key + " la" * 200)) == [(len(before), len(before + key), "key")]


def test_a_description_is_read_whole_or_refused(make_tagger):
    start = "la. " * 26 + "la la la la\nla "
    tagger = make_tagger(support=SUPPORT)
    assert tagger("go to Rome", descriptions={"city": start + "rome"}) != tagger(
        "go to Rome", descriptions={"city": start}
    )
    with pytest.raises(fstag.InputError, match="reads no label names"):
        make_tagger("proto", support=SUPPORT, descriptions={"city": "a place"})
    episode = {"support": SUPPORT, "query": toy_examples(30)}
    plain, described = (tagger.evaluate_episodes([episode | more]) for more in ({}, {"labels": {"city": "friday"}}))
    assert plain.mistakes != described.mistakes


def test_each_sentence_is_encoded_once(make_model):
    tagger, rows = watched(make_model(), support=SUPPORT)
    tagger("hi")
    rows.clear()
    tagger("hi", support=[*SUPPORT, "go to [Rome](city)"])
    assert sum(rows) == 1
    examples = sorted(set(toy_examples(30)))
    rows.clear()
    tagger.cross_validate(examples, progress=False)
    assert 0 < sum(rows) <= len(examples)


def test_the_caches_are_bounded_and_the_bound_support_stays(make_model, monkeypatch):
    monkeypatch.setattr(sentences, "SUPPORT_CACHE_BYTES", 20_000)
    monkeypatch.setattr(sentences, "QUERY_CACHE_BYTES", 20_000)
    tagger, rows = watched(make_model(), support=SUPPORT)
    wanted = tagger("go to Rome")
    for number in range(2 * CACHED_FITS):
        tagger(["la " * 47, f"go to c{number}"], support=[f"to [c{number}](x) now"])
    rows.clear()
    assert tagger("go to Rome") == wanted and sum(rows) == 1


def test_a_slow_fit_holds_up_no_other_thread(make_tagger):
    started, released = threading.Event(), threading.Event()

    def stall_the_first(module, arguments):
        if not started.is_set():
            started.set()
            assert released.wait(60)

    tagger = make_tagger(change=lambda model: model.encoder.register_forward_pre_hook(stall_the_first))
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(tagger, "a", support=["[a](slow)"])
        assert started.wait(60)
        assert spans_of(tagger("b", support=["[b](quick)"])) == [(0, 1, "quick")] and not slow.done()
        released.set()
        assert spans_of(slow.result()) == [(0, 1, "slow")]


def test_no_score_is_taken_on_what_the_tagger_was_shown(make_tagger, tmp_path):
    tagger = make_tagger(support=SUPPORT)
    with pytest.raises(fstag.InputError, match="has been shown"):
        tagger.evaluate([example.upper().replace("CITY", "city").replace("DATE", "date") for example in SUPPORT])
    with pytest.warns(UserWarning, match="3 test examples are left out"):
        assert tagger.evaluate([*SUPPORT, "go to [Rome](city)"]).overall.expected == 1
    tagger.adapt(steps=1, progress=False).save_pretrained(tmp_path)
    adapted = pipeline("few-shot-tagging", model=str(tmp_path))
    with pytest.raises(fstag.InputError, match="on what it has learned"):
        adapted.cross_validate()
    with pytest.raises(fstag.InputError, match="has been shown"):
        adapted.evaluate(SUPPORT, support=["[a](city)"])
    assert adapted.cross_validate(["go [a](x)", "go [b](x)"]).overall.expected == 2


def test_a_later_tagger_file_is_refused(toy_checkpoint, tmp_path):
    folder = shutil.copytree(toy_checkpoint, tmp_path / "copy")
    (folder / "tagger.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(fstag.InputError, match="tagger.json: it has format version 99"):
        pipeline("few-shot-tagging", model=str(folder))


def test_scores_that_are_not_finite_are_an_error(make_tagger):
    tagger = make_tagger(
        "proto", support=SUPPORT, change=lambda model: model.encoder.embeddings.LayerNorm.bias.fill_(torch.nan)
    )
    with pytest.raises(fstag.InputError, match="not finite"):
        tagger("hi")


def test_a_label_spelled_two_ways_is_explained(make_tagger):
    with pytest.raises(fstag.InputError, match="differ only in spelling"):
        make_tagger(settings=NAMES_ALONE, support=SUPPORT, labels=["City"])


def test_work_that_was_called_off_stops_and_leaves_the_tagger_sound(make_model):
    tagger, fresh = (fstag.Tagger(make_model("evidence"), support=SUPPORT, threshold=0) for _ in range(2))
    tagger("hello")
    called_off = threading.Event()
    called_off.set()
    with cancellable(called_off), pytest.raises(Cancelled):
        tagger("go to Rome on friday")
    assert tagger("go to Rome on friday") == fresh("go to Rome on friday") != []
