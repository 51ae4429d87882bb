"""Lines operands up by their dims, with the calls that a user of positional axes would make."""

from collections.abc import Sequence
from typing import Any

import torch
from dimfuzz_worker import Unsupported

from .tensor import Dim, Tensor, axis_order


def arranged(x: Tensor, dims: Sequence[Dim | None]) -> torch.Tensor:
    """A view with an axis for each of `dims`, of size 1 where `x` lacks the dim."""
    raw, held = x.raw, list(x.dims)
    # Unlike `permute`, `transpose` takes tensors with holes.
    for axis, dim in enumerate(dim for dim in dims if dim in x.dims):
        assert dim
        if (other := held.index(dim)) != axis:
            raw = raw.transpose(axis, other)
            held[axis], held[other] = held[other], held[axis]
    for axis, dim in enumerate(dims):
        if dim not in x.dims:
            raw = raw.unsqueeze(axis)
    return raw


def squeezed(raw: torch.Tensor, dims: Sequence[Dim | None]) -> Tensor:
    """Removes the axes that have no dim."""
    for axis in reversed(range(len(dims))):
        if dims[axis] is None:
            raw = raw.squeeze(axis)
    return Tensor([dim for dim in dims if dim], raw)


def with_last(x: Tensor, last: Sequence[Dim]) -> Tensor:
    dims = [*x.without(*last), *last]
    if axis_order(dims) != dims:
        raise Unsupported("the batch as an inner axis")
    return Tensor(dims, arranged(x, dims))


def joint_dims(operands: Sequence[Tensor]) -> list[Dim]:
    """The dims of all operands, in the order of the widest jagged one."""
    ranked = sorted(operands, key=lambda x: (not x.ragged, -len(x.dims)))
    dims = axis_order(dim for x in ranked for dim in x.dims)
    require_shared_offsets(operands)
    return dims


def require_shared_offsets(operands: Sequence[Tensor]) -> None:
    nested_ints: dict[Dim, str] = {}
    for x in operands:
        if ragged := x.ragged:
            nested_int = str(x.raw.shape[x.dims.index(ragged)])
            if nested_ints.setdefault(ragged, nested_int) != nested_int:
                raise Unsupported("operands that no longer share their offsets")


def broadcast(operands: Sequence[Any]) -> tuple[list[Dim], list[Any]]:
    """The dims of a pointwise result, and the operands in shapes that broadcast to it. Numbers stay."""
    dims = joint_dims([x for x in operands if isinstance(x, Tensor)])

    def shaped(x: Tensor) -> torch.Tensor:
        first = 0 if x.has_leading_ones else min(map(dims.index, x.dims), default=len(dims))
        return arranged(x, dims[first:])

    return dims, [shaped(x) if isinstance(x, Tensor) else x for x in operands]
