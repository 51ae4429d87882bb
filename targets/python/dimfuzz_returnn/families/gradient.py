"""`gradient` asks PyTorch's autograd directly, so that no further op of RETURNN can get the blame."""

import torch
from dimfuzz_worker import Refusal, Unsupported, own_work
from returnn.tensor import Dim, Tensor

from ..family import Family


@own_work
def gradient(y: Tensor, x: Tensor, *, seed: Tensor | float | None = None) -> Tensor:
    if not x.raw_tensor.requires_grad:
        raise Unsupported("a gradient by a tensor that records none")
    raw = None
    if y.raw_tensor.requires_grad:
        (raw,) = torch.autograd.grad(
            y.raw_tensor, x.raw_tensor, _weights(y, seed).detach(), retain_graph=True, allow_unused=True
        )
    return Tensor(
        "gradient", x.dims, x.dtype, raw_tensor=torch.zeros_like(x.raw_tensor) if raw is None else raw
    )


def _weights(y: Tensor, seed: Tensor | float | None) -> torch.Tensor:
    """The seed at each valid element of `y`, and 0 in its padding."""
    weights = torch.ones_like(y.raw_tensor)
    if seed is not None:
        weights = weights * (_aligned(seed.raw_tensor, seed.dims, y) if isinstance(seed, Tensor) else seed)
    for dim, extent in zip(y.dims, y.raw_tensor.shape, strict=True):
        sizes = dim.get_size_tensor()
        if sizes.dims and all(row in y.dims for row in sizes.dims):
            is_valid = _aligned(torch.arange(extent), [dim], y) < _aligned(sizes.raw_tensor, sizes.dims, y)
            weights = weights.where(is_valid, 0)
    return weights


def _aligned(raw: torch.Tensor, dims: list[Dim], y: Tensor) -> torch.Tensor:
    """A view that broadcasts against the storage of `y`."""
    axes = [y.dims.index(dim) for dim in dims]
    if len(set(axes)) < len(axes) or len(set(y.dims)) < len(y.dims):
        raise Unsupported("the meaning hangs on which dims the target calls equal")
    return raw.to(y.raw_tensor.device)[(..., *[None] * (len(y.dims) - len(dims)))].movedim(
        list(range(len(dims))), axes
    )


FAMILY = Family(
    statements={"gradient": gradient},
    refusals=(Refusal("gradient", "RuntimeError", "derivative for", "PyTorch has no derivative for an op"),),
)
