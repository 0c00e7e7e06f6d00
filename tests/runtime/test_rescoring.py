import math
from random import Random

import numpy as np
import pytest
import torch
from transformers import AutoModel, pipeline

import fstag
from fstag.core.examples import Span
from fstag.models.config import RescoringSettings
from fstag.models.rescoring.network import Candidates, Rescorer
from tests.tiny import ENCODERS, SUPPORT, assert_same, spans_of, toy_examples

SETTINGS = {"span_choice": "marginals", "names_alone": True, "tokenization": "text", "rescoring": {}}
TEXTS = ["go to rome on friday", "cairo", "a ticket to cape town for next week", "la " * 70 + "lima", ""]
TAGS = fstag.TagSet(("a", "b"))


@pytest.fixture
def rescoring(make_tagger):
    def make(family="bert", bias=None, **options):
        def randomise(model):
            random = torch.Generator().manual_seed(0)
            for weights in model.rescorer.buffers():
                weights.normal_(std=0.2, generator=random)
            if bias is not None:
                model.rescorer.output_bias.fill_(bias)

        return make_tagger("kernel", family, SETTINGS, randomise, **options)

    return make


def random_sentence(random):
    words, spans, position = random.randint(1, 7), [], 0
    while position < words:
        end = random.randint(position + 1, min(words, position + 3))
        if random.random() < 0.6:
            spans.append(Span(position, end, random.choice(TAGS.labels)))
        position = end
    return words, spans


def roles_by_definition(word, spans):
    roles = []
    for label in TAGS.labels:
        own = [(start, end) for start, end, name in spans if name == label]
        roles.append(any(start <= word < end for start, end in own))
        places = ((start, end - 1, end, start - 1) for start, end in own)
        roles += [word in column for column in zip(*places, (None,) * 4, strict=True)]
    within = any(start <= word < end for start, end, _ in spans)
    return [*roles, within, not within]


@pytest.mark.parametrize("seed", range(5))
def test_evidence_is_a_ridge_regression_on_the_roles_of_the_supports_words(seed):
    random, numbers = Random(seed), np.random.default_rng(seed)
    sentences = [random_sentence(random) for _ in range(6)]
    roles = np.array([roles_by_definition(word, spans) for words, spans in sentences for word in range(words)], float)
    tags = torch.tensor([tag for words, spans in sentences for tag in TAGS.encode(spans, words)])
    shown, asked = (numbers.normal(1, size=(2, count, 9)) for count in (len(tags), 4))
    rescorer = Rescorer(RescoringSettings(centre_share=0.5, sharpness=3.0, ridge=0.2))
    fitted = rescorer.fit(torch.tensor(shown).float(), tags, torch.tensor([words for words, _ in sentences]), TAGS)
    evidence = rescorer.evidence(fitted, torch.tensor(asked).float())

    for view in range(2):
        centred = (part[view] - shown[view].mean(0) / 2 for part in (shown, asked))
        points, queries = (part / np.linalg.norm(part, axis=1, keepdims=True) for part in centred)
        system = np.exp(3 * (points @ points.T - 1)) + 0.2 * np.eye(len(points))
        wanted = np.exp(3 * (queries @ points.T - 1)) @ np.linalg.solve(system, roles)
        np.testing.assert_allclose(evidence[:, view], wanted, atol=1e-4)


def test_the_network_reads_a_spans_own_label_at_its_edges_and_never_another_text():
    rescorer, evidence = (
        Rescorer(RescoringSettings()),
        torch.randn(5, 2, 12, generator=torch.Generator().manual_seed(0)),
    )
    shown = rescorer.fit([], torch.tensor([], dtype=torch.long), torch.tensor([]), TAGS)
    rows = [(1, 4, 1, False, False, 0.5), (2, 5, 0, True, True, 0.5)]
    read = rescorer.inputs(shown, evidence, Candidates._make(map(torch.tensor, zip(*rows, strict=True))))
    first, second = evidence[..., [5, 6, 7, 8, 9, 10, 11]], evidence[..., [0, 1, 2, 3, 4, 10, 11]]
    nothing = torch.zeros(2, 7)
    wanted = [
        [first[0], first[1], first[3], first[4], first[1:4].mean(0)],
        [nothing, second[2], second[4], nothing, second[2:5].mean(0)],
    ]
    torch.testing.assert_close(read[:, :70], torch.stack([torch.stack(places).mT.flatten() for places in wanted]))


def test_the_correction_is_added_to_the_log_odds_of_the_marginals(make_tagger):
    plain = make_tagger(settings=SETTINGS | {"rescoring": None})(TEXTS, support=SUPPORT)
    tagger = make_tagger(
        settings=SETTINGS | {"rescoring": {"temperature": 0.5, "doubt": math.log(3)}},
        change=lambda model: model.rescorer.output_bias.fill_(math.log(3)),
    )

    def rescored(score):  # odds of (3 x odds)² / 3
        return 3 * score**2 / (3 * score**2 + (1 - score) ** 2)

    wanted = [[each | {"score": rescored(each["score"])} for each in spans] for spans in plain]
    assert any(wanted)
    assert_same(tagger(TEXTS, support=SUPPORT), wanted)


@pytest.mark.parametrize("family", ENCODERS)
@pytest.mark.parametrize("task", [{"support": SUPPORT}, {"labels": ["city"]}, {"support": SUPPORT, "labels": ["x"]}])
def test_a_result_depends_on_neither_the_batch_nor_the_threshold(rescoring, family, task):
    tagger = rescoring(family, **task)
    together = tagger(TEXTS)
    assert_same([tagger(text) for text in TEXTS], together)
    middle = float(np.median([each["score"] for spans in together for each in spans])) + 1e-3
    assert_same(
        tagger(TEXTS, threshold=middle), [[each for each in spans if each["score"] > middle] for spans in together]
    )


def test_patterns_and_the_supports_own_texts_stay_certain(rescoring):
    tagger = rescoring(support=SUPPORT, labels={"code": {"patterns": [r"x\d+"]}}, bias=-5)
    known, matched = tagger(["fly to Oslo", "go x12 la"], threshold=0.99)
    assert spans_of(known) == [(7, 11, "city")] and spans_of(matched) == [(3, 6, "code")]


def test_split_words_and_a_support_larger_than_the_sample(rescoring):
    tagger = rescoring(support=toy_examples(400))
    assert sum(len(row["text"].split()) for row in tagger.support) > RescoringSettings.max_points
    found = tagger(["go", "(cairo)", "$45"], is_split_into_words=True)
    assert found and all(set(each["word"].split()) <= {"go", "(cairo)", "$45"} for each in found)


def test_saving_casting_and_training_keep_the_network(rescoring, tmp_path):
    tagger = rescoring(support=SUPPORT)
    tagger.save_pretrained(tmp_path)
    assert pipeline("few-shot-tagging", model=str(tmp_path))(TEXTS) == tagger(TEXTS)
    halved, trained = AutoModel.from_pretrained(tmp_path, dtype=torch.bfloat16), AutoModel.from_pretrained(tmp_path)
    fstag.train(trained, fstag.FreshEpisodes(toy_examples(30)), settings=fstag.TrainingSettings(steps=2))
    for model in (halved, trained):
        torch.testing.assert_close(model.rescorer.state_dict(), tagger.model.rescorer.state_dict(), rtol=0, atol=0)
        assert any(fstag.Tagger(model)(TEXTS, support=SUPPORT))


@pytest.mark.parametrize(
    "given, message", [({"rige": 1}, "a key of rescoring"), ({"ridge": 0}, "ridge"), ("on", "dict")]
)
def test_wrong_settings_are_refused(make_model, given, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make_model(rescoring=given)
