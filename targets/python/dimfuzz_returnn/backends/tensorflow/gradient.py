"""`gradient` asks TensorFlow directly, so that no further op of RETURNN can get the blame."""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf
from dimfuzz_worker import Refusal
from returnn.tensor import Dim, Tensor

from ...families.gradient import require_distinct
from ...family import Family
from ...marks import helper


@helper
def gradient(y: Tensor, x: Tensor, *, seed: Tensor | float | None = None) -> Tensor:
    """Of the sum of `y * seed`, without the padding of `y`. For later gradients it is a constant."""
    [raw] = tf.gradients(y.raw_tensor, x.raw_tensor, weights_of(y, seed), unconnected_gradients="zero")
    raw = tf.stop_gradient(tf.convert_to_tensor(raw))  # that of a gather comes as slices
    raw.set_shape(x.raw_tensor.shape)
    return Tensor("gradient", x.dims, x.dtype, raw_tensor=raw)


@helper
def weights_of(y: Tensor, seed: Tensor | float | None) -> Any:
    """The seed at each valid element of `y`, and 0 in its padding."""
    weights = tf.ones_like(y.raw_tensor)
    if seed is not None:
        weights *= (
            tf.cast(aligned(seed.raw_tensor, seed.dims, y), y.dtype) if isinstance(seed, Tensor) else seed
        )
    for axis, dim in enumerate(y.dims):
        sizes = dim.get_size_tensor() if dim.size is None else None
        if sizes is not None and all(row in y.dims for row in sizes.dims):
            places = aligned(tf.range(tf.shape(y.raw_tensor)[axis]), [dim], y)
            is_valid = places < aligned(tf.cast(sizes.raw_tensor, "int32"), sizes.dims, y)
            weights = tf.where(is_valid, weights, tf.zeros((), y.dtype))
    return weights


@helper
def aligned(raw: Any, dims: Sequence[Dim], y: Tensor) -> Any:
    """So that it broadcasts against the storage of `y`."""
    axes = [y.dims.index(dim) for dim in dims]
    require_distinct(axes, y)
    raw = tf.transpose(raw, sorted(range(len(axes)), key=axes.__getitem__)) if len(axes) > 1 else raw
    return raw[tuple(slice(None) if axis in axes else None for axis in range(len(y.dims)))] if axes else raw


FAMILY = Family(
    statements={"gradient": gradient},
    refusals=(
        Refusal("gradient", "LookupError", "No gradient defined", "TensorFlow has no derivative for an op"),
    ),
)
