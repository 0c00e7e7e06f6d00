"""What needs trained weights. These tests download the public encoders."""

from pathlib import Path

import pytest
from transformers import pipeline

import fstag
from tests.tiny import SUPPORT, assert_same

pytestmark = pytest.mark.slow

WEATHER = ["is it [raining](weather) in [New York](city) [today](date)", "thanks, that is all"]


def found(entities):
    return [(each["start"], each["end"]) for each in entities if each["entity_group"] == "city"]


@pytest.mark.parametrize("name", ["base", "small", "multilingual", "ltapnet", "dcen"])
def test_each_bundled_checkpoint_is_small_and_finds_oslo_and_tomorrow(base, name):
    assert sum(path.stat().st_size for path in Path(fstag.pretrained(name)).iterdir()) <= 16_000_000
    tagger = base if name == "base" else pipeline("few-shot-tagging", model=fstag.pretrained(name), backend="torch")
    entities = tagger("will it snow in Oslo tomorrow", support=WEATHER)
    assert {("city", "Oslo"), ("date", "tomorrow")} <= {(each["entity_group"], each["word"]) for each in entities}
    assert len(tagger.model.config.encoder_source["revision"]) == 40


@pytest.mark.parametrize(
    "text, cities",
    [
        ("fly to Ouagadougou.", [(7, 18)]),
        ("fly from Oslo to Oslo", [(9, 13), (17, 21)]),
        ("fly to Bergen", [(7, 13)]),
        ("🎉🎉 fly to Zürich", [(10, 16)]),
        pytest.param("la " * 3000 + "fly to Oslo", [(9007, 9011)], id="long"),
    ],
)
def test_cities(base, text, cities):
    assert found(base(text, support=SUPPORT)) == cities


def test_nothing_to_find(base):
    assert base(["I think we should wait", "0x1F 0x2A", "the enzyme folds slowly"], support=SUPPORT) == [[], [], []]


def test_a_three_word_value_from_a_one_word_example(base):
    assert found(base("fly to San Luis Obispo", support=["fly to [Xqzvoria](city)"])) == [(7, 22)]


def test_the_default_backend_and_a_saved_copy_agree_with_torch(tmp_path):
    texts = ["will it snow in Oslo tomorrow", "hi", "any fog near Cape Town on the 3rd of May?"]
    default = pipeline("few-shot-tagging", model=fstag.pretrained("small"), support=WEATHER, device="cpu")
    default.save_pretrained(tmp_path)
    assert default.backend == "onnx"
    assert_same(default(texts), pipeline("few-shot-tagging", model=str(tmp_path), backend="torch")(texts))


def test_an_unknown_name():
    with pytest.raises(ValueError, match="choose one of base, dcen, ltapnet, multilingual, small"):
        fstag.pretrained("large")
