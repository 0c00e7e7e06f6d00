import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers.utils import ModelOutput

import fstag
from fstag.core.words import split_words
from fstag.encoding.passages import PieceSplitter
from fstag.encoding.table import PieceTable
from fstag.encoding.windows import plan_windows
from fstag.models.encoder import Pieces, encode_words
from tests.tiny import ENCODERS, KINDS, SUPPORT

EPISODE = {"support": SUPPORT, "query": ["go to [Rome](city) on [next friday](date)", "hi"]}
OTHER = {"support": ["[la](a) [to](b) [go](c) [on](d)"], "query": ["la " * 70 + "[go](c)"]}


def run(model, *episodes, **options):
    return model(**fstag.EpisodeCollator(model.tokenizer, model.config, **options)(episodes))


@pytest.mark.parametrize("family", ENCODERS)
@pytest.mark.parametrize("kind", KINDS)
def test_alone_equals_padded_and_packed_on_a_fresh_model(make_model, kind, family):
    model = make_model(kind, family)
    with torch.no_grad():
        alone = run(model, {"support": SUPPORT, "query": ["hi"]}).logits[0]
        padded = run(model, EPISODE, OTHER).logits[1, :1, :5]
    packed = run(model, EPISODE, OTHER)
    torch.testing.assert_close(padded, alone, atol=1e-3, rtol=0)
    torch.testing.assert_close(packed.logits[1, :1, :5], alone, atol=1e-3, rtol=0)
    packed.loss.backward()
    assert all(weight.grad is not None and weight.grad.isfinite().all() for weight in model.encoder.parameters())


def test_the_loss_is_the_mean_over_queries_and_comes_only_with_tags(make_model):
    model = make_model()
    together = run(model, EPISODE, OTHER)
    assert isinstance(together, ModelOutput)
    assert together.loss.item() == pytest.approx(
        (2 * run(model, EPISODE).loss + run(model, OTHER).loss).item() / 3, rel=1e-4
    )
    assert run(model, EPISODE, with_tags=False).loss is None


@pytest.mark.parametrize(
    "kind, settings",
    [
        *[("ltapnet", {name: value}) for name, value in [
            ("pairwise", False), ("label_name_weight", 0), ("reference_weight", 1), ("projection", "none"),
            ("projection_dimension", 8), ("similarity", "vpb"), ("decoder", "rule"), ("pooling", "mean"),
        ]],
        *[("dcen", {name: value}) for name, value in [
            ("local_weight", 0), ("global_weight", 0), ("context_weight", 0), ("context_weight", 1),
            ("context_window", 1), ("pairwise", True),
        ]],
        *[("kernel", {name: False}) for name in ("label_names", "prototypes", "centering")],
        ("kernel", {"context_size": 0}), ("kernel", {"max_points": 8}),
        ("kernel", {"prior_words": 4}),
        ("kernel", {"pairwise": True}),
        ("proto", {"matching": "sum"}), ("proto", {"label_name_weight": 0.5}), ("proto", {"similarity": "euclidean"}),
    ],
    ids=str,
)  # fmt: skip
def test_every_setting_changes_the_model_and_trains(make_model, kind, settings):
    model = make_model(kind, **settings)
    loss = run(model, EPISODE).loss
    assert loss.item() != pytest.approx(run(make_model(kind), EPISODE).loss.item(), abs=1e-5)
    loss.backward()
    assert all(weight.grad.isfinite().all() for weight in model.parameters() if weight.grad is not None)


@pytest.mark.parametrize("kind", KINDS)
def test_a_support_of_one_word_has_no_o_and_no_i_but_finite_gradients(make_model, kind):
    model = make_model(kind).train()
    run(model, {"support": ["[Oslo](city)"], "query": ["to [New York](city)", "hi"]}).loss.backward()
    assert all(weight.grad.isfinite().all() for weight in model.parameters() if weight.grad is not None)


def test_pairwise_embedding_against_the_tokenizers_own_pairs(make_model):
    model = make_model("ltapnet")
    splitter = PieceSplitter.of(model.tokenizer, model.config)
    table, texts = PieceTable(splitter), ["go to rome", "fly to oslo", "thanks"]
    query, *support = (splitter.passages(text, split_words(text))[0] for text in texts)
    query_words, support_words = table.add_pairs(query, support)
    with torch.no_grad():
        words = encode_words(model.encoder, Pieces.of(table))
        first, second = (
            model.encoder(**model.tokenizer(texts[0], text, return_token_type_ids=True, return_tensors="pt"))[0][0]
            for text in texts[1:]
        )
    torch.testing.assert_close(words[list(query_words)], (first[1:4] + second[1:4]) / 2)
    torch.testing.assert_close(words[support_words], torch.cat([first[5:8], second[5:6]]))


def test_tag_names_are_read_at_the_first_piece(make_model):
    model = make_model("ltapnet", pairwise=False)
    batch = fstag.EpisodeCollator(model.tokenizer, model.config)([{"support": ["[a](fromCity)"], "query": ["b"]}])
    row_numbers, places, _ = batch["links"][torch.isin(batch["links"][:, 2], batch["name_words"])].T
    rows = batch["input_ids"][row_numbers]
    assert not places.any()
    names = [model.tokenizer.decode(row, skip_special_tokens=True).replace(" ##", "") for row in rows]
    assert names == ["ordinary", "begin from city", "inner from city"]


def test_a_word_without_pieces_still_gets_a_vector(make_model):
    model = make_model()
    assert model.tokenizer.tokenize("\ufffd") == []
    assert run(model, {"support": SUPPORT, "query": ["to [\ufffd](city)"]}).mask.sum() == 2


def test_settings_are_checked(make_model):
    with pytest.raises(TypeError, match="unknown setting 'pair_wise'.*pairwise"):
        make_model("ltapnet", pair_wise=False)
    with pytest.raises(ValueError, match="decoder must be one of"):
        make_model("dcen", decoder="beam")
    with pytest.raises(ValueError, match="episode 0: a query has the label 'x'"):
        run(make_model(), {"support": SUPPORT, "query": ["[a](x)"]})


@given(
    st.lists(st.tuples(st.sampled_from(["la", "Bye", "stop", ".", "!", "\nla"]), st.integers(1, 5)), max_size=80),
    st.integers(4, 30),
)
def test_windows_cover_each_word_once_within_their_limits(items, max_words):
    text, counts = " ".join(word for word, _ in items), [count for _, count in items]
    windows = plan_windows(text, split_words(text), counts, max_words, 20)
    assert [word for each in windows for word in range(each.keep_start, each.keep_end)] == list(range(len(items)))
    for start, keep_start, keep_end, end in windows:
        assert start <= keep_start < keep_end <= end <= start + max_words and sum(counts[start:end]) <= 20


def test_a_long_text_is_encoded_sentence_by_sentence():
    sentences = ["Fly to St. Louis at 9 a.m. today.", 'He said "go!"', "no stop here", "costs 3.50 now?", "好。", "Bye"]
    text = " ".join(sentences[:2]) + "\n" + sentences[2] + "\n" + " ".join(sentences[3:])
    words = split_words(text)
    windows = plan_windows(text, words, [1] * len(words), 20, 100)
    assert [text[words[each.start][0] : words[each.end - 1][1]] for each in windows] == sentences
