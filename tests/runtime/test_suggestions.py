import pytest

import fstag
from fstag.core.copies import Copies
from fstag.core.markup import parse_markup
from fstag.runtime import suggestions
from fstag.runtime.suggestions import SuggestionPool
from tests.tiny import toy_examples

SUPPORT = ["fly to [Oslo](city) on [monday](date)"]
NAMES = {"names_alone": True, "tokenization": "text"}


@pytest.fixture(scope="module")
def texts():
    return [parse_markup(example).text for example in toy_examples(200)]


@pytest.mark.parametrize(
    ("text", "new"),
    [
        ("Where is  ORDER 17?", False),
        ("where is order 90210", False),
        ("please book a big table for the whole family tomorrow", False),
        ("where is Oslo", True),
        ("???", True),
    ],
)
def test_near_copies(text, new):
    seen = Copies(["where is order 17", "please book a big table for the whole family tonight", "!!!"])
    assert seen.add(text) is new
    assert not seen.add(text)


@pytest.mark.parametrize(("kind", "settings"), [("kernel", {}), ("ltapnet", {"pairwise": True}), ("dcen", {})])
def test_suggestions_are_new_texts_with_their_spans(make_tagger, texts, kind, settings):
    tagger = make_tagger(kind, settings=settings, support=SUPPORT)
    pool = ["", "Fly to Oslo on Monday!", " \n", *texts[:40], *texts[:40]]
    found = tagger.suggest(pool, 8)
    assert len({one["text"] for one in found}) == 8 and min(one["index"] for one in found) > 2
    assert [one["text"] for one in found] == [pool[one["index"]] for one in found]
    assert [one["entities"] for one in found] == tagger([one["text"] for one in found])
    assert [one["index"] for one in tagger.suggest(iter(pool), 3)] == [one["index"] for one in found[:3]]


def test_it_starts_from_names_and_gives_what_there_is(make_tagger):
    tagger = make_tagger(settings=NAMES)
    found = tagger.suggest(["go to Rome", "", "go to rome", "play jazz"], 5, labels=["city"])
    assert sorted(one["text"].lower() for one in found) == ["go to rome", "play jazz"]
    assert tagger.suggest([], labels=["city"]) == tagger.suggest([" "], labels=["city"]) == []
    with pytest.raises(fstag.InputError, match="list of texts"):
        tagger.suggest("go to Rome", labels=["city"])
    with pytest.raises(fstag.InputError, match="count"):
        tagger.suggest(["go"], 0, labels=["city"])


def test_a_large_pool_is_sampled_and_can_be_used_while_it_is_encoded(make_tagger, texts, monkeypatch):
    monkeypatch.setattr(suggestions, "SAMPLE_TEXTS", 120)
    tagger = make_tagger().tagger
    pool = SuggestionPool(tagger, texts * 500)
    [first] = pool.choose(tagger, 1)
    assert 0 < pool.encoded < pool.size == 120
    assert pool.choose(tagger, 1, skipped={first}) != [first]
    while pool.encode_more():
        pass
    assert pool.encoded == 120


def test_what_the_support_lacks_comes_first(base):
    cities = ["Rome", "Lima", "Paris", "Cairo", "Delhi", "Quito", "Tokyo", "Berlin"]
    dishes = ["pizza", "sushi", "fried rice", "tacos", "lentil soup", "pancakes"]
    pool = [f"fly to {city}" for city in cities] + [f"I would like some {dish} delivered" for dish in dishes]
    support = ["fly to [Oslo](city)", "fly to [Madrid](city)", "fly to [Boston](city)", "[noodles](dish)"]
    assert "delivered" in base.suggest(pool, 1, support=support)[0]["text"]
