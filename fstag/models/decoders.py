"""The three ways from emissions to tags: `crf`, `rule` and `argmax`."""

import torch
from torch import Tensor

from fstag.core.tagset import BEGIN, INSIDE, TagSet
from fstag.models import crf
from fstag.scoring.arrays import beside
from fstag.scoring.transitions import allowed_transitions


def negative_log_likelihood(
    emissions: Tensor, tags: Tensor, mask: Tensor, transitions: crf.Transitions | None
) -> Tensor:
    """Per sentence: the CRF's loss, or the sum of the words' cross-entropies without transitions."""
    if transitions is None:
        chosen = emissions.log_softmax(2).gather(2, tags.masked_fill(~mask, 0)[..., None])[..., 0]
        return -chosen.masked_fill(~mask, 0).sum(1)
    return crf.log_normaliser(emissions, mask, transitions) - crf.path_score(emissions, tags, mask, transitions)


def decode(
    emissions: Tensor, mask: Tensor, transitions: crf.Transitions | None, decoder: str, temperature: float = 1.0
) -> tuple[Tensor, Tensor]:
    """Tags, and terms whose sum over a span is its log-probability; both (batch, words).

    The temperature softens the probabilities and leaves the tags alone.
    """
    if transitions is not None:
        tags = crf.viterbi(emissions, mask, transitions)
        softened = crf.Transitions(*(scores / temperature for scores in transitions))
        return tags, crf.span_marginals(emissions / temperature, tags, mask, softened)
    tags = _by_rule(emissions) if decoder == "rule" else emissions.argmax(2)
    terms = (emissions / temperature).log_softmax(2).gather(2, tags[..., None])[..., 0]
    return _begin_stray_spans(tags).masked_fill(~mask, 0), terms


def _by_rule(emissions: Tensor) -> Tensor:
    """Greedy from left to right, blocking each tag that conflicts with the one before (Hou et al., footnote 5)."""
    allowed, may_follow = (beside(emissions, part) for part in allowed_transitions(emissions.shape[2]))
    path = []
    for scores in emissions.unbind(1):
        path.append(scores.masked_fill(~allowed, -torch.inf).argmax(1))
        allowed = may_follow[path[-1]]
    return torch.stack(path, 1)


def _begin_stray_spans(tags: Tensor) -> Tensor:
    """Turn each I that continues nothing into its B, which is how conlleval reads it."""
    groups = TagSet.group(tags)
    stray = (TagSet.kind(tags) == INSIDE) & (groups != torch.nn.functional.pad(groups, (1, 0))[:, :-1])
    return tags - stray * (INSIDE - BEGIN)
