from itertools import product
from random import Random

import pytest
import torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState, GradientState
from transformers import pipeline

import fstag
from fstag.core.examples import Example, Span
from fstag.training.adaptation import kept_share
from tests.tiny import CITIES, DAYS, KINDS, SUPPORT, emissions_of

TEXTS = ["go to rome on friday", "a ticket to cairo"]
OPENINGS = ["fly to", "a ticket to", "go to"]
JOINTS = ["if you can do it", "with two of my friends", "and be back home"]


@pytest.mark.parametrize("kind", KINDS)
def test_adapt_returns_a_new_bound_pipeline_and_leaves_the_first(make_tagger, kind, tmp_path):
    first = make_tagger(kind, descriptions=None if kind == "proto" else {"city": "place", "date": "place"})
    before = first(TEXTS, support=SUPPORT)
    with torch.no_grad():
        adapted = first.adapt(SUPPORT, steps=3, progress=False)
    assert first(TEXTS, support=SUPPORT) == before != adapted(TEXTS) and first.support == []
    adapted.save_pretrained(tmp_path)
    assert pipeline("few-shot-tagging", model=str(tmp_path))(TEXTS) == adapted(TEXTS)
    assert "ticket" not in (tmp_path / "README.md").read_text() + (tmp_path / "config.json").read_text()


def test_adapt_follows_its_seed_and_not_the_order_of_the_examples(make_tagger):
    tagger = make_tagger()
    first, again, other = (
        tagger.adapt(examples, seed, steps=3, progress=False)(TEXTS)
        for examples, seed in ((SUPPORT, 0), (SUPPORT[::-1], 0), (SUPPORT, 1))
    )
    assert first == again != other


@pytest.mark.slow
def test_adapt_learns_from_the_examples_under_its_defaults():
    # A city's label depends on the day at the far end of the sentence, against all that the checkpoint expects.
    cases = Random(0).sample(list(product(CITIES, DAYS, OPENINGS, JOINTS)), 180)
    marked = [
        f"{opening} [{city}]({'town' if day in ('monday', 'today') else 'city'}) {joint} {day}"
        for city, day, opening, joint in cases
    ]
    support, unseen = marked[:100], marked[100:]
    tagger = pipeline("few-shot-tagging", model=fstag.pretrained("small"), support=support, backend="torch")
    errors = [1 - one.evaluate(unseen).f1 for one in (tagger, tagger.adapt(progress=False))]
    assert errors[1] < 0.8 * errors[0]


def test_a_pair_wise_model_and_a_long_example(make_tagger):
    long = "la " * 38 + "[" + "la " * 30 + "Oslo](city)"
    tagger = make_tagger("ltapnet", settings={"pairwise": True}, support=[long, *SUPPORT])
    assert tagger.adapt(steps=2, progress=False)(TEXTS) != tagger(TEXTS)


def test_an_adapted_tagger_takes_other_labels(make_tagger):
    adapted = make_tagger().adapt(SUPPORT, steps=3, progress=False)
    other = ["go by [KLM](airline) to [Oslo](city)"]

    blended = emissions_of(fstag.Tagger(adapted.model, support=other), TEXTS[0])
    adapted.model._set_tuned(None)
    plain = emissions_of(fstag.Tagger(adapted.model, support=other), TEXTS[0])
    assert (blended != plain).any(0).tolist() == [False, False, False, True, True]


def test_a_rare_label_leans_less_on_the_linear_tagger(make_tagger):
    support = [f"go to [city {number}](city)" for number in range(15)] + ["on [monday](date)"]
    adapted = make_tagger().adapt(support, steps=1, progress=False)
    assert adapted.model.config.tuned_share == pytest.approx([0.3, 0.6 / 16])


@pytest.mark.parametrize(
    "marked, plain, share", [(5, 0, 0.5), (70, 0, 0.7), (300, 0, 1), (10, 190, 0.5), (40, 160, 0.8), (50, 150, 1)]
)
def test_the_encoder_keeps_less_of_its_update_where_examples_or_spans_are_few(marked, plain, share):
    two_spans = Example("oslo on monday", (Span(0, 4, "city"), Span(8, 14, "date")))
    assert kept_share([two_spans] * marked + [Example("thanks", ())] * plain) == pytest.approx(share)


def test_adapt_leaves_the_callers_state_alone(make_tagger):
    tagger = make_tagger(support=SUPPORT)
    alone = tagger.adapt(steps=3, progress=False)(TEXTS)
    try:
        accelerator = Accelerator(cpu=True, mixed_precision="bf16", gradient_accumulation_steps=8)
        accelerator.sync_gradients = False
        random_state = torch.get_rng_state()
        assert tagger.adapt(steps=3, progress=False)(TEXTS) == alone
        assert (accelerator.gradient_accumulation_steps, accelerator.sync_gradients) == (8, False)
        assert accelerator.mixed_precision == "bf16" and torch.equal(torch.get_rng_state(), random_state)
    finally:
        AcceleratorState._reset_state(reset_partial_state=True)
        GradientState._reset_state()


def test_one_example_is_enough(make_tagger):
    assert make_tagger().adapt(["[Oslo](city)"], steps=2, progress=False).labels == ["city"]


def test_in_bf16_it_comes_to_nearly_the_same_fp32_weights(make_tagger, monkeypatch):
    tagger, tuned = make_tagger(support=SUPPORT), []
    for fast in (False, True):
        monkeypatch.setattr("fstag.training.adaptation.has_fast_bf16", lambda device, fast=fast: fast)
        model = tagger.adapt(steps=2, progress=False).model
        assert {weight.dtype for weight in model.parameters()} == {torch.float32}
        tuned.append(model.tuned.weights.flatten())
    assert torch.cosine_similarity(*tuned, dim=0) > 0.99 and not torch.equal(*tuned)
