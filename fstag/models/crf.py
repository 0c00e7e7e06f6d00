"""A linear-chain CRF with collapsed dependency transfer (Hou et al., 2020, sections 3.1 and 3.2).

Tags are numbered as in `TagSet`. `emissions` are (batch, words, tags) in fp32; `mask` is (batch, words), true for a
non-empty run of words from the start of each row.
"""

import math
from collections.abc import Iterator

import torch
from torch import Tensor, nn

from fstag.core.tagset import BEGIN, TagSet
from fstag.models.head import FullPrecision, widest_float
from fstag.scoring.transitions import IMPOSSIBLE, Transitions, expand_transitions


def tag_kinds(tag_count: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """Each tag's kind, which is the paper's abstract tag, and its group."""
    tags = torch.arange(tag_count, device=device)
    return TagSet.kind(tags), TagSet.group(tags)


class CollapsedTransitions(FullPrecision):
    """Transition scores over O, B and I, which serve any label set."""

    def __init__(self) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.zeros(3, 5))
        self.start = nn.Parameter(torch.zeros(3))
        self.end = nn.Parameter(torch.zeros(3))

    def forward(self, tag_count: int) -> Transitions:
        return expand_transitions(self.start, self.table, self.end, tag_count)


def path_score(emissions: Tensor, tags: Tensor, mask: Tensor, transitions: Transitions) -> Tensor:
    """TRANS(y) + EMIT(y) for one path per row: (batch,)."""
    tags = tags.masked_fill(~mask, 0)
    emitted = emissions.gather(2, tags[..., None])[..., 0].masked_fill(~mask, 0)
    moved = transitions.between[tags[:, :-1], tags[:, 1:]].masked_fill(~mask[:, 1:], 0)
    last = tags.gather(1, mask.sum(1, keepdim=True) - 1)[:, 0]
    return transitions.start[tags[:, 0]] + emitted.sum(1) + moved.sum(1) + transitions.end[last]


def log_normaliser(emissions: Tensor, mask: Tensor, transitions: Transitions) -> Tensor:
    """log Z by the forward algorithm: (batch,)."""
    first, *rest = emissions.unbind(1)
    scores = transitions.start + first
    for emitted, present in zip(rest, mask.unbind(1)[1:], strict=True):
        advanced = (scores[:, :, None] + transitions.between).logsumexp(1) + emitted
        scores = torch.where(present[:, None], advanced, scores)
    return (scores + transitions.end).logsumexp(1)


def viterbi(emissions: Tensor, mask: Tensor, transitions: Transitions) -> Tensor:
    """The best path per row: (batch, words), O under the padding."""
    ahead = [emissions[:, -1] + transitions.end]  # each tag's best score from a word on, up to a constant
    for emitted, continues in _backwards(emissions, mask):
        later = (transitions.between + ahead[-1][:, None]).amax(2)
        ahead.append(emitted + torch.where(continues, later - later[:, :1], transitions.end))
    path = [(transitions.start + ahead.pop()).argmax(1)]
    while ahead:
        path.append((transitions.between[path[-1]] + ahead.pop()).argmax(1))
    return torch.stack(path, 1).masked_fill(~mask, 0)


def span_marginals(emissions: Tensor, tags: Tensor, mask: Tensor, transitions: Transitions) -> Tensor:
    """Terms (batch, words) whose sum over a span of the path `tags` is log P(exactly that span, with that label).

    The chain rule gives P(B at the first word) x P(each I | the tag before) x P(no further I | the last tag).
    Forward-backward runs on weights, not their logarithms, which makes each step one matrix product. Every step is
    normalised where it stands, so the result keeps its precision in a text of any length.
    """
    weights = _weights(emissions, emissions.amax(2, keepdim=True))
    start, between, end = (_weights(scores, scores.max()) for scores in transitions)
    backward, forward = [_shares(weights[:, -1] * end)], [start.expand(len(weights), -1)]
    for emitted, continues in _backwards(weights, mask):
        backward.append(_shares(emitted * torch.where(continues, backward[-1] @ between.T, end)))
    for emitted in weights.unbind(1)[:-1]:
        forward.append(_shares(forward[-1] * emitted) @ between)
    ahead = torch.stack(backward[::-1], 1)
    here = _shares(torch.stack(forward, 1) * ahead).gather(2, tags[..., None])[..., 0]

    inner = TagSet.continuation(tags)[:, :-1]
    inner_follows = _shares(between[tags[:, :-1]] * ahead[:, 1:]).gather(2, inner[..., None])[..., 0]
    onward = torch.where(tags[:, 1:] == inner, inner_follows, 1 - inner_follows).masked_fill(~mask[:, 1:], 1)
    return (here.masked_fill(TagSet.kind(tags) != BEGIN, 1) * nn.functional.pad(onward, (0, 1), value=1)).log().float()


def _backwards(values: Tensor, mask: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
    """From the last word but one to the first: its values, and whether a word follows it."""
    return zip(values.unbind(1)[-2::-1], mask[..., None].unbind(1)[:0:-1], strict=True)


def _weights(scores: Tensor, top: Tensor) -> Tensor:
    """exp(scores - top). Scores that are merely far below are held where products of them still fit fp64."""
    wide = widest_float(scores)
    return (scores - top).to(wide).clamp(min=math.log(torch.finfo(wide).tiny) / 5).exp() * (scores > IMPOSSIBLE / 1000)


def _shares(weights: Tensor) -> Tensor:
    return weights / weights.sum(-1, keepdim=True).clamp(min=torch.finfo(weights.dtype).tiny)
