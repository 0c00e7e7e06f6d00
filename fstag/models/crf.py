"""A linear-chain CRF with collapsed dependency transfer (Hou et al., 2020, sections 3.1 and 3.2).

Tags are numbered as in `TagSet`. `emissions` are (batch, words, tags) in fp32; `mask` is (batch, words), true for a
non-empty run of words from the start of each row.
"""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from fstag.core.tagset import TagSet
from fstag.models.head import FullPrecision
from fstag.scoring.marginals import ForwardBackward
from fstag.scoring.transitions import Transitions, expand_transitions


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
    """Terms (batch, words) whose sum over a span of the path `tags` is log P(exactly that span, with that label)."""
    crf = ForwardBackward(Transitions._make(part.numpy(force=True) for part in transitions))
    texts = [
        row[:length] for row, length in zip(emissions.float().numpy(force=True), mask.sum(1).tolist(), strict=True)
    ]
    chances = crf(texts).along(tags.numpy(force=True))
    return torch.from_numpy(chances).log().float().to(emissions.device)


def _backwards(values: Tensor, mask: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
    """From the last word but one to the first: its values, and whether a word follows it."""
    return zip(values.unbind(1)[-2::-1], mask[..., None].unbind(1)[:0:-1], strict=True)
