import re

import yaml
from huggingface_hub import ModelCard

import fstag
from fstag.storage.card import is_unedited, model_card

SNIPS = {"corpus": "SNIPS", "credit": "Coucke et al. 2018", "licence": "CC0", "source": "sonos/nlu-benchmark"}
PROVENANCE = {
    "license": "cc-by-sa-4.0",
    "languages": ["en", "no"],
    "data": [SNIPS, SNIPS, {"domain": "<b>a|b</b>", "sentences": 3}],
    "scores": [{"10-shot F1": 70.0, "5-shot F1": 65.8, "corpus": "MIT Movie"}, {"5-shot F1": 73.7, "corpus": "Banks"}],
    "notes": ["Settings were chosen on these."],
}


def card_of(**settings):
    return model_card(fstag.KernelCRFConfig(**settings), "KernelCRFForFewShotTagging", "team/tagger")


def test_the_hub_client_reads_the_metadata():
    data = ModelCard(card_of(provenance=PROVENANCE)).data
    assert (data.license, data.language, data.pipeline_tag) == ("cc-by-sa-4.0", ["en", "no"], "token-classification")
    assert [(result.dataset_name, result.metric_name, result.metric_value) for result in data.eval_results] == [
        ("MIT Movie", "5-shot F1", 65.8),
        ("MIT Movie", "10-shot F1", 70.0),
        ("Banks", "5-shot F1", 73.7),
    ]


def test_each_source_stands_once_with_its_licence_and_credit():
    card = card_of(provenance=PROVENANCE)
    assert card.count("| SNIPS |  | sonos/nlu-benchmark | CC0 | Coucke et al. 2018 |  |") == 1
    assert "| corpus | 5-shot F1 | 10-shot F1 |" in card and "Settings were chosen on these." in card
    assert "The weights are under cc-by-sa-4.0" in card and r"&lt;b&gt;a\|b&lt;/b&gt;" in card


def test_the_text_fits_the_config_and_claims_nothing_unrecorded():
    plain, named = card_of(), card_of(names_alone=True, scripts=["Latin"])
    assert "labels=[" in named and "only the Latin script" in named and "needs at least one example" not in named
    assert "labels=[" not in plain and "script" not in plain and "needs at least one example" in plain
    assert yaml.safe_load(plain.split("---")[1]).keys() == {"library_name", "pipeline_tag", "tags"}


def test_only_a_card_as_it_was_written_counts_as_unedited():
    card = card_of(provenance=PROVENANCE)
    assert is_unedited(card) and is_unedited(card.replace("\n", "\r\n").rstrip())
    assert not any(map(is_unedited, ["", "# Mine", card.replace("65.8", "66.8"), card + "More", "Hi\n" + card]))


def test_any_name_gives_a_type_that_the_hub_takes():
    names = ["天气", "音乐", "café au lait", "MIT Movie"]
    card = card_of(provenance={"scores": [{"corpus": name, "准确率": 50.0} for name in names]})
    results = ModelCard(card).data.eval_results
    types = [result.dataset_type for result in results]
    assert [result.dataset_name for result in results] == names and len(set(types)) == 4 and types[-1] == "mit-movie"
    assert all(re.fullmatch("[a-z0-9-]+", each) for each in (*types, results[0].metric_type))
