"""Tokenizing the text as written."""

import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from fstag.core.words import split_words
from fstag.encoding.passages import PieceSplitter
from fstag.encoding.windows import plan_windows

FAMILIES = ["bert", "roberta", "xlm-roberta"]


@pytest.fixture(scope="module", params=FAMILIES)
def splitter(make_model, request):
    model = make_model(family=request.param, tokenization="text")
    return PieceSplitter.of(model.tokenizer, model.config)


def pieces(splitter, text):
    return splitter.whole(text).pieces


@pytest.fixture(scope="module", params=["FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"])
def public(make_model, request):
    tokenizer = AutoTokenizer.from_pretrained(request.param)
    return tokenizer, PieceSplitter.of(tokenizer, make_model(tokenization="text").config)


@pytest.mark.parametrize("text", ["mail a.b@c.org (now).", "明天飞往北京的航班", "it's 5:30pm, Zoë!"])
def test_the_pieces_are_the_tokenizers_own_and_each_word_gets_those_that_touch_it(public, text):
    tokenizer, splitter = public
    passage = splitter.whole(text)
    encoding = tokenizer(" " + text, add_special_tokens=False, return_offsets_mapping=True)
    assert list(passage.pieces) == encoding["input_ids"]
    for (start, end), held in zip(split_words(text), passage.words, strict=True):
        touching = [n for n, (low, high) in enumerate(encoding["offset_mapping"]) if low < end + 1 and high > start + 1]
        assert list(range(*held)) == touching


def test_line_breaks_are_seen_however_they_are_written(splitter):
    seen = [pieces(splitter, f"go{gap}to") for gap in (" ", "\n", "\n\n")]
    assert len(set(seen)) == 3
    assert [pieces(splitter, f"go{gap}to") for gap in (" \t ", " \r\n  ", "\r\n\r\n\r\n")] == seen


def test_a_special_piece_in_a_text_is_text(splitter):
    assert not {0, 1, 2, 4} & set(pieces(splitter, "<s><pad></s> <mask>"))


@given(text=st.text(st.characters() | st.sampled_from("  \n\u200b\ud800\ufffd🎉京a."), max_size=150))
def test_every_word_of_any_text_has_pieces_in_a_row_that_fits(splitter, text):
    words = split_words(text)
    passages = splitter.passages(text, words)
    assert sum(len(passage.keep) for passage in passages) == len(words)
    for passage in passages:
        assert len(passage.pieces) + len(splitter.single) - 1 <= 126
        assert all(0 <= start < end <= len(passage.pieces) for start, end in passage.words)
        hidden = passage.masked([number % 2 == 0 for number in range(len(passage.words))], 4)
        assert all(0 <= start < end <= len(hidden.pieces) for start, end in hidden.words)


def test_a_masked_word_is_one_mask_piece(make_model):
    model = make_model()
    splitter = PieceSplitter.of(model.tokenizer, model.config)
    hidden = splitter.whole("go xyz to").masked([False, True, False], 4)
    assert hidden.pieces == (*pieces(splitter, "go"), 4, *pieces(splitter, "to"))
    assert hidden.words == ((0, 1), (1, 2), (2, 3))


@pytest.mark.parametrize("width", range(24, 100, 5))
def test_a_wrapped_line_cuts_no_sentence(width):
    sentence = "The letter from Maria Fernanda Lopez reached the Northwind Trading Company in New York last spring."
    text = textwrap.fill(" ".join([sentence] * 4), width)
    words = split_words(text)
    windows = plan_windows(text, words, [1] * len(words), 48, 100, sees_line_breaks=True)
    assert [text[words[start][0] : words[end - 1][1]].replace("\n", " ") for start, _, _, end in windows] == [
        sentence
    ] * 4
