"""Redaction by the bundled checkpoints, on texts that tempt a model to leave too much or to take too much."""

import json

import pytest

import fstag
from tests.redaction.stand_in import MARKED

pytestmark = pytest.mark.slow

CONTRACT = """\
This Agreement is made between Halvorsen Logistics, Inc. (the "Company") and Mr. Rajesh K. Subramanian (the "Employee").
1. The Employee shall report to Grace Hill. The Company shall pay the Employee £84,000 a year.
"""
HARMLESS = [
    "line 208 with error 503",
    "Je n'ai jamais reçu le colis. Franchement, c'est inadmissible.",
    "Leider ist das Paket nicht angekommen. Schade.",
]


@pytest.fixture(scope="module", params=["marked", "preset"])
def tagger(request):
    return fstag.load("small", support=MARKED if request.param == "marked" else None)


def test_only_the_name_goes_from_a_contract(tagger):
    assert tagger.redact(CONTRACT).splitlines()[1] == CONTRACT.splitlines()[1].replace("Grace Hill", "<person>")


def test_harmless_texts_are_unchanged(tagger):
    assert tagger.redact(HARMLESS) == HARMLESS


def test_a_line_of_json_stays_json(tagger):
    redacted = tagger.redact(r'{"id":7,"body":"Regards,\nTobias Wrenfield"}')
    assert json.loads(redacted) == {"id": 7, "body": "Regards,\n<person>"}


def test_a_saved_threshold_does_not_weaken_redaction(tmp_path):
    fstag.load("small", support=MARKED, threshold=0.99).save_pretrained(tmp_path)
    assert fstag.load(tmp_path).redact("Refund approved by K. Okafor, thanks") == "Refund approved by <person>, thanks"


def test_a_listed_value_goes_also_from_a_text_of_the_support():
    text = "Ticket closed (Page)"
    tagger = fstag.load("small", support=[*MARKED, text], labels={"person": {"values": ["Page"]}})
    assert tagger.redact(text) == "Ticket closed (<person>)"


def test_another_script_is_read_by_multilingual_unless_a_model_is_named(tagger):
    text = "Меня зовут Иван Петров, позвоните мне."
    with pytest.raises(fstag.InputError, match="multilingual"):
        tagger.redact(text)
    assert fstag.load(support=tagger.support or None).redact(text) == "Меня зовут <person>, позвоните мне."
