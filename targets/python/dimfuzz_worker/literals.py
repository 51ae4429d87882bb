"""Builds the arrays of `tensor` statements."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def fill(padded: NDArray[Any], values: Any) -> None:
    """Writes nested lists, which may be ragged, to the front of each axis."""
    if padded.ndim == 0:
        padded[...] = values
    elif padded.ndim == 1:
        padded[: len(values)] = values
    else:
        for row, inner in zip(padded, values, strict=False):
            fill(row, inner)


def lay_out(array: NDArray[Any], strides: str, pad: float) -> NDArray[Any]:
    """A copy with the memory layout that `strides=` names."""
    if strides == "gapped":
        buffer = np.full(2 * array.size + 1, pad, array.dtype)
        buffer[1::2] = array.ravel()
        return buffer[1::2].reshape(array.shape)
    return array.copy(order="F" if strides == "reversed" else "C")
