"""Kernel ridge regression: exact, or on a sample of the points."""

from collections.abc import Iterable

import numpy as np

from fstag.scoring.arrays import Array, Numbers, beside, namespace, widest_float

# Keeps the system of a sample solvable when two of its points are the same.
_JITTER = 1e-3


def solve(kernel: Array, ridge: Array, targets: Array) -> Array:
    """(K + ridge·I)⁻¹·targets, for a kernel (points, points), and one ridge or one for each point."""
    return namespace(kernel).linalg.solve(_with_diagonal(kernel, ridge), targets)


def solve_on_sample(among_sample: Array, ridge: Array, parts: Iterable[tuple[Array, Array]]) -> Array:
    """Subset of regressors: every point counts in the loss, but only the sample gets coefficients.

    Args:
        among_sample: The kernel (sample, sample).
        parts: For all points, a few at a time: their kernel to the sample (points, sample), and their targets.
    """
    xp, wide = namespace(among_sample), widest_float(among_sample)  # these equations square the condition number
    system, known = ridge * _with_diagonal(xp.astype(among_sample, wide), _JITTER), 0.0
    for kernel, targets in parts:
        block = xp.astype(kernel, wide)
        system += block.mT @ block
        known = known + block.mT @ xp.astype(targets, wide)
    return xp.astype(xp.linalg.solve(system, known), among_sample.dtype)


def _with_diagonal(matrix: Array, added: Array) -> Array:
    """A copy of the matrix with this added along its diagonal."""
    changed, places = matrix * 1, beside(matrix, np.arange(len(matrix)))
    changed[places, places] += added
    return changed


def fair_sample(groups: Numbers, count: int) -> Numbers:
    """The places of up to `count` points, always the same ones.

    Each group gets one first, and then a share that grows with the square root of its size.
    """
    shuffled = np.random.RandomState(0).permutation(len(groups))  # unlike Generator, it is the same in every NumPy
    by_group = shuffled[np.argsort(groups[shuffled], kind="stable")]
    sizes, own = np.bincount(groups), groups[by_group]
    rank_in_group = np.arange(len(groups)) - (sizes.cumsum() - sizes)[own]
    return np.sort(by_group[np.argsort(rank_in_group / np.sqrt(sizes[own]), kind="stable")[:count]])
