import copy
import json
from collections import defaultdict

import numpy as np
import pytest
import torch
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import cosine_similarity
from transformers import AutoModel, AutoTokenizer, pipeline

import fstag
from fstag.core.markup import parse_markup
from fstag.runtime.layout import INTENTS_CONFIG_NAME, INTENTS_NAMES
from fstag.storage import sentence_encoders
from tests.tiny import DATA, needs_data

pytestmark = pytest.mark.slow

SHOWN = {
    "book_flight": ["fly to [Oslo](city)", "a ticket to [New York](city)", "I need a plane to [Rome](city)"],
    "weather": ["is it hot in [Lima](city)", "will it rain today", "what is the forecast"],
    "goodbye": ["thanks that is all", "bye for now", "see you later"],
}
SUPPORT = [
    {"text": example.text, "spans": example.spans, "intent": intent}
    for intent, markups in SHOWN.items()
    for example in map(parse_markup, markups)
]
TEXTS = ["go to rome", "is it hot today", "la " * 100]


@pytest.fixture
def tagger(make_tagger, encoder):
    return make_tagger(settings={"intents": {"encoder": encoder("distilbert")}}, support=SUPPORT)


def test_parse_takes_every_shape_of_input(tagger):
    parsed = tagger.parse(TEXTS)
    assert [list(one) for one in parsed] == [["text", "intent", "intent_ranking", "entities"]] * 3
    assert [one["entities"] for one in parsed] == tagger(TEXTS)
    assert list(tagger.parse(iter(TEXTS))) == parsed and tagger.parse([]) == []
    alone = tagger.parse(TEXTS[0].split(), is_split_into_words=True)
    assert alone["intent"] == pytest.approx(parsed[0]["intent"], abs=1e-4)
    assert tagger.parse(" ")["intent"]["name"] is None


def test_the_ranking_is_kernel_ridge_regression_on_mean_pieces_and_character_grams(make_tagger, encoder):
    # With this many places, no two of the n-grams share one.
    intents = {"encoder": encoder("distilbert"), "spelling_size": 1 << 19}
    tagger = make_tagger(settings={"intents": intents}, support=SUPPORT, backend="torch")
    settings, names = tagger.model.config.intent_settings, sorted(SHOWN)
    shown = [(row["text"], row["intent"]) for row in SUPPORT] + [(name.replace("_", " "), name) for name in names]
    texts = [*(text for text, _ in shown), TEXTS[0]]

    model, tokenizer = (kind.from_pretrained(encoder("distilbert")) for kind in (AutoModel, AutoTokenizer))
    with torch.no_grad():
        means = np.stack([model(torch.tensor([tokenizer(text).input_ids]))[0][0].mean(0) for text in texts])
    grams = CountVectorizer(analyzer="char_wb", ngram_range=(3, 5), binary=True).fit_transform(texts)
    share = settings.spelling_share
    cosines = (1 - share) * cosine_similarity(means) + share * cosine_similarity(grams)
    kernel = np.exp(settings.sharpness * (np.vstack([cosines[:, :-1], np.zeros(len(shown))]) - 1))
    oracle = KernelRidge(alpha=1, kernel="precomputed")
    weights = [1 / settings.ridge] * len(SUPPORT) + [1 / settings.name_ridge] * len(names)
    oracle.fit(kernel[:-2], [[name == intent for name in names] for _, intent in shown], np.array(weights))
    query, unrelated = oracle.predict(kernel[-2:])

    scores = torch.tensor([*query, settings.floor + unrelated.mean()])
    wanted = dict(zip(names, (scores / settings.temperature).softmax(0).tolist(), strict=False))
    ranking = tagger.parse(TEXTS[0])["intent_ranking"]
    assert {intent["name"]: intent["confidence"] for intent in ranking} == pytest.approx(wanted, abs=1e-3)
    assert [intent["name"] for intent in ranking] == sorted(wanted, key=wanted.get, reverse=True)


def test_odd_texts_are_parsed_alone_as_in_a_batch(tagger):
    texts = ["?", "\ud83d half", "👍", "明天", "go " * 500]
    for text, parsed in zip(texts, tagger.parse(texts), strict=True):
        assert parsed["intent"] == pytest.approx(tagger.parse(text)["intent"], abs=1e-3)


def test_the_sentence_encoder_is_loaded_only_by_parse_and_is_saved(tagger, tmp_path, monkeypatch):
    wanted = copy.deepcopy(tagger).parse(TEXTS)
    copy.deepcopy(tagger).save_pretrained(tmp_path)
    monkeypatch.setattr(sentence_encoders, "load_encoder", lambda *arguments: pytest.fail("it was fetched"))
    assert tagger(TEXTS)
    assert pipeline("few-shot-tagging", model=str(tmp_path)).parse(TEXTS) == wanted


def test_a_saved_tagger_parses_offline_with_an_empty_cache(tagger, encoder, run_python, tmp_path):
    tagger.save_pretrained(tmp_path / "saved")
    assert encoder("distilbert") not in (tmp_path / "saved" / INTENTS_CONFIG_NAME).read_text()
    config = json.loads((config_file := tmp_path / "saved" / "config.json").read_text())
    config["intents"]["encoder"] = str(tmp_path / "gone")
    config_file.write_text(json.dumps(config))
    program = f"""
import json, fstag, transformers
tagger = transformers.pipeline("few-shot-tagging", model="saved", backend="torch")
print(json.dumps(tagger.parse({TEXTS[0]!r})["intent_ranking"]))
"""
    printed = run_python("-c", program, cwd=tmp_path, HF_HUB_OFFLINE="1", HF_HOME=str(tmp_path / "empty"))
    wanted = tagger.parse(TEXTS[0])["intent_ranking"]
    assert json.loads(printed) == [pytest.approx(intent, abs=1e-4) for intent in wanted]


@pytest.mark.parametrize("name", INTENTS_NAMES)
def test_a_damaged_file_of_the_sentence_encoder_is_named(tagger, tmp_path, name):
    tagger.save_pretrained(tmp_path)
    (tmp_path / name).write_bytes(b"\xff" * 100)
    with pytest.raises(fstag.InputError, match=name):
        pipeline("few-shot-tagging", model=str(tmp_path), backend="torch").parse("hi")


def test_only_the_default_encoder_gets_the_pinned_revision():
    assert len(fstag.IntentSettings().revision) == 40 and fstag.IntentSettings(encoder="a/b").revision is None
    with pytest.raises(fstag.InputError, match="ridge must be between"):
        fstag.IntentSettings(ridge=0)


def test_a_support_may_have_intents_and_no_span_but_parse_needs_intents(tagger):
    support = [row | {"spans": []} for row in SUPPORT]
    assert tagger.parse("go to rome", support=support)["entities"] == []
    report = tagger.cross_validate(support, folds=3, progress=False)
    assert {name: counts.expected for name, counts in report.intents.items()} == dict.fromkeys(SHOWN, 3)
    with pytest.raises(fstag.InputError, match="no intent"):
        tagger.parse("hi", support=["[a](x)"])


def test_the_default_checkpoint_finds_intents_and_refuses_other_messages(base):
    texts = ["get me a seat on a flight to Cairo", "is it going to snow", "ok, good night", "my printer is jammed"]
    parsed = base.parse(texts, support=SUPPORT)
    assert [one["intent"]["name"] for one in parsed] == ["book_flight", "weather", "goodbye", None]
    assert [entity["word"] for entity in parsed[0]["entities"]] == ["Cairo"]


def test_two_intents_are_enough_to_refuse_other_messages(base):
    support = [row | {"spans": []} for row in SUPPORT if row["intent"] != "goodbye"]
    fitting = {"book me a flight to Cairo": "book_flight", "will it be sunny tomorrow": "weather"}
    others = ["my printer is jammed", "play some jazz", "who wrote Hamlet", "reset my password", "asdf qwer"]
    found = [parsed["intent"]["name"] for parsed in base.parse([*fitting, *others], support=support)]
    assert found == [*fitting.values(), *[None] * len(others)]


@needs_data
def test_a_real_assistant_knows_its_intents_and_refuses_most_other_messages(base):
    rows = fstag.read_examples(DATA / "RasaHQ" / "financial-demo" / "data" / "nlu" / "nlu.yml")
    by_intent = defaultdict(list)
    for row in rows:
        by_intent[row["intent"]].append({"text": row["text"], "spans": [], "intent": row["intent"]})
    others = [row["text"] for row in by_intent.pop("out_of_scope")[:20]]
    support = [row for shown in by_intent.values() for row in shown[:3]]
    report = base.evaluate([row for shown in by_intent.values() for row in shown[3:6]], support=support)
    refused = [parsed["intent"]["name"] is None for parsed in base.parse(others, support=support)]
    assert report.intent_accuracy > 0.7 and sum(refused) >= len(others) / 2
