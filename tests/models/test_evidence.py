"""The evidence head against a slow oracle that follows its description word by word, and against stored results."""

import json
import math
import subprocess
from pathlib import Path

import numpy as np
import pytest
import torch

import fstag
from fstag.core.tagset import TagSet
from fstag.core.words import split_words
from fstag.encoding.shapes import word_shapes
from fstag.models.evidence import starting_weights
from fstag.scoring import evidence, ridge
from fstag.scoring.arrays import gelu
from fstag.scoring.evidence import emitting, fitting
from tests.tiny import ROOT, SUPPORT, emissions_of, spans_of

SIZE, LABELS = 10, 3
PROTOTYPE_COMMIT = "22131d5"
REFERENCE = json.loads(Path(__file__).with_name("evidence_reference.json").read_bytes())


@pytest.fixture
def weights():
    return evidence.Weights._make((one + 0.1 * torch.randn(one.shape)).numpy() for one in starting_weights(SIZE))


def made_up(random, lengths):
    """Words, whether each opens a text, and tags in which the last label never occurs."""
    opens, tags = np.array([place == 0 for length in lengths for place in range(length)], bool), []
    for is_first in opens:
        goes_on = not is_first and tags[-1] and random.random() < 0.4
        tags.append(TagSet.continuation(tags[-1]) if goes_on else random.choice([0, 0, 1, 3]))
    return random.normal(0.3, size=(len(opens), SIZE)).astype(np.float32), opens, np.array(tags, np.int64)


def shown_of(random, lengths):
    words, opens, tags = made_up(random, lengths)
    names = random.normal(size=(4, SIZE)).astype(np.float32)
    return evidence.Shown(words, tags, opens, names, np.array([1, 3, 4, 5]), LABELS)


def by_hand(w, shown, words, opens):
    def unit(vector):
        return vector / max(np.linalg.norm(vector), 1e-6)

    def mean(vectors, size):
        return np.mean(vectors, 0) if len(vectors) else np.zeros(size)

    def closes(starts, at):
        return at + 1 == len(starts) or starts[at + 1]

    def views(vectors, starts, at):
        before = w.edges[0] if starts[at] else vectors[at - 1] @ w.sides[0]
        after = w.edges[1] if closes(starts, at) else vectors[at + 1] @ w.sides[2]
        parts = (before, vectors[at] @ w.sides[1], after)
        return sum(part.reshape(3, -1) * gains[:, None] for part, gains in zip(parts, w.side_gains, strict=True))

    def mapped(vector, centre, down, up):
        return unit(vector - centre + gelu((vector - centre) @ down) @ up * 2 / math.sqrt(len(up)))

    count = len(shown.tags)
    own_centre = w.centre_share * mean(shown.words, SIZE)
    view_centre = w.centre_share * mean([views(shown.words, shown.opens, at) for at in range(count)], (3, 128))

    def point(vectors, starts, at):
        return unit(vectors[at] - own_centre), [unit(view) for view in views(vectors, starts, at) - view_centre]

    def kernel(k, left, right):
        t, s = np.exp(w.log_sharpness[:, k])
        return math.exp(t * (left[0] @ right[0] - 1) + s * (left[1][k] @ right[1][k] - 1))

    points, groups = [point(shown.words, shown.opens, at) for at in range(count)], TagSet.group(shown.tags)
    systems = [np.array([[kernel(k, a, b) for b in points] for a in points]).reshape(count, count) for k in range(3)]
    inverses = [np.linalg.inv(systems[k] + (np.exp(w.log_ridge[k]) + 0.03) * np.eye(count)) for k in range(3)]
    begins = shown.tags % 2 == 1
    ends = np.array([closes(shown.opens, at) or TagSet.kind(shown.tags[at + 1]) != 2 for at in range(count)], bool)
    means = [unit(mean([points[at][0] for at in np.flatnonzero(groups == group)], SIZE)) for group in range(LABELS + 1)]

    hidden, direct = np.zeros((len(words), LABELS, 48)), np.zeros((len(words), LABELS, 2))
    for at in range(len(words)):
        here, embedded = point(words, opens, at), mapped(words[at], w.word_centre, w.word_down, w.word_up)
        rows = [np.array([kernel(k, here, other) for other in points]) for k in range(3)]
        inside = [groups == label + 1 for label in range(LABELS)]
        fitted = [
            [rows[k] @ inverses[k] @ (one & role) for role in (True, begins, ends) for k in range(3)] for one in inside
        ]
        shared = [*4 * np.sum(fitted, 0), *((rows[k] @ inverses[k]).sum() for k in range(3)), 4 * here[0] @ means[0]]
        plain, paired = np.split(embedded * SIZE**0.5 @ w.word_parts + w.word_bias, 2)
        for label, members in enumerate(inside):
            spans, size = (members & begins).sum(), members.sum()
            name_words = shown.name_words[TagSet.group(shown.name_tags) == label + 1]
            name, fading = mapped(name_words.mean(0), w.name_centre, w.name_down, w.name_up), (1 + spans) ** -0.5
            cosines = [here[0] @ means[label + 1], *(embedded @ name * share for share in (fading, 1, spans == 0))]
            own = 4 * np.array([*fitted[label], *(rows[k] @ members / max(size, 1) for k in range(3)), *cosines])
            facts = [
                spans > 0,
                2 * fading,
                spans / max(size, 1),
                3 * (size / max(count, 1)) ** 0.5,
                2 * count / (count + 300),
            ]
            of_label = SIZE**0.5 * (name @ w.name_part + means[label + 1] @ w.mean_part) + w.label_bias
            hidden[at, label] = own @ w.own_evidence + shared @ w.shared_evidence + facts @ w.label_facts + w.input_bias
            hidden[at, label] += 0.5 * plain + 0.3 * paired * of_label
            direct[at, label] = own @ w.direct_odds
    for block, (from_before, from_own, from_after) in enumerate(w.block_places):
        mixed = hidden @ from_own + hidden.max(1, keepdims=True) @ w.block_rivals[block] + w.block_bias[block]
        for at in range(len(words)):
            mixed[at] += 0 if opens[at] else hidden[at - 1] @ from_before
            mixed[at] += 0 if closes(opens, at) else hidden[at + 1] @ from_after
        hidden = hidden + gelu(mixed) @ w.block_out[block] + w.block_out_bias[block]
    return np.pad((hidden @ w.odds + direct + w.odds_bias).reshape(len(words), -1), ((0, 0), (1, 0)))


@pytest.mark.parametrize("lengths", [(), (1,), (4, 1, 7, 5)])
@pytest.mark.parametrize("library", [np.asarray, torch.from_numpy], ids=["numpy", "torch"])
def test_emissions_follow_the_description(weights, lengths, library):
    random = np.random.default_rng(len(lengths))
    shown, (words, opens, _) = shown_of(random, lengths), made_up(random, (3, 1, 6))
    own = evidence.Weights._make(library(np.asarray(one)) for one in weights)
    given = evidence.Shown(
        library(shown.words), shown.tags, shown.opens, library(shown.name_words), shown.name_tags, LABELS
    )
    found = evidence.emit(own, evidence.fit(own, given, 100), library(words), opens)
    np.testing.assert_allclose(np.asarray(found), by_hand(weights, shown, words, opens), atol=2e-4)


def test_gelu_is_within_a_thousandth_of_the_exact_one():
    values = torch.linspace(-40, 40, 10_001)
    np.testing.assert_allclose(gelu(values.numpy()), torch.nn.functional.gelu(values).numpy(), atol=1e-3, rtol=0)


def test_runs_of_any_length_give_the_emissions_of_the_whole(weights, monkeypatch):
    random = np.random.default_rng(0)
    fit, (words, opens, _) = evidence.fit(weights, shown_of(random, (9, 8)), 100), made_up(random, (20, 2, 1, 30))
    whole = evidence.emit(weights, fit, words, opens)
    for length in (1, 5, 21):
        monkeypatch.setattr(emitting, "_LONGEST_RUN", length)
        np.testing.assert_allclose(evidence.emit(weights, fit, words, opens), whole, atol=1e-4)


@pytest.mark.parametrize("library", [np.asarray, torch.from_numpy], ids=["numpy", "torch"])
def test_a_fit_on_a_sample_is_the_least_squares_solution_over_all_points(library):
    random = np.random.default_rng(0)
    points, targets = random.normal(size=(40, 3)), random.normal(size=(40, 2)).astype(np.float32)
    kernel = np.exp(-np.square(points[:, None] - points[:8]).sum(2)).astype(np.float32)
    parts = [(library(kernel[part]), library(targets[part])) for part in (slice(25), slice(25, None))]
    penalty = np.linalg.cholesky(0.3 * (kernel[:8] + 1e-3 * np.eye(8))).T
    wanted = np.linalg.lstsq(np.vstack([kernel, penalty]), np.vstack([targets, np.zeros((8, 2))]))[0]
    np.testing.assert_allclose(np.asarray(ridge.solve_on_sample(library(kernel[:8]), 0.3, parts)), wanted, atol=1e-4)


def test_a_large_support_keeps_few_points_and_nearly_the_same_emissions(weights, monkeypatch):
    monkeypatch.setattr(fitting, "_WORDS_AT_ONCE", 64)
    random = np.random.default_rng(0)
    one, (words, opens, _) = shown_of(random, (6, 7, 7)), made_up(random, (5, 5))
    repeated = (np.concatenate([part] * 15) for part in (one.words, one.tags, one.opens))
    shown = evidence.Shown(*repeated, one.name_words, one.name_tags, LABELS)
    exact, sampled = (evidence.fit(weights, shown, most) for most in (300, 200))
    assert len(sampled.points.own) == 200
    np.testing.assert_allclose(*(evidence.emit(weights, fit, words, opens) for fit in (exact, sampled)), atol=0.1)


def test_a_sample_holds_every_group_and_favours_the_rare():
    groups = np.repeat(np.arange(202), [10_000, 100, *[1] * 200])
    sizes = np.bincount(groups[ridge.fair_sample(groups, 310)])
    assert sizes.tolist() == [100, 10, *[1] * 200]


def test_word_shapes_tell_case_and_touching():
    text = "go To USA McCoy's x-Ray"
    assert word_shapes(text, split_words(text)) == [0, 1, 2, 3, 4, 4, 0, 4, 5]


@pytest.mark.parametrize("backend", ["torch", "onnx"])
def test_only_word_shapes_tell_an_uncased_encoder_of_case(make_model, backend):
    for reads_shapes in (False, True):
        model = make_model("evidence", "mpnet", word_shapes=reads_shapes)
        if reads_shapes:
            model.encoder.word_shapes.data.normal_()
        tagger = fstag.Tagger(model, support=SUPPORT, backend=backend)
        assert np.allclose(emissions_of(tagger, "go to ROME"), emissions_of(tagger, "go to rome")) != reads_shapes


def test_the_words_of_one_text_see_each_other_across_its_windows_and_no_other_text(make_tagger):
    tagger = make_tagger("evidence", settings={"window_words": 4}, support=SUPPORT, threshold=0)
    first, second = "go to rome.", "is it hot"
    joined, (alone, _) = tagger(f"{first} {second}"), tagger([first, second])
    assert [each["score"] for each in alone] == pytest.approx([each["score"] for each in tagger(first)], abs=1e-5)
    with tagger.tagger._running() as caches:
        passages = [caches.engine.splitter.whole(text) for text in (first, second)]
        head = caches.engine.fit(tagger.schema).head
    as_one, as_two = (head.read(passages, np.isin(np.arange(7), starts)).emissions for starts in ([0], [0, 4]))
    assert joined and not np.allclose(as_one[3], as_two[3])


@pytest.mark.parametrize("settings", [{"pairwise": True}, {"span_choice": "path"}, {"max_points": 0}])
def test_settings_that_it_cannot_take_are_refused(settings):
    with pytest.raises(fstag.InputError, match=next(iter(settings))):
        fstag.EvidenceCRFConfig(**settings)


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted({case["model"] for case in REFERENCE}))
def test_the_prototypes_weights_give_what_they_gave_in_the_prototype(name, tmp_path):
    """They are the checkpoints that the last stage of training started from."""
    for file in ("config.json", "update.safetensors"):
        command = ["git", "show", f"{PROTOTYPE_COMMIT}:fstag/checkpoints/{name}/{file}"]
        shown = subprocess.run(command, cwd=ROOT, capture_output=True, check=False)
        if shown.returncode:
            pytest.skip("this copy has no git history")
        (tmp_path / file).write_bytes(shown.stdout)
    tagger = fstag.load(tmp_path, backend="torch")
    for case in (case for case in REFERENCE if case["model"] == name):
        found = tagger(case["text"], support=case["support"], labels=case["labels"], threshold=0.1)
        assert spans_of(found) == [(span["start"], span["end"], span["label"]) for span in case["spans"]]
        assert [span["score"] for span in found] == pytest.approx([span["score"] for span in case["spans"]], abs=1e-3)
