"""From the words of texts to their emissions: gathering the evidence, and weighing it."""

from array_api_compat import device

from fstag.scoring.arrays import Array, Flags, beside, gelu, namespace
from fstag.scoring.evidence.fitting import Fit
from fstag.scoring.evidence.points import embed_words, in_context, kernels
from fstag.scoring.evidence.weights import BLOCKS, KERNELS, ROLES, WIDTH, Drop, Weights, keep_all

# A word's emissions depend on this many words to each side: one for its views, and one more for each block.
REACH = 1 + BLOCKS
# Words are taken in runs of about this many words times labels, which a processor's cache can hold.
CELLS = 4096
_SHORTEST_RUN, _LONGEST_RUN = 48, 1024
_EVIDENCE_GAIN = 4.0
_WORD_PART_GAIN = 0.5


def emit(weights: Weights, fit: Fit, words: Array, opens: Flags, drop: Drop = keep_all, cells: int = CELLS) -> Array:
    """(words, tags): the odds of each tag against O. The size of the runs changes only memory and speed."""
    length = min(_LONGEST_RUN, max(_SHORTEST_RUN, cells // len(fit.names)))
    if len(words) <= length:
        return _emit_run(weights, fit, words, opens, drop)
    runs = []
    for start in range(0, len(words), length):
        read = slice(max(0, start - REACH), start + length + REACH)
        runs.append(_emit_run(weights, fit, words[read], opens[read], drop)[start - read.start :][:length])
    return namespace(words).concat(runs)


def _emit_run(weights: Weights, fit: Fit, words: Array, opens: Flags, drop: Drop) -> Array:
    xp, labels = namespace(words), len(fit.names)
    embedded = embed_words(weights, words)
    own, shared = _evidence(weights, fit, words, opens, embedded)
    hidden = _network_input(weights, fit, own, shared, drop(embedded * words.shape[1] ** 0.5))
    joined = xp.astype(beside(words, ~opens[1:]), words.dtype)[:, None, None]
    for block in range(BLOCKS):
        hidden = hidden + _block(weights, block, hidden, joined)
    odds = _by_cell(hidden, weights.odds) + _by_cell(own, weights.direct_odds) + weights.odds_bias
    outside = xp.zeros((len(words), 1), dtype=words.dtype, device=device(words))
    return xp.concat([outside, odds.reshape(len(words), 2 * labels)], axis=1)


def _evidence(weights: Weights, fit: Fit, words: Array, opens: Flags, embedded: Array) -> tuple[Array, Array]:
    """That for each label (words, labels, OWN_EVIDENCE), and that for all (words, SHARED_EVIDENCE)."""
    xp, shape = namespace(words), (len(words), len(fit.names), (ROLES + 1) * KERNELS)
    points = in_context(weights, words, opens).around(fit.centre)
    fitted = xp.permute_dims(kernels(weights, points, fit.points) @ fit.coefficients, (1, 2, 0))
    by_label, coverage = fitted[:, :-1].reshape(shape), fitted[:, -1]
    to_means = points.own @ fit.means.mT
    own = _EVIDENCE_GAIN * xp.concat([by_label, _cosines(fit, to_means[:, 1:], embedded)], axis=2)
    in_any_span = xp.sum(own[..., : ROLES * KERNELS], axis=1)
    return own, xp.concat([in_any_span, coverage, _EVIDENCE_GAIN * to_means[:, :1]], axis=1)


def _cosines(fit: Fit, to_means: Array, embedded: Array) -> Array:
    """(words, labels, COSINES): to the label's mean word, and to its name under each of its three weights."""
    to_names = embedded @ fit.names.mT
    return namespace(embedded).concat([to_means[..., None], to_names[..., None] * fit.name_shares], axis=2)


def _network_input(weights: Weights, fit: Fit, own: Array, shared: Array, embedded: Array) -> Array:
    """(words, labels, WIDTH): the evidence, what kind of word and label these are, and how the two go together."""
    word_parts = embedded @ weights.word_parts + weights.word_bias
    of_word = shared @ weights.shared_evidence + _WORD_PART_GAIN * word_parts[:, :WIDTH]
    of_pair = _by_cell(own, weights.own_evidence) + word_parts[:, None, WIDTH:] * fit.label_parts
    return of_pair + of_word[:, None] + fit.label_inputs


def _block(weights: Weights, block: int, hidden: Array, joined: Array) -> Array:
    """Each word and label looks at that label on the two neighbours, and at the strongest of all labels on its word.

    `joined` is 1 between two words of one text, and 0 between texts.
    """
    from_before, from_own, from_after = weights.block_places[block]
    rivals = namespace(hidden).max(hidden, axis=1) @ weights.block_rivals[block] + weights.block_bias[block]
    mixed = _by_cell(hidden, from_own) + rivals[:, None]
    mixed[1:] += _by_cell(hidden[:-1], from_before) * joined
    mixed[:-1] += _by_cell(hidden[1:], from_after) * joined
    return _by_cell(gelu(mixed), weights.block_out[block]) + weights.block_out_bias[block]


def _by_cell(values: Array, matrix: Array) -> Array:
    """One product for all words and labels. With three axes, NumPy would do a small one for each word."""
    words, labels, size = values.shape
    return (values.reshape(words * labels, size) @ matrix).reshape(words, labels, matrix.shape[1])
