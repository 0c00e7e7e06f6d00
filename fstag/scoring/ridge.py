"""Kernel ridge regression: exact, or on a sample of the points. Leading axes hold regressions side by side."""

from collections.abc import Iterable

import numpy as np
from array_api_compat import device

from fstag.scoring.arrays import Array, Numbers, namespace, widest_float

# Keeps the system of a sample solvable when two of its points are the same.
_JITTER = 1e-3


def solve(kernel: Array, ridge: Array, targets: Array) -> Array:
    """(K + ridge·I)⁻¹·targets, for a kernel (..., points, points) and a ridge that broadcasts against it."""
    xp = namespace(kernel)
    identity = xp.eye(kernel.shape[-1], dtype=kernel.dtype, device=device(kernel))
    stacked = xp.broadcast_to(targets, (*kernel.shape[:-1], targets.shape[-1]))
    return xp.linalg.solve(kernel + ridge * identity, stacked)


def solve_on_sample(among_sample: Array, ridge: Array, parts: Iterable[tuple[Array, Array]]) -> Array:
    """Subset of regressors: every point counts in the loss, but only the sample gets coefficients.

    Args:
        among_sample: The kernel (..., sample, sample).
        parts: For all points, a few at a time: their kernel to the sample (..., points, sample), and their targets.
    """
    xp, wide = namespace(among_sample), widest_float(among_sample)  # these equations square the condition number
    identity = xp.eye(among_sample.shape[-1], dtype=wide, device=device(among_sample))
    system, known = ridge * (xp.astype(among_sample, wide) + _JITTER * identity), 0.0
    for kernel, targets in parts:
        block = xp.astype(kernel, wide)
        system += block.mT @ block
        known = known + block.mT @ xp.astype(targets, wide)
    return xp.astype(xp.linalg.solve(system, known), among_sample.dtype)


def fair_sample(groups: Numbers, count: int) -> Numbers:
    """The places of up to `count` points, always the same ones.

    Each group gets one first, and then a share that grows with the square root of its size.
    """
    shuffled = np.random.RandomState(0).permutation(len(groups))  # unlike Generator, it is the same in every NumPy
    by_group = shuffled[np.argsort(groups[shuffled], kind="stable")]
    sizes, own = np.bincount(groups), groups[by_group]
    rank_in_group = np.arange(len(groups)) - (sizes.cumsum() - sizes)[own]
    return np.sort(by_group[np.argsort(rank_in_group / np.sqrt(sizes[own]), kind="stable")[:count]])
