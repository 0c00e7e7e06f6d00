"""Span marginals against enumerating every path."""

from collections import Counter

import pytest
import torch

from fstag.core.examples import ScoredSpan, Span, likeliest_apart
from fstag.core.tags import tags_to_spans
from fstag.core.tagset import TagSet
from fstag.scoring.marginals import SpanMarginals
from fstag.scoring.transitions import Transitions
from tests.models.test_crf import LENGTHS, NAMES, random_problem, scores_by_hand

TAG_SET = TagSet(("a", "b"))


def in_numpy(layer):
    return Transitions._make(part.detach().numpy() for part in layer(5))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("temperature, least", [(1.0, 1e-4), (1.7, 0.05)])
def test_every_span_against_every_path(seed, temperature, least):
    layer, emissions, _ = random_problem(seed)
    texts = [row[:length] for row, length in zip(emissions, LENGTHS, strict=True)]
    found = SpanMarginals(TAG_SET, in_numpy(layer), temperature)([text.numpy() for text in texts], least)
    for text, spans in zip(texts, found, strict=True):
        scores, wanted = scores_by_hand(layer, text, len(text)), Counter()
        chances = (torch.tensor(list(scores.values()), dtype=torch.float64) / temperature).softmax(0).tolist()
        for path, chance in zip(scores, chances, strict=True):
            for span in tags_to_spans([NAMES[tag] for tag in path]):
                wanted[span] += chance
        assert dict(spans) == pytest.approx(
            {span: chance for span, chance in wanted.items() if chance > least}, abs=1e-5
        )


def test_a_long_text_keeps_its_precision_and_extreme_scores_stay_probabilities():
    layer, emissions, _ = random_problem(1)
    marginals, wall = SpanMarginals(TAG_SET, in_numpy(layer), 1.0), torch.tensor([[500.0, 0, 0, 0, 0]])
    block = torch.cat([wall, emissions[0], wall])
    short, long = marginals([block.numpy(), block.repeat(1000, 1).numpy()], 0.01)
    assert short and [score for _, score in long] == pytest.approx([score for _, score in short] * 1000)
    extreme = marginals(list((1000 * torch.randn(200, 9, 5)).numpy()), 0.01)
    assert all(0 < score <= 1 for spans in extreme for _, score in spans) and sum(map(bool, extreme)) > 190


def test_the_likeliest_spans_that_do_not_overlap():
    spans = [(0, 2, 0.3), (1, 3, 0.5), (0, 1, 0.2), (2, 3, 0.4), (3, 4, 0.1)]
    chosen = likeliest_apart([ScoredSpan(Span(start, end, "a"), score) for start, end, score in spans], 4)
    assert [span[:2] for span, _ in chosen] == [(0, 1), (1, 3), (3, 4)]
