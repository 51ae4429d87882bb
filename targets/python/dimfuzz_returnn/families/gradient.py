"""`gradient` asks PyTorch's autograd directly, so that no further op of RETURNN can get the blame."""

from typing import Any

import returnn.frontend as rf
import torch
from dimfuzz_worker import Refusal, Unsupported, own_work
from returnn.tensor import Dim, Tensor

from ..family import Family
from ..marks import exported_as, helper, worker_only
from ..packed import is_packed


def _gradient(y: Tensor, x: Tensor, **options: Any) -> Tensor:
    return (packed_gradient if _may_be_packed(y, x, *options.values()) else gradient)(y, x, **options)


@exported_as(lambda recorder, *_: recorder.has_option("packed"))
def _may_be_packed(*operands: Any) -> bool:
    return any(isinstance(operand, Tensor) and is_packed(operand) for operand in operands)


@helper
@own_work
def gradient(y: Tensor, x: Tensor, *, seed: Tensor | float | None = None) -> Tensor:
    """Of the sum of `y * seed`, without the padding of `y`."""
    _require_recording(x)
    raw = None
    if y.raw_tensor.requires_grad:
        weights = weights_of(y, seed).detach()
        [raw] = torch.autograd.grad(y.raw_tensor, x.raw_tensor, weights, retain_graph=True, allow_unused=True)
    raw = torch.zeros_like(x.raw_tensor) if raw is None else raw
    return Tensor("gradient", x.dims, x.dtype, raw_tensor=raw)


@helper
def packed_gradient(y: Tensor, x: Tensor, *, seed: Tensor | float | None = None) -> Tensor:
    """The gradient by a packed tensor is that by its buffer."""
    seed = rf.unpack(seed) if isinstance(seed, Tensor) else seed
    if not rf.is_packed(x):
        return gradient(rf.unpack(y), x, seed=seed)
    return x.raw_tensor.rewrap(gradient(rf.unpack(y), x.raw_tensor.inner, seed=seed))


@helper
def weights_of(y: Tensor, seed: Tensor | float | None) -> torch.Tensor:
    """The seed at each valid element of `y`, and 0 in its padding."""
    weights = torch.ones_like(y.raw_tensor)
    if seed is not None:
        weights = weights * (aligned(seed.raw_tensor, seed.dims, y) if isinstance(seed, Tensor) else seed)
    for axis, dim in enumerate(y.dims):
        sizes = dim.get_size_tensor()
        if dim.size is None and all(row in y.dims for row in sizes.dims):
            places = aligned(torch.arange(y.raw_tensor.shape[axis]), [dim], y)
            weights = weights.where(places < aligned(sizes.raw_tensor, sizes.dims, y), 0)
    return weights


@helper
def aligned(raw: torch.Tensor, dims: list[Dim], y: Tensor) -> torch.Tensor:
    """A view that broadcasts against the storage of `y`."""
    axes = [y.dims.index(dim) for dim in dims]
    require_distinct(axes, y)
    raw = raw.to(y.raw_tensor.device)[(..., *[None] * (len(y.dims) - len(dims)))]
    return raw.movedim(list(range(len(dims))), axes)


@worker_only
def _require_recording(x: Tensor) -> None:
    if not x.raw_tensor.requires_grad:
        raise Unsupported("a gradient by a tensor that records none")


@worker_only
def require_distinct(axes: list[int], y: Tensor) -> None:
    if len(set(axes)) < len(axes) or len(set(y.dims)) < len(y.dims):
        raise Unsupported("the meaning hangs on which dims the target calls equal")


FAMILY = Family(
    statements={"gradient": _gradient},
    refusals=(Refusal("gradient", "RuntimeError", "derivative for", "PyTorch has no derivative for an op"),),
)
