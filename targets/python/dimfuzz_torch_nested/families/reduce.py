"""`use_mask=False` changes nothing: it only leaves results open, so the masked ones are right too."""

from collections.abc import Callable

import torch
from dimfuzz_worker import Unsupported

from ..axes import arranged, joint_dims, squeezed
from ..family import Family
from ..tensor import Dim, Tensor, axis_order, listed

#: For each mode, PyTorch's function over a list of axes and the one over the whole tensor.
REDUCTIONS = {
    "sum": (torch.sum, torch.sum),
    "mean": (torch.mean, torch.mean),
    "max": (torch.amax, torch.max),
    "min": (torch.amin, torch.min),
    "any": (torch.any, torch.any),
    "all": (torch.all, torch.all),
}


def _reduced(source: Tensor, mode: str, axes: list[Dim]) -> Tensor:
    if not axes:
        raise Unsupported("no axes, which PyTorch takes for all")
    dims = axis_order(source.without(*axes))
    positions = [source.dims.index(dim) for dim in axes]
    if mode in ("argmax", "argmin"):
        if len(axes) > 1:
            raise Unsupported("an index into several axes")
        return Tensor(dims, getattr(torch, mode)(source.raw, positions[0]))
    if mode not in REDUCTIONS:
        raise Unsupported(f"jagged tensors offer no {mode}")
    over_axes, over_all = REDUCTIONS[mode]
    return Tensor(dims, over_axes(source.raw, positions) if dims else over_all(source.raw))


def _reduction(mode: str) -> Callable[..., Tensor]:
    return lambda source, *, axis, use_mask=True: _reduced(source, mode, listed(axis))


def reduce(source: Tensor, *, mode: str, axis: Dim | list[Dim], use_mask: bool = True) -> Tensor:
    """Reaches `max(dim)` and `min(dim)`, whose kernels are not those of `amax` and `amin`."""
    if mode in ("max", "min") and isinstance(axis, Dim):
        dims = axis_order(source.without(axis))
        return Tensor(dims, getattr(torch, mode)(source.raw, source.dims.index(axis))[0])
    return _reduced(source, mode, listed(axis))


def _along_axis(function: Callable[[torch.Tensor, int], torch.Tensor]) -> Callable[..., Tensor]:
    return lambda a, *, axis, use_mask=True: Tensor(a.dims, function(a.raw, a.dims.index(axis)))


def matmul(a: Tensor, b: Tensor, *, reduce: Dim | list[Dim], use_mask: bool = True) -> Tensor:
    """As (..., row, inner) @ (..., inner, column). A dense operand that is a plain matrix stays one."""
    if len(listed(reduce)) != 1:
        raise Unsupported("a product over other than one axis")
    (inner,) = listed(reduce)
    dims = joint_dims([a, b])
    batch = dims[0] if a.ragged or b.ragged else None
    if inner is batch:
        raise Unsupported("the batch as an inner axis")

    def own_dim(x: Tensor, other: Tensor) -> Dim | None:
        own = [dim for dim in x.without(*other.dims) if dim is not batch]
        return x.ragged if x.ragged in own else next(reversed(own), None)

    row, column = own_dim(a, b), own_dim(b, a)
    outer = [dim for dim in dims if dim not in (row, inner, column)]

    def operand(x: Tensor, *matrix: Dim | None) -> torch.Tensor:
        return arranged(x, [*outer, *matrix] if set(outer) & set(x.dims) else matrix)

    return squeezed(torch.matmul(operand(a, row, inner), operand(b, inner, column)), [*outer, row, column])


FAMILY = Family(
    {
        **{f"reduce_{mode}": _reduction(mode) for mode in (*REDUCTIONS, "argmax", "argmin")},
        "reduce": reduce,
        "softmax": _along_axis(torch.softmax),
        "log_softmax": _along_axis(torch.log_softmax),
        "matmul": matmul,
    },
    refusals=(
        ("RuntimeError", "along a ragged and non-batch dimension", "reducing a ragged and a regular axis"),
        ("AssertionError", "both ragged and non-batch dimensions", "reducing a ragged and a regular axis"),
        ("RuntimeError", "nested tensors with holes", "reducing a ragged axis with holes"),
        ("RuntimeError", "not supported where lengths is not None", "reducing a ragged axis with holes"),
        ("RuntimeError", "when reducing across the batch dimension", "the op does not act on the batch"),
        ("RuntimeError", "when reducing along the ragged dimension", "the op does not act on a ragged dim"),
        ("IndexError", "to have non-zero size", "the extreme of nothing"),
        ("RuntimeError", "Expected reduction dim to be specified", "the extreme of nothing"),
        ("RuntimeError", "matmul(): not supported between", "`matmul` does not take these shapes"),
    ),
)
