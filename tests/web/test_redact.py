"""POST /redact, on what has a shape, so that an untrained model will do."""

import pytest

from fstag.web import api, bodies

SHAPES_ONLY = {"threshold": 1}


@pytest.fixture
def post(run_app, bare_tagger):
    client = run_app(api.serving_app(bare_tagger, True)).client
    return lambda inputs, **parameters: client.post("/redact", json={"inputs": inputs, "parameters": parameters})


def test_the_preset_holds_unless_labels_are_given(post):
    text = "a@b.org in Oslo"
    assert post(text, **SHAPES_ONLY).json() == {"text": "<email> in Oslo"}
    labels = {"city": {"values": ["Oslo"]}}
    assert post(text, labels=labels, **SHAPES_ONLY).json() == {"text": "a@b.org in <city>"}
    assert post(text, labels=labels, preset="pii", **SHAPES_ONLY).json() == {"text": "<email> in <city>"}


def test_styles_details_and_allowed_words(post):
    texts = ["a@b.org", "c@b.org a@b.org d@b.org"]
    first, second = post(texts, style="numbered", details=True, allow=["d@b.org"], **SHAPES_ONLY).json()
    assert second["text"] == "<email_2> <email_1> d@b.org"
    assert first["replacements"] == [
        {"start": 0, "end": 7, "label": "email", "score": 1.0, "cause": "shape", "replacement": "<email_1>"}
    ]
    assert post("hi", style="stars").status_code == 400


def test_requests_with_pseudonyms_share_no_batch():
    assert bodies.RedactParameters(style="fake").key() != bodies.RedactParameters(style="fake").key()
