"""The steps of intents that read a message's words, on the encoder of the small checkpoint."""

from dataclasses import replace

import pytest

import fstag
from fstag.jobs.intents import IntentClassifier, Lead
from fstag.jobs.intents.english import is_english
from fstag.jobs.intents.negation import find_negated
from fstag.jobs.intents.typos import Speller

pytestmark = pytest.mark.slow

SHOWN = {
    "order_food": ["I'd like a large pizza", "can I get two burgers", "send me a pizza and fries"],
    "cancel_order": ["cancel my order", "please call the whole thing off"],
    "track_order": ["where is my order", "how much longer will it take"],
    "unsubscribe": ["stop sending me emails", "take me off your mailing list"],
    "greet": ["hello", "hi there"],
}
PIZZAS = [
    f"{frame} {size} pizza"
    for frame in ("I want", "bring me", "we need", "I'll have", "can I order", "get me", "deliver")
    for size in ("a", "a small", "a big", "a veggie", "a cheese", "another")
]


@pytest.fixture(scope="module")
def encoder():
    return fstag.load("small")._runner.snapshot.sentence_encoder()


@pytest.fixture
def classifier(encoder):
    def make(shown=SHOWN, **settings):
        schema = fstag.Schema(fstag.Example(text, intent=intent) for intent, texts in shown.items() for text in texts)
        return IntentClassifier(schema, lambda: encoder, replace(fstag.IntentSettings(), **settings))

    return make


def intents(classifier, texts):
    return [ranking.best["name"] for ranking in classifier(list(texts))]


@pytest.mark.parametrize(
    ("step", "text", "intent"),
    [
        ({"lead_share": 0.6}, "cancel the large pizza", "cancel_order"),
        ({"typos": True}, "cnacel my odrer", "cancel_order"),
        ({"negation": True}, "don't cancel my order", None),
        ({"negation": True}, "I do not want to cancel my order, how long will it take", "track_order"),
    ],
)
def test_each_step_is_off_by_default_and_mends_its_kind_of_error(classifier, step, text, intent):
    assert intents(classifier(**step), [text]) == [intent] != intents(classifier(), [text])


def test_balance_keeps_a_large_intent_from_taking_its_topic(classifier):
    shown, texts = SHOWN | {"order_food": PIZZAS}, ["I want to cancel the pizza", "one pizza please"]
    assert intents(classifier(shown), texts) == ["order_food", "order_food"]
    assert intents(classifier(shown, balance=1.15), texts) == ["cancel_order", "order_food"]


def test_a_negation_may_itself_ask_for_something(classifier):
    wanted = {"don't email me again": "unsubscribe", "I don't know where my order is": "track_order"}
    assert intents(classifier(negation=True), wanted) == list(wanted.values())
    shown = SHOWN | {"keep_order": ["don't cancel it", "do not cancel the order"]}
    assert intents(classifier(shown, negation=True), ["please don't cancel my order"]) == ["keep_order"]


def test_the_floor_for_gibberish_is_only_for_texts_with_no_known_word(classifier):
    lenient = classifier(floor=-0.1, typos=True, gibberish_floor=0.5)
    texts = ["hjkhjkl", "???", "hjkhjkl hello", "helo", "👋", "42"]
    assert [name is None for name in intents(lenient, texts)] == [True, True, False, False, False, False]


def test_the_floor_grows_with_the_intents(classifier):
    four, texts = dict(list(SHOWN.items())[:4]), ["my printer is jammed"]
    assert classifier(four, floor=0.1, floor_growth=0.125)(texts) == classifier(four, floor=0.35)(texts)


def test_a_support_in_another_language_is_left_alone(classifier):
    shown = {"an": ["das Licht anschalten", "mach die Lampe an"], "wetter": ["wird es morgen regnen"]}
    texts = ["das Licht abschalten", "don't regnen"]
    assert not is_english(shown["an"]) and is_english(SHOWN["order_food"])
    assert classifier(shown, lead_share=0.5, typos=True, negation=True)(texts) == classifier(shown)(texts)


def test_odd_texts_are_read_alone_as_in_a_batch(classifier):
    full = classifier(lead_share=0.5, typos=True, common_words=15000, negation=True, balance=1.0)
    texts = ["", "?", "\ud83d half", "İİ don't", "don't ", "明天", "the pizza", "cancle it. " * 60]
    for text, ranking in zip(texts, full(texts), strict=True):
        assert ranking.best == pytest.approx(full([text])[0].best, abs=1e-3)


def test_the_leading_words_weigh_less_and_less_in_each_sentence():
    text = "Hi, I want to cancel the large pizza now. Refund me"
    weights = Lead(0.5)(text)
    weighed = {word: weights[text.index(word)] for word in text.split() if weights[text.index(word)]}
    assert weighed == {"cancel": 1, "now.": 0.5, "Refund": 1}


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("plz cancle my odrer.", "plz cancel my order."),
        ("acncel cancl cancell canxel cannnncel", "cancel cancel cancel cancel cancel"),
        ("a wnidow", "a window"),
        ("older reactivate Okonkwo", None),
        ("cancle@odrer.com odrer-7 odrer7", None),
    ],
)
def test_only_words_that_nobody_knows_are_corrected(encoder, text, meant):
    assert Speller(["cancel my order", "deactivate it"], encoder.rank, 15000)(text) == (meant or text)


@pytest.mark.parametrize(
    ("text", "verb", "rest"),
    [
        ("Please don’t cancel it, just move it", "cancel", "just move it"),
        ("hi, I do not want to pay", "pay", ""),
        ("no need to call me", "call", ""),
        ("could you please not block the card", "block", ""),
        ("cancel it i dont want it", None, "cancel it i"),
    ],
)
def test_a_negated_clause_is_told_from_the_rest(text, verb, rest):
    negated = find_negated(text)
    assert (negated.verbs, negated.rest) == ({verb} - {None}, rest)


@pytest.mark.parametrize(
    "text", ["it doesn't work", "I don't remember my PIN", "don't forget my receipt", "why don't you cancel it"]
)
def test_a_report_or_a_reminder_turns_nothing_down(text):
    assert find_negated(text) is None
