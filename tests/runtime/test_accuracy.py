"""A floor under the default checkpoint's accuracy, on sentences that are not in its support."""

import copy
import json
from itertools import product
from pathlib import Path
from statistics import fmean

import pytest
import torch
from transformers import pipeline

from fstag.core.markup import parse_markup
from tests.runtime.made_up import EPISODES, OFF_TOPIC
from tests.tiny import spans_of

pytestmark = pytest.mark.slow

LEAST_F1 = 0.88
LEAST_F1_FROM_NAMES = 0.45
LEAST_HARD_TEXTS = 15
KNOWN_WRONG = ("where is order 3f2b", "The board met", "no ham,", "add salt butter")
MOST_OFF_TOPIC = 0.07
MOST_MISCALIBRATION = 0.15


def mean_f1(tagger):
    return fmean(tagger.evaluate(queries, support=support).f1 for support, queries in EPISODES.values())


def test_f1(base):
    assert mean_f1(base) >= LEAST_F1


def test_names_alone(base):
    tasks = [(base.tagger.bind(support=support).labels, queries) for support, queries in EPISODES.values()]
    assert (
        fmean(base.tagger.bind(labels=labels).evaluate(queries).f1 for labels, queries in tasks) >= LEAST_F1_FROM_NAMES
    )
    assert fmean(bool(spans) for labels, _ in tasks for spans in base(OFF_TOPIC, labels=labels)) <= MOST_OFF_TOPIC


@pytest.fixture(scope="module")
def hard_texts(base):
    """How many there are, and those that come out wrong."""
    hard = json.loads(Path(__file__).with_name("hard_text.json").read_bytes())
    wrong = [
        case["text"]
        for case in hard["cases"]
        if [
            [span["word"], span["entity_group"]]
            for span in base(case["text"], support=hard["supports"][case["support"]])
        ]
        != case["want"]
    ]
    return len(hard["cases"]), wrong


def test_text_as_people_have_it(hard_texts):
    count, wrong = hard_texts
    assert count - len(wrong) >= LEAST_HARD_TEXTS, wrong


def test_no_other_hard_text_is_wrong_than_the_known_ones(hard_texts):
    _, wrong = hard_texts
    assert [text for text in wrong if not text.startswith(KNOWN_WRONG)] == []


def test_off_topic_sentences_rarely_get_a_span(base):
    found = [spans for support, _ in EPISODES.values() for spans in base(OFF_TOPIC, support=support)]
    assert fmean(map(bool, found)) <= MOST_OFF_TOPIC


def test_scores_say_how_often_a_span_is_right(base):
    """Among the unsure spans and the sure ones, with examples or names, scores add up to about the number right."""
    surplus, count = {False: 0.0, True: 0.0}, 0
    for support, queries in EPISODES.values():
        tasks = [{"support": support}, {"labels": base.tagger.bind(support=support).labels}]
        for query, task in product(map(parse_markup, queries), tasks):
            entities = base(query.text, **task)
            for entity, span in zip(entities, spans_of(entities), strict=True):
                surplus[entity["score"] > 0.8] += entity["score"] - (span in query.spans)
                count += 1
    assert sum(map(abs, surplus.values())) / count <= MOST_MISCALIBRATION


@pytest.mark.parametrize("damage", ["an untrained encoder", "an untrained head"])
def test_a_clearly_worse_model_is_under_the_floor(base, damage):
    source = base.model.config.encoder_source
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        fresh = type(base.model).from_encoder_pretrained(source["id"], revision=source["revision"])
    worse = copy.deepcopy(base.model)
    part = "encoder" if "encoder" in damage else "head"
    getattr(worse, part).load_state_dict(getattr(fresh, part).state_dict(), strict=False)
    assert mean_f1(pipeline("few-shot-tagging", model=worse, backend="torch")) < LEAST_F1
