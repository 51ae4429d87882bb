"""The seed is laid out in NumPy, so that no further op of a nested tensor can get the blame."""

from typing import Any

import numpy as np
import torch
from dimfuzz_worker import Unsupported, own_work
from numpy.typing import NDArray

from ..buffers import pack, packed_axis, spans_of, unpack
from ..family import Family
from ..tensor import Dim, Tensor


def gradient(y: Tensor, x: Tensor, *, seed: Tensor | float | None = None) -> Tensor:
    if not x.raw.requires_grad:
        raise Unsupported("a gradient by a tensor that records none")
    raw = differentiate(y, x, seed, retain_graph=True, allow_unused=True) if y.raw.requires_grad else None
    return Tensor(x.dims, torch.zeros_like(x.raw) if raw is None else raw, is_padded=x.is_padded)


def differentiate(y: Tensor, x: Tensor, seed: Tensor | float | None, **options: bool) -> torch.Tensor | None:
    """In the way that `x` asks for. `options` are for `torch.autograd.grad`."""
    if x.backward == "twice":
        return backward_twice(y.raw, x.raw, weights_of(y, seed, share=0.5))[0]
    if x.backward != "create_graph":
        return torch.autograd.grad(y.raw, x.raw, weights_of(y, seed), **options)[0]
    (raw,) = torch.autograd.grad(y.raw, x.raw, weights_of(y, seed), create_graph=True, **options)
    return None if raw is None else raw.detach()  # in a case, a gradient is a constant


def backward_twice(y: torch.Tensor, x: torch.Tensor, half_seed: torch.Tensor) -> list[torch.Tensor | None]:
    """Accumulates the gradient over two passes, as over two small batches."""
    x.grad = None
    for _ in range(2):
        y.backward(half_seed, retain_graph=True, inputs=[x])
    return [x.grad]


def weights_of(y: Tensor, seed: Tensor | float | None, share: float = 1.0) -> torch.Tensor:
    """The seed at each valid element of `y`, and 0 in its holes or padding."""
    weights = np.full([dim.largest for dim in y.dims], share)
    if isinstance(seed, Tensor):
        weights *= _aligned(
            unpack(seed.raw) if seed.raw.is_nested else seed.raw.numpy(force=True), [*seed.dims], y
        )
    elif seed is not None:
        weights *= seed
    ragged = y.ragged
    if y.raw.is_nested:
        axis = packed_axis(y.raw)
        buffer = pack(weights.swapaxes(1, axis + 1), spans_of(y.raw), 0).swapaxes(0, axis)
        return torch.nested.nested_tensor_from_jagged(
            torch.from_numpy(buffer).to(y.raw.device, y.raw.dtype),
            y.raw.offsets(),
            y.raw.lengths(),
            axis + 1,
            y.raw._maybe_min_seqlen,
            y.raw._maybe_max_seqlen,
        )
    if ragged and ragged.rows[0] in y.dims:
        lengths = _aligned(np.array(ragged.lengths), [*ragged.rows], y)
        weights = np.where(_aligned(np.arange(ragged.largest), [ragged], y) < lengths, weights, 0)
    return torch.from_numpy(weights).to(y.raw.device, y.raw.dtype)


@own_work
def _aligned(array: NDArray[Any], dims: list[Dim], y: Tensor) -> NDArray[Any]:
    """A view that broadcasts against `y` in its padded form."""
    widened = array.reshape(*array.shape, *[1] * (len(y.dims) - len(dims))) if y.dims else array
    return np.moveaxis(widened, range(len(dims)), [y.dims.index(dim) for dim in dims])


FAMILY = Family(
    {"gradient": gradient},
    refusals=(
        ("NotImplementedError", "aten.", "PyTorch has no jagged kernel for this backward pass"),
        ("RuntimeError", "derivative for", "PyTorch has no derivative for an op"),
    ),
)
