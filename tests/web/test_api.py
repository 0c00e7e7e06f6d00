import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from huggingface_hub import InferenceClient
from pydantic import TypeAdapter

from fstag.jobs.records import Extraction
from fstag.runtime.tagger import Tagger
from fstag.web import api, bodies
from fstag.web.guards import BODY_BYTES
from tests.tiny import SUPPORT, assert_same, toy_examples

TEXTS = ["go to rome", "is it hot in lima today", "", "🛫 to new york\non monday"]
ASSISTANT = [
    {"text": "from NYC to Oslo", "spans": [[5, 8, "city.from"], [12, 16, "city.to"]], "intent": "travel"},
    {"text": "thanks that is all", "spans": [], "intent": "goodbye"},
]
ORDER = "2 lamps and 3 desks tomorrow or 05/06/2026 or 99/99/9999"
ORDER_LABELS = {
    "quantity": {"record": "item", "type": "number"},
    "product": {"record": "item"},
    "due": {"type": "date"},
}
ORDER_SUPPORT = [
    "[2](quantity) [lamps](product) and [3](quantity) [desks](product) [tomorrow](due) or [05/06/2026](due) or "
    "[99/99/9999](due)"
]


@pytest.fixture
def serve(run_app):
    def run(tagger, local=True):
        api.warm_up(tagger)
        return run_app(api.serving_app(tagger, local)).client

    return run


@pytest.fixture(scope="module")
def tagger(bare_tagger):
    return bare_tagger.bind(support=SUPPORT, threshold=0.01)


@pytest.fixture
def client(serve, tagger):
    return serve(tagger)


def tag(client, inputs, **parameters):
    return client.post("/tag", content=json.dumps({"inputs": inputs, "parameters": parameters}))


def test_tag_answers_as_the_tagger_does(client, tagger):
    assert any(tagger(TEXTS))
    assert_same(tag(client, TEXTS).json(), tagger(TEXTS))
    assert_same([tag(client, TEXTS[0]).json()], [tagger(TEXTS[0])])
    assert tag(client, []).json() == []
    words = [text.split() for text in TEXTS]
    assert_same(tag(client, words, is_split_into_words=True).json(), tagger(words, is_split_into_words=True))
    assert_same([tag(client, words[0], is_split_into_words=True).json()], tagger(words[:1], is_split_into_words=True))
    assert tag(client, "half \ud83d an emoji").status_code == 200
    assert client.get("/health").json()["labels"] == ["city", "date"]


def test_parameters_hold_for_one_request(client, tagger):
    options = {"support": ["pay [ana](person)"], "labels": {"sum": {"values": {"ten": ["10"]}}}, "threshold": 0.02}
    assert_same(tag(client, TEXTS, **options).json(), tagger(TEXTS, **options))
    assert_same(tag(client, TEXTS).json(), tagger(TEXTS))


@pytest.mark.parametrize("path", ["", "/", "/tag"])
def test_hugging_faces_client_reads_it(client, tagger, path):
    theirs = InferenceClient(str(client.base_url).rstrip("/") + path, token="unused")
    wanted = [(entity["entity_group"], entity["word"]) for entity in tagger(TEXTS[1])]
    for options in ({}, {"aggregation_strategy": "simple"}, {"aggregation_strategy": "max", "stride": 8}):
        found = theirs.token_classification(TEXTS[1], **options)
        assert [(span.entity_group, span.word) for span in found] == wanted != []


def test_hugging_faces_parameters_have_their_meaning(client):
    theirs, text = InferenceClient(str(client.base_url), token="unused"), "a ticket to New York for Monday"
    assert [span.word for span in theirs.token_classification(text, ignore_labels=["O", "city"])] == ["Monday"]
    words = theirs.token_classification(text, aggregation_strategy="none")
    assert [(word.entity, text[word.start : word.end]) for word in words] == [
        ("B-city", "New"),
        ("I-city", "York"),
        ("B-date", "Monday"),
    ]
    assert tag(client, text, aggregation_strategy="mean").status_code == 400


def test_the_bare_address_leads_to_the_docs(client):
    page = client.get("/", follow_redirects=True)
    assert page.status_code == 200 and page.url.path == "/docs"


def test_a_server_without_labels_takes_them_from_each_request(serve, bare_tagger):
    client = serve(bare_tagger)
    assert_same(tag(client, TEXTS, labels=["city"]).json(), bare_tagger(TEXTS, labels=["city"]))
    for refused in (tag(client, "hi"), client.post("/model/parse", json={"text": "hi"})):
        assert refused.status_code == 400 and "no labels" in refused.json()["error"]


def test_support_and_labels_are_never_paths(client, tmp_path):
    (tmp_path / "support.txt").write_text("pay [ana](secret)\n")
    (tmp_path / "labels.json").write_text('["secret"]')
    for name, file in (("support", "support.txt"), ("labels", "labels.json")):
        answer = tag(client, "pay ana", **{name: str(tmp_path / file)})
        assert answer.status_code == 400 and "cannot name a file" in answer.json()["error"]
        assert "secret" not in tag(client, "pay ana", **{name: [str(tmp_path / file)]}).text


@pytest.mark.parametrize(
    "parameters",
    [
        {"labels": {"code": {"patterns": ["x+"]}}},
        {"labels": [{"code": {"patterns": ["x+"]}}]},
        {"labels": [["code", None, None, [], ["x+"]]]},
        {"descriptions": {"city": {"patterns": ["x+"]}}},
        {"patterns": {"code": ["x+"]}},
        {"support": [{"rasa_nlu_data": {"regex_features": [{"name": "city", "pattern": "x+"}]}}]},
        {"support": {"examples": [], "labels": {"code": {"patterns": ["x+"]}}}},
    ],
)
def test_a_request_cannot_bring_patterns(client, parameters, monkeypatch):
    compiled = []
    monkeypatch.setattr("fstag.core.labels.compile_pattern", compiled.append)
    assert tag(client, "xxx", **parameters).status_code == 400 and not compiled


def test_mistakes_give_4xx_with_their_cause(client):
    causes = {
        '{"inputs": ': "not JSON",
        "[]": "body",
        "{}": "inputs: Field required",
        '{"inputs": 5}': "expected a text",
        '{"inputs": ["a", null]}': "input 1",
        '{"inputs": "a", "labels": ["city"]}': "labels: Extra",
        '{"inputs": "a", "parameters": {"treshold": 0.5}}': "parameters.treshold",
        '{"inputs": "a", "parameters": {"threshold": NaN}}': "between 0 and 1",
        '{"inputs": "a", "parameters": {"threshold": {"town": 0.5}}}': "'town'",
        '{"inputs": "a", "parameters": {"support": [{"text": "a", "spans": [[0, 9, "x"]]}]}}': "support example 0",
        json.dumps({"inputs": [""] * (bodies.REQUEST_TEXTS + 1)}): "10,001 texts",
        json.dumps({"inputs": ["a" * 1_500_000] * 2}): "3,000,000 characters",
        json.dumps({"inputs": "a", "parameters": {"labels": {"x": {"values": ["a b"] * 50_000}}}}): "request's labels",
    }
    for body, cause in causes.items():
        answer = client.post("/tag", content=body)
        assert answer.status_code == 400 and cause in answer.json()["error"], body[:80]
    for depth in (*range(900, 1000, 7), 100_000):
        nested = "[" * depth + "]" * depth
        for body in (f'{{"inputs": {nested}}}', f'{{"inputs": "a", "parameters": {{"support": {nested}}}}}'):
            assert client.post("/tag", content=body).status_code == 400, depth
    assert client.post("/tag", content=b"\xff\xfe\xfd").status_code == 400
    assert client.post("/model/parse", json={"text": ["a"]}).status_code == 400
    assert client.get("/tag").status_code == 405


def test_a_body_past_the_limit_is_refused_also_when_its_length_is_not_given(client):
    for content in (b" " * (BODY_BYTES + 1), (b" " * 1_000_000 for _ in range(11))):
        answer = client.post("/tag", content=content)
        assert answer.status_code == 413 and "10,000,000 bytes" in answer.json()["error"]


def test_a_fault_gives_500_and_keeps_its_cause_from_the_client(client, monkeypatch):
    def broken(*_, **__):
        raise ValueError("a private detail")

    monkeypatch.setattr(Tagger, "__call__", broken)
    answer = tag(client, "go to rome")
    assert answer.status_code == 500 and "private" not in answer.json()["error"]


def test_concurrent_requests_get_their_own_answers(client, tagger):
    texts = [f"{markup} {number}" for number, markup in enumerate(toy_examples(48))]
    options = [({}, {"threshold": 0.1}, {"labels": ["dish"]}, {"threshold": 7})[number % 4] for number in range(48)]
    with ThreadPoolExecutor(16) as threads:
        answers = list(threads.map(lambda text, given: tag(client, text, **given), texts, options))
    for text, given, answer in zip(texts, options, answers, strict=True):
        if given == {"threshold": 7}:
            assert answer.status_code == 400
        else:
            assert_same([answer.json()], [tagger(text, **given)])


def test_foreign_hosts_and_origins_are_refused_on_loopback(client, serve, tagger):
    own = str(client.base_url).rstrip("/")
    for host in ("localhost", "localhost:9000", "127.0.0.1:1", "[::1]:8000"):
        assert client.get("/health", headers={"host": host}).status_code == 200
    for host in ("example.org", "localhost.example.org", "127.0.0.1.example.org", "example.org@localhost", "[", ""):
        assert client.get("/health", headers={"host": host}).status_code == 403
    assert client.post("/tag", json={"inputs": "a"}, headers={"origin": own}).status_code == 200
    for origin in ("http://example.org", "null", "http://localhost:1", own + "0"):
        assert client.post("/tag", json={"inputs": "a"}, headers={"origin": origin}).status_code == 403
    assert serve(tagger, local=False).get("/health", headers={"host": "example.org"}).status_code == 200


def test_an_unreadable_script_is_named_in_a_header(serve, make_tagger):
    client = serve(make_tagger(settings={"scripts": ["Latin"]}, support=SUPPORT, backend="torch").tagger)
    assert api.WARNING_HEADER not in tag(client, "go to rome").headers
    assert "multilingual" in tag(client, "明天飞往北京的航班").headers[api.WARNING_HEADER]


def test_the_openapi_document_has_the_routes(client):
    document = client.get("/openapi.json").json()
    assert set(document["paths"]) == {"/tag", "/extract", "/redact", "/model/parse", "/health"}
    assert "support" in document["components"]["schemas"]["TagParameters"]["properties"]


def test_parse_has_rasas_shape(serve, bare_tagger):
    tagger = bare_tagger.bind(support=ASSISTANT, labels={"city": {"values": {"New York": ["NYC"]}}})
    text = ASSISTANT[0]["text"]
    parse = serve(tagger).post("/model/parse", json={"text": text, "message_id": "7", "token": None}).json()
    assert set(parse) == {"text", "intent", "intent_ranking", "entities"} and parse["text"] == text
    assert parse["intent"] == parse["intent_ranking"][0] == pytest.approx(tagger.parse(text)["intent"])
    sure = {"confidence_entity": pytest.approx(1), "confidence_role": pytest.approx(1), "extractor": "fstag"}
    assert parse["entities"] == [
        {"entity": "city", "role": "from", "value": "New York", "start": 5, "end": 8, **sure},
        {"entity": "city", "role": "to", "value": "Oslo", "start": 12, "end": 16, **sure},
    ]


def test_parse_gives_rasas_fallback_and_reads_buttons(serve, bare_tagger):
    client = serve(bare_tagger.bind(support=ASSISTANT))

    def parse(text):
        return client.post("/model/parse", json={"text": text}).json()

    assert parse(" ")["intent"]["name"] == parse(" ")["intent_ranking"][0]["name"] == "nlu_fallback"
    pressed = parse('/travel{"city": ["Oslo", "Rome"], "seats": 2}')
    assert pressed["intent"] == parse("/travel")["intent"] == {"name": "travel", "confidence": 1}
    values = [(entity["entity"], entity["value"]) for entity in pressed["entities"]]
    assert values == [("city", "Oslo"), ("city", "Rome"), ("seats", 2)]
    for typed in ("/usr/bin", "/ 2 please", "/what is this", "/ana@example.org", "/"):
        assert len(parse(typed)["intent_ranking"]) >= 2


@pytest.mark.parametrize("support", [ASSISTANT, SUPPORT], ids=["intents", "no intents"])
def test_a_button_may_name_an_intent_that_has_no_example(serve, bare_tagger, support):
    client = serve(bare_tagger.bind(support=support))
    wanted = {f"/{name}": (name, 1) for name in ("restart", "back", "session_start", "get_started")} | {
        "/affirm@0.9": ("affirm", 0.9),
        ' /affirm@7{"a": 1} ': ("affirm", 1),
        "/affirm@0.1.2": ("affirm", 0),
        "/affirm {oops}": ("affirm", 1),
        '/affirm{"seats": NaN}': ("affirm", 1),
    }
    for text, (name, confidence) in wanted.items():
        parse = client.post("/model/parse", json={"text": text}).json()
        assert [parse["intent"]] == parse["intent_ranking"] == [{"name": name, "confidence": confidence}]
        assert [(entity["entity"], entity["value"]) for entity in parse["entities"]] == [("a", 1)] * ("@7" in text)


def test_a_retrieval_intent_is_split_as_in_rasa(serve, bare_tagger):
    questions = {"who are you": "faq/ask_name", "is it hot": "faq/ask_weather"}
    tagger = bare_tagger.bind(
        support=[*ASSISTANT, *({"text": text, "spans": [], "intent": name} for text, name in questions.items())]
    )
    client = serve(tagger)
    chances = {intent["name"]: intent["confidence"] for intent in tagger.parse("who are you")["intent_ranking"]}
    either = chances["faq/ask_name"] + chances["faq/ask_weather"]
    parse, pressed = (
        client.post("/model/parse", json={"text": text}).json() for text in ("who are you", "/faq/ask_name")
    )
    assert parse["intent"] == parse["intent_ranking"][0] == {"name": "faq", "confidence": pytest.approx(either)}
    assert sorted(intent["name"] for intent in parse["intent_ranking"]) == ["faq", "goodbye", "travel"]
    assert parse["response_selector"]["faq"]["response"] == {
        "intent_response_key": "faq/ask_name",
        "utter_action": "utter_faq/ask_name",
        "confidence": pytest.approx(chances["faq/ask_name"] / either),
    }
    assert parse["response_selector"]["all_retrieval_intents"] == ["faq"] and pressed["intent"]["name"] == "faq"
    assert pressed["response_selector"]["faq"]["response"]["utter_action"] == "utter_faq/ask_name"


def test_parse_favours_the_expected_label(serve, bare_tagger):
    client = serve(bare_tagger.bind(support=ASSISTANT, labels={"time": {"type": "time"}}))
    parse = client.post("/model/parse", json={"text": "7", "expect": "time"}).json()
    assert [(entity["entity"], entity["value"]) for entity in parse["entities"]] == [("time", "07:00:00")]
    assert parse["intent"]["name"] == "nlu_fallback"
    assert client.post("/model/parse", json={"text": "7", "expect": "hour"}).status_code == 400


def test_parse_without_intents_gives_the_entities(client):
    parse = client.post("/model/parse", json={"text": "fly to Oslo"}).json()
    assert parse["intent"] == {"name": None, "confidence": 0} and parse["intent_ranking"] == []
    assert [(entity["entity"], entity["value"], "role" in entity) for entity in parse["entities"]] == [
        ("city", "Oslo", False)
    ]


def test_extract_gives_typed_fields_and_records(serve, bare_tagger):
    client = serve(bare_tagger)

    def extract(inputs, **parameters):
        parameters |= {"support": ORDER_SUPPORT, "labels": ORDER_LABELS}
        return client.post("/extract", json={"inputs": inputs, "parameters": parameters})

    found = extract(ORDER, now="2026-03-02", locale="en_GB").json()
    items = [{"quantity": 2, "product": "lamps"}, {"quantity": 3, "product": "desks"}]
    assert found["data"] == {"item": items, "due": ["2026-03-03", "2026-06-05"]}
    assert TypeAdapter(Extraction).validate_python(found) == found and found["review"]
    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(lambda _: extract([ORDER], now=["2026-01-01", "2027-01-01"]).json(), range(8)))
    assert {answer[0]["data"]["due"][0] for answer in answers} == {"2026-01-02"}
    each = extract([ORDER] * 2, now=["2026-01-01", "2027-01-01"]).json()
    assert [one["data"]["due"][0] for one in each] == ["2026-01-02", "2027-01-02"]
    for wrong in (
        {"now": "soon"},
        {"now": 5},
        {"now": [[]]},
        {"now": {}},
        {"now": []},
        {"locale": "../x"},
        {"locale": 5},
    ):
        assert extract(ORDER, **wrong).status_code == 400, wrong


@pytest.mark.parametrize(("record", "groups"), [(None, ["1", "2"]), ("delivery", ["item_1", "item_2"])])
def test_parse_gives_groups_and_typed_values(serve, bare_tagger, record, groups):
    labels = ORDER_LABELS | {"due": {"type": "date", "record": record}}
    client = serve(bare_tagger.bind(support=ORDER_SUPPORT, labels=labels))
    entities = client.post("/model/parse", json={"text": ORDER, "now": "2026-03-02", "locale": "en_GB"}).json()[
        "entities"
    ]
    values = [entity["value"] for entity in entities]
    assert values == [2, "lamps", 3, "desks", "2026-03-03", "2026-06-05", "99/99/9999"]
    assert [entity["group"] for entity in entities[:4]] == [groups[0], groups[0], groups[1], groups[1]]
