"""Scripts that a checkpoint cannot read. These tests download the multilingual encoder."""

import warnings

import pytest
from transformers import pipeline

import fstag
from fstag.core.scripts import is_unreadable
from tests.tiny import SUPPORT

pytestmark = pytest.mark.slow

CHINESE = ["明天飞往[北京](city)的航班", "我想订一张去[上海](city)的票", "谢谢"]
QUERY = "我要去广州"


def words(entities):
    return [entity["word"] for entity in entities]


@pytest.mark.parametrize(
    ("text", "unreadable"),
    [("Zoë flew to Łódź", False), ("the α and β chains", False), ("we met 李明 at the station", False), (QUERY, True)],
)
def test_a_few_foreign_letters_leave_a_text_readable(text, unreadable):
    assert is_unreadable([text], ["Latin"]) is unreadable and not is_unreadable([text], None)


def test_with_no_model_named_the_support_chooses_one():
    with warnings.catch_warnings():
        warnings.filterwarnings("error", message=".*multilingual")
        unbound = pipeline("few-shot-tagging", backend="torch")
        assert words(unbound(QUERY, support=CHINESE)) == ["广州"]
        assert words(unbound("fly to Lima", support=SUPPORT)) == ["Lima"] and unbound.model.config.scripts
        bound = pipeline("few-shot-tagging", support=CHINESE, backend="torch")
        assert words(bound(QUERY)) == ["广州"] and bound.model.config.scripts is None


def test_a_named_model_stays_and_says_what_it_cannot_read():
    named = pipeline("few-shot-tagging", model=fstag.pretrained("small"), support=CHINESE, backend="torch")
    with pytest.warns(UserWarning, match='pretrained\\("multilingual"\\)'):
        named(QUERY)
