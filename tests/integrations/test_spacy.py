import configparser
import pickle

import pytest
from transformers import pipeline

from tests.tiny import ROOT, SUPPORT, spans_of

spacy = pytest.importorskip("spacy")

import fstag.integrations.spacy_component  # noqa: E402 (a checkout that is not installed has no entry point)

TEXTS = ["fly to lima on friday", "", "🎉 go to\ncape town", "thanks that is all"]


def ents(doc):
    return [(ent.start_char, ent.end_char, ent.label_) for ent in doc.ents]


def with_component(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("fstag", config={"backend": "torch"} | config)
    return nlp


@pytest.fixture(scope="module")
def tagger(make_tagger):
    return make_tagger(support=SUPPORT, backend="torch")


def test_the_entry_point_registers_it_and_imports_no_model(run_python, tmp_path):
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    (installed := tmp_path / "stand_in-1.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: stand-in\nVersion: 1\n")
    (installed / "entry_points.txt").write_text("[spacy_factories]" + setup["options.entry_points"]["spacy_factories"])
    # thinc imports torch where it can, so torch is hidden.
    program = """
import sys
sys.modules["torch"] = None
import spacy
component = spacy.blank("en").add_pipe("fstag", config={"labels": ["city"]})
print(type(component).__name__, "transformers" in sys.modules)
"""
    assert run_python("-c", program, cwd=tmp_path).split() == ["TaggerComponent", "False"]


def test_its_entities_are_the_taggers_spans(toy_checkpoint):
    nlp = with_component(model=toy_checkpoint, support=SUPPORT)
    wanted = nlp.get_pipe("fstag").tagger(TEXTS)
    assert any(wanted) and nlp.pipe_labels == {"fstag": ["city", "date"]}
    docs = list(nlp.pipe(TEXTS, batch_size=3))
    assert [ents(doc) for doc in docs] == [ents(nlp(text)) for text in TEXTS] == list(map(spans_of, wanted))
    scores = [entity["score"] for entities in wanted for entity in entities]
    assert [ent._.fstag_score for doc in docs for ent in doc.ents] == pytest.approx(scores, abs=1e-4)


def test_a_span_takes_whole_tokens_and_carries_its_value(tagger):
    nlp = with_component()
    labels = {"city": {"patterns": ["NYC", "LA"], "values": {"New York": ["NYC"]}}}
    nlp.get_pipe("fstag").tagger = tagger.tagger.bind(labels=labels, threshold=0.999)
    found = [(ent.text, ent.id_) for ent in nlp("to NYC or LA_LA").ents if ent._.fstag_score == 1]
    assert found == [("NYC", "New York"), ("LA_LA", "")]


@pytest.mark.parametrize("overwrite, wanted", [(False, ["GPE", "PERSON"]), (True, ["city", "PERSON"])])
def test_earlier_entities_stay_unless_they_may_be_overwritten(tagger, overwrite, wanted):
    nlp = with_component(overwrite_ents=overwrite)
    nlp.get_pipe("fstag").tagger = tagger.tagger.bind(support=["[Oslo](city) Ana"])
    ruler = nlp.add_pipe("entity_ruler", first=True)
    ruler.add_patterns([{"label": "GPE", "pattern": "Oslo"}, {"label": "PERSON", "pattern": "Ana"}])
    assert [ent.label_ for ent in nlp("Oslo Ana").ents] == wanted


def test_a_saved_pipeline_needs_neither_its_support_file_nor_a_sentence_encoder(toy_checkpoint, tmp_path):
    support = tmp_path / "nlu.yml"
    support.write_text("nlu:\n- intent: go\n  examples: |\n" + "".join(f"    - {line}\n" for line in SUPPORT))
    nlp = with_component(model=toy_checkpoint, support=str(support), labels={"city": {"patterns": [r"\$Z\w+$"]}})
    texts = [*TEXTS, "to $Zug"]
    wanted = [ents(doc) for doc in nlp.pipe(texts)]
    assert (3, 7, "city") in wanted[-1]
    nlp.to_disk(tmp_path / "saved")
    support.unlink()
    assert not list((tmp_path / "saved").rglob("intents*"))
    unpacked = with_component().from_bytes(nlp.to_bytes())
    for loaded in (spacy.load(tmp_path / "saved"), unpacked, pickle.loads(pickle.dumps(nlp))):
        assert [ents(doc) for doc in loaded.pipe(texts)] == wanted


@pytest.mark.slow
@pytest.mark.parametrize(
    "config",
    [
        {"support": ["pay [$20](fare) from [oslo](city.from) at 5%"], "threshold": {"city.from": 0.5}},
        {"support": SUPPORT, "labels": {"city": {"values": {"St. Louis": ["STL"]}}}},
        {"support": ["to [rome](city.to)"], "labels": {"city.to": {"patterns": ["Z[a-z]+"]}}},
        {"support": ["dear ${name}, fly to [Oslo](city)"]},
        {"support": ["in ${nlp.lang} or ${ to [Oslo](city)"]},
        {"support": ["@ana fly to [Oslo](city)", "[@ana](user)"]},
        {"support": ["[@ana](user)"], "labels": {"user": {"values": ["@ana", "${user}"]}}},
        {"support": SUPPORT, "labels": {"city": {"values": {"a = b: c": ["x"], "#1": ["y"]}}}},
    ],
)
def test_any_text_in_the_config_survives_saving(toy_checkpoint, tmp_path, config):
    nlp = with_component(model=toy_checkpoint, **config)
    nlp.to_disk(tmp_path)
    rebuilt = type(nlp).from_config(nlp.config).from_bytes(nlp.to_bytes())
    wanted = pipeline("few-shot-tagging", model=toy_checkpoint, **config).schema
    for each in (nlp, spacy.load(tmp_path), rebuilt):
        assert each.get_pipe("fstag").tagger.schema == wanted


@pytest.mark.slow
def test_an_override_at_loading_takes_the_place_of_what_was_saved(toy_checkpoint, make_model, tmp_path):
    def loaded(folder="saved", **overrides):
        return spacy.load(tmp_path / folder, config={"components": {"fstag": overrides}})

    def found(nlp):
        return [ents(doc) for doc in nlp.pipe(TEXTS)]

    nlp = with_component(model=toy_checkpoint, support=SUPPORT, threshold=0.01)
    nlp.to_disk(tmp_path / "saved")
    assert any(found(loaded())) and not any(found(loaded(threshold=1.0)))
    assert loaded(support=["to [rome](place)"]).pipe_labels == {"fstag": ["place"]}
    loaded(threshold=1.0).to_disk(tmp_path / "again")
    assert not any(found(loaded("again")))
    make_model("proto").save_pretrained(other := str(tmp_path / "other"))
    assert found(loaded(model=other)) == found(with_component(model=other, support=SUPPORT, threshold=0.01))
    assert found(loaded(model=other)) != found(nlp)


def test_it_is_scored_as_the_entity_ruler_is(tagger):
    ours, theirs = with_component(), spacy.blank("en")
    ours.get_pipe("fstag").tagger = tagger.tagger.bind(labels={"city": {"patterns": ["Lima|Pisa"]}}, threshold=0.999)
    theirs.add_pipe("entity_ruler").add_patterns([{"label": "city", "pattern": city} for city in ("Lima", "Pisa")])
    gold = {"entities": [(0, 4, "city"), (8, 12, "city"), (16, 20, "city")]}
    wanted, found = (
        nlp.evaluate([spacy.training.Example.from_dict(nlp.make_doc("Lima or Bern or Graz , Pisa"), gold)])
        for nlp in (theirs, ours)
    )
    assert found | {"speed": 0} == wanted | {"speed": 0} and found["ents_f"] == pytest.approx(0.4)
    assert ours.config["training"]["score_weights"] == theirs.config["training"]["score_weights"]


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_blocked_token_stays_blocked(tagger, overwrite):
    nlp = with_component(overwrite_ents=overwrite)
    nlp.get_pipe("fstag").tagger = tagger.tagger.bind(support=["[Oslo](city) or [Lima](city)"])
    doc = nlp.make_doc("Oslo or Lima")
    doc.set_ents([], blocked=[doc[:1]], default="unmodified")
    assert [(token.ent_iob_, token.ent_type_) for token in nlp(doc)] == [("B", ""), ("O", ""), ("B", "city")]


def test_the_error_handler_gets_the_document_that_failed(tagger):
    class Failing(fstag.Tagger):
        def __call__(self, inputs):
            if "bad" in inputs:
                raise RuntimeError("no good")
            return super().__call__(inputs)

    nlp, handled = with_component(), []
    nlp.get_pipe("fstag").tagger = Failing(tagger.model, support=SUPPORT, backend="torch")
    with pytest.raises(RuntimeError, match="no good"):
        list(nlp.pipe(["fine", "bad"]))
    nlp.set_error_handler(lambda name, component, docs, error: handled.append((name, [doc.text for doc in docs])))
    assert [doc.text for doc in nlp.pipe(["fine", "bad", "good"])] == ["fine", "good"]
    assert handled == [("fstag", ["bad"])]
