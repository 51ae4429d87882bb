"""`gradient` asks PyTorch's autograd directly, so that no further op of RETURNN can get the blame."""

import torch
from dimfuzz_worker import Refusal, Unsupported, own_work
from returnn.tensor import Dim, Tensor

from ..family import Family
from ..marks import helper, worker_only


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
def weights_of(y: Tensor, seed: Tensor | float | None) -> torch.Tensor:
    """The seed at each valid element of `y`, and 0 in its padding."""
    weights = torch.ones_like(y.raw_tensor)
    if seed is not None:
        weights = weights * (aligned(seed.raw_tensor, seed.dims, y) if isinstance(seed, Tensor) else seed)
    for axis, dim in enumerate(y.dims):
        sizes = dim.get_size_tensor()
        if sizes.dims and all(row in y.dims for row in sizes.dims):
            places = aligned(torch.arange(y.raw_tensor.shape[axis]), [dim], y)
            weights = weights.where(places < aligned(sizes.raw_tensor, sizes.dims, y), 0)
    return weights


@helper
def aligned(raw: torch.Tensor, dims: list[Dim], y: Tensor) -> torch.Tensor:
    """A view that broadcasts against the storage of `y`."""
    axes = [y.dims.index(dim) for dim in dims]
    _require_distinct(axes, y)
    raw = raw.to(y.raw_tensor.device)[(..., *[None] * (len(y.dims) - len(dims)))]
    return raw.movedim(list(range(len(dims))), axes)


@worker_only
def _require_recording(x: Tensor) -> None:
    if not x.raw_tensor.requires_grad:
        raise Unsupported("a gradient by a tensor that records none")


@worker_only
def _require_distinct(axes: list[int], y: Tensor) -> None:
    if len(set(axes)) < len(axes) or len(set(y.dims)) < len(y.dims):
        raise Unsupported("the meaning hangs on which dims the target calls equal")


FAMILY = Family(
    statements={"gradient": gradient},
    refusals=(Refusal("gradient", "RuntimeError", "derivative for", "PyTorch has no derivative for an op"),),
)
