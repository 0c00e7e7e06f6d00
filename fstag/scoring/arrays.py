"""Small steps that the array API lacks. Each takes NumPy arrays and torch tensors alike."""

import math
from typing import Any, TypeAlias

import numpy as np
from array_api_compat import array_namespace, device
from numpy.typing import NDArray

Array: TypeAlias = Any  # of NumPy or of torch
Floats: TypeAlias = NDArray[np.float32]
Numbers: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]

_SHORTEST = 1e-6
_NORM_EPSILON = 1e-5
# The array API has no erf, so GELU takes its usual tanh form.
_GELU_LINEAR = math.sqrt(2 / math.pi)
_GELU_CUBIC = 0.044715 * _GELU_LINEAR


def namespace(array: Array) -> Any:
    """NumPy is its own namespace, and asking for it would take as long as a sum over a short sentence."""
    return np if isinstance(array, np.ndarray) else array_namespace(array)


def beside(array: Array, values: NDArray[Any]) -> Array:
    """NumPy's `values` as the kind of array that `array` is, on its device."""
    return values if isinstance(array, np.ndarray) else namespace(array).asarray(values, device=device(array))


def widest_float(array: Array) -> Any:
    """fp64, where the array's device has it. Apple's GPUs do not."""
    xp = namespace(array)
    return xp.__array_namespace_info__().dtypes(device=device(array)).get("float64", xp.float32)


def unit(vectors: Array) -> Array:
    """Each vector along the last axis at length 1. A zero vector stays so."""
    xp = namespace(vectors)
    return vectors / xp.sqrt(xp.vecdot(vectors, vectors) + _SHORTEST**2)[..., None]


def standardised(vectors: Array) -> Array:
    """A layer norm without weights: (words, size)."""
    xp, size = namespace(vectors), vectors.shape[1]
    centred = vectors - xp.sum(vectors, axis=1, keepdims=True) / size
    return centred / xp.sqrt(xp.vecdot(centred, centred) / size + _NORM_EPSILON)[:, None]


def gelu(values: Array) -> Array:
    half = 0.5 * values
    return half + half * namespace(values).tanh(values * (_GELU_LINEAR + _GELU_CUBIC * values * values))


def softmax(scores: Array) -> Array:
    xp = namespace(scores)
    weights = xp.exp(scores - xp.max(scores, axis=-1, keepdims=True))
    return weights / xp.sum(weights, axis=-1, keepdims=True)
