"""A second look at whole spans: does the support begin, fill and end its spans with words like these?

The CRF scores word by word, with an encoder that has habits of its own. Here two more kernel regressions over the
support, one on words in context and one on their spelling alone, say of each word whether it lies in a span of a label,
at one of its edges or just outside. A small network reads that around a span, and corrects the span's log-odds.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import gelu, normalize, one_hot

from fstag.core.tagset import OUTSIDE, TagSet
from fstag.models.config import RescoringSettings
from fstag.models.head import FullPrecision, fair_sample, group_means, neighbours
from fstag.scoring.ridge import solve

VIEWS = 2  # in context, and by spelling
_LABEL_ROLES, _SHARED_ROLES = 5, 2  # see `_roles`
_PLACES = 5  # see `_around`
_FACTS = 9  # see `_facts`
INPUTS = _PLACES * VIEWS * (_LABEL_ROLES + _SHARED_ROLES) + _FACTS


class Candidates(NamedTuple):
    """Spans in texts whose words lie end to end. Each field has one entry per span."""

    starts: Tensor
    ends: Tensor
    labels: Tensor
    opens_text: Tensor
    closes_text: Tensor
    scores: Tensor


class _Regression(NamedTuple):
    centre: Tensor  # (size,)
    points: Tensor  # (points, size)
    coefficients: Tensor  # (points, roles)


class Shown(NamedTuple):
    """What a support shows of its spans."""

    regressions: tuple[_Regression, ...]  # one for each view; none without support words
    lengths: Tensor  # (labels, longest span): how many spans have each length
    words: int


class Rescorer(FullPrecision):
    """Its weights are buffers: they are fitted once to a trained model, and further training leaves them alone."""

    hidden_weights: Tensor
    hidden_bias: Tensor
    output_weights: Tensor
    output_bias: Tensor

    def __init__(self, settings: RescoringSettings) -> None:
        super().__init__()
        self.settings = settings
        self.register_buffer("hidden_weights", torch.zeros(INPUTS, settings.hidden_size))
        self.register_buffer("hidden_bias", torch.zeros(settings.hidden_size))
        self.register_buffer("output_weights", torch.zeros(settings.hidden_size))
        self.register_buffer("output_bias", torch.zeros(()))

    def fit(self, views: Sequence[Tensor], tags: Tensor, lengths: Tensor, tag_set: TagSet) -> Shown:
        """Each view is (words, size), and `lengths` says how many of those words belong to each example."""
        longest = self.settings.longest_span
        counts = torch.zeros(len(tag_set.labels), longest)
        for start, end, label in tag_set.decode(tags.tolist()):
            counts[TagSet.group(tag_set.begin(label)) - 1, min(end - start, longest) - 1] += 1
        if not len(tags):
            return Shown((), counts.to(tags.device), 0)
        kept = fair_sample(tags, self.settings.max_points)
        roles = _roles(tags, lengths, kept, len(tag_set))
        return Shown(tuple(self._regress(view[kept], roles) for view in views), counts.to(tags.device), len(tags))

    def evidence(self, shown: Shown, views: Sequence[Tensor]) -> Tensor:
        """How much each word is like the support's words of each role: (words, views, roles)."""
        if not shown.regressions:
            return views[0].new_zeros(len(views[0]), VIEWS, _LABEL_ROLES * len(shown.lengths) + _SHARED_ROLES)
        judged = (
            self._kernel(normalize(view - centre, dim=1), points) @ coefficients
            for view, (centre, points, coefficients) in zip(views, shown.regressions, strict=True)
        )
        return torch.stack(list(judged), 1)

    def inputs(self, shown: Shown, evidence: Tensor, spans: Candidates) -> Tensor:
        """What the network reads: (spans, INPUTS)."""
        return torch.cat([_around(evidence, spans).flatten(1), _facts(shown, spans, self.settings)], 1)

    def forward(self, inputs: Tensor) -> Tensor:
        """What to add to each span's log-odds."""
        return gelu(inputs @ self.hidden_weights + self.hidden_bias) @ self.output_weights + self.output_bias

    def scores(self, shown: Shown, evidence: Tensor, spans: Candidates) -> Tensor:
        """The spans' new probabilities. One that is certain stays so."""
        log_odds = spans.scores.logit() + self(self.inputs(shown, evidence, spans))
        return torch.sigmoid(log_odds / self.settings.temperature - self.settings.doubt)

    def _kernel(self, left: Tensor, right: Tensor) -> Tensor:
        return (left @ right.T).sub_(1).mul_(self.settings.sharpness).exp_()

    def _regress(self, words: Tensor, roles: Tensor) -> _Regression:
        centre = self.settings.centre_share * words.mean(0)
        points = normalize(words - centre, dim=1)
        return _Regression(centre, points, solve(self._kernel(points, points), self.settings.ridge, roles))


def _roles(tags: Tensor, lengths: Tensor, kept: Tensor, tag_count: int) -> Tensor:
    """(kept words, roles). For each label, whether a word is in a span, first, last, just after or just before one;
    then whether it is in any span, or in none.
    """
    before, after = (neighbours(tags[:, None], lengths, offset, OUTSIDE)[:, 0] for offset in (-1, 1))
    own, previous, following = (one_hot(numbers[kept], tag_count) for numbers in (tags, before, after))
    within = own[:, TagSet.BEGINS] + own[:, TagSet.INSIDES]
    last = within - following[:, TagSet.INSIDES]
    just_after = previous[:, TagSet.BEGINS] + previous[:, TagSet.INSIDES] - own[:, TagSet.INSIDES]
    by_label = torch.stack([within, own[:, TagSet.BEGINS], last, just_after, following[:, TagSet.BEGINS]], 2)
    outside = own[:, OUTSIDE, None]
    return torch.cat([by_label.flatten(1), 1 - outside, outside], 1).float()


def _around(evidence: Tensor, spans: Candidates) -> Tensor:
    """(spans, places, roles, views), at the word before a span, its first, its last, the next, and its mean word."""
    device, role_count = evidence.device, evidence.shape[2]
    own = spans.labels[:, None] * _LABEL_ROLES + torch.arange(_LABEL_ROLES, device=device)
    shared = torch.arange(role_count - _SHARED_ROLES, role_count, device=device).expand(len(own), -1)
    roles = torch.cat([own, shared], 1)

    edges = torch.stack([spans.starts - 1, spans.starts, spans.ends - 1, spans.ends % len(evidence)], 1)
    at_edges = evidence[edges[:, :, None], :, roles[:, None]]
    at_edges[spans.opens_text, 0] = 0
    at_edges[spans.closes_text, -1] = 0

    sizes = spans.ends - spans.starts
    owners = torch.repeat_interleave(sizes)
    words = torch.arange(len(owners), device=device) + (spans.ends - sizes.cumsum(0))[owners]
    means, _ = group_means(evidence[words[:, None], :, roles[owners]].flatten(1), owners, len(sizes))
    return torch.cat([at_edges, means.view_as(at_edges[:, :1])], 1)


def _facts(shown: Shown, spans: Candidates, settings: RescoringSettings) -> Tensor:
    """(spans, facts): a span's length, score and place, and the number and lengths of its label's spans."""
    sizes = (spans.ends - spans.starts).clamp(max=settings.longest_span)
    by_length = shown.lengths[spans.labels]
    count = by_length.sum(1)
    lengths = torch.arange(1.0, settings.longest_span + 1, device=count.device)
    mean_length = (by_length @ lengths + settings.usual_length) / (count + 1)
    as_long = by_length.gather(1, sizes[:, None] - 1)[:, 0] / (count + 1)
    words = torch.full_like(count, min(shown.words, settings.most_words))
    amounts = torch.stack([sizes, mean_length, count.clamp(max=settings.most_spans) + 1, words + 1], 1)
    log_odds = spans.scores.logit().clamp(-settings.most_log_odds, settings.most_log_odds)
    others = torch.stack([spans.scores, log_odds, as_long, spans.opens_text, spans.closes_text], 1)
    return torch.cat([amounts.log(), others], 1)
