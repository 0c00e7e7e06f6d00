import pytest
import xxhash
from recipes import cards
from recipes.sources import notices, prototype
from recipes.sources.catalogue import BY_TITLE, CATALOGUE, TEMPLATES, UNCONVERTED, WRITTEN

import fstag
from fstag.core.errors import InputError
from fstag.storage.card import model_card


def card_of(titles, making=()):
    return model_card(fstag.KernelCRFConfig(provenance=cards.provenance(titles, ["en"], making)), "Model")


def prototype_card(name):
    return card_of(prototype.TITLES[name], prototype.MAKING[name])


def rows_of(card):
    return {line.split(" | ")[0].removeprefix("| "): line for line in card.splitlines() if line.startswith("| ")}


def test_no_two_corpora_share_a_title():
    assert len(BY_TITLE) == len(CATALOGUE) + len(UNCONVERTED) + len([TEMPLATES, *WRITTEN])


@pytest.mark.parametrize("name", prototype.TITLES)
def test_a_card_credits_every_source_and_says_what_made_the_weights(name):
    card = prototype_card(name)
    rows = rows_of(card)
    for title in prototype.TITLES[name]:
        assert BY_TITLE[title].credit in rows[title] and BY_TITLE[title].licence in rows[title]
    assert not rows.keys() & {source.title for source in CATALOGUE.values() if source.evaluation_only}
    assert "A prototype of the recipe" in card
    assert ("SNIPS" in rows) == ("roberta-large" in card) == (name != "multilingual")


@pytest.mark.parametrize(
    "title, words",
    [
        ("FewRel", "labels are this project's, and model-written"),
        ("Seal-Tools API requests", "ChatGPT wrote"),
        ("NesTools API requests", "A language model wrote"),
        ("ACEBench API requests, English", "A language model wrote"),
        ("MultiCoNER 2, English", "Wikipedia text, CC BY-SA"),
        ("MultiCoNER 2, Bangla, Hindi and Farsi", "Wikipedia text, CC BY-SA"),
        ("CrossNER", "Wikipedia text, CC BY-SA"),
        *((entry.title, "Model-written and model-labelled") for entry in (TEMPLATES, *WRITTEN.values())),
    ],
)
def test_a_row_says_whose_text_it_is_and_what_people_did_not_label(title, words):
    assert words in rows_of(prototype_card("multilingual"))[title]


@pytest.mark.parametrize(
    "notice, digest", [(notices.WORDNET, "ada2a4ac7fcb606d"), (notices.SEMCOR, "c8341364d432f129")], ids=["3.0", "1.6"]
)
def test_princetons_notices_stand_once_and_word_for_word(notice, digest):
    """The digests are of the sources' own LICENSE files, below their titles, with single blanks between words."""
    paragraph = " ".join(notice.split())
    assert xxhash.xxh3_64_hexdigest(paragraph.encode()) == digest
    assert prototype_card("base").count(paragraph) == 1


def test_a_card_speaks_only_of_its_own_sources():
    assert len(cards.provenance(["SNIPS", "SNIPS"], ["en"])["data"]) == 1
    assert not any(word in card_of(["SNIPS"]) for word in ("Princeton", "model-labelled", "prototype"))


def test_a_source_that_cannot_be_credited_is_refused():
    with pytest.raises(InputError, match="cannot credit 'My notes'"):
        cards.provenance(["SNIPS", "My notes"], ["en"])
