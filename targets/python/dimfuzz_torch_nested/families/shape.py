import math

import torch
from dimfuzz_worker import Unsupported

from ..axes import arranged, joint_dims, require_shared_offsets
from ..family import Family
from ..tensor import Dim, Tensor, new_dim


def regular_axis(x: Tensor, dim: Dim) -> int:
    if x.ragged and dim in (x.ragged, x.dims[0]):
        raise Unsupported("a change to the batch or the ragged dim")
    return x.dims.index(dim)


def _extents(dims: list[Dim]) -> list[int]:
    if any(dim.rows for dim in dims):
        raise Unsupported("a ragged dim in place of a regular one")
    return [dim.largest for dim in dims]


def _gathered(x: Tensor, dims: list[Dim]) -> tuple[int, Tensor]:
    """Makes neighbours of regular dims, in this order, and gives the axis of the first."""
    if not dims:
        raise Unsupported("no axes to merge")
    first = min(regular_axis(x, dim) for dim in dims)
    order = x.without(*dims)
    order[first:first] = dims
    return first, Tensor(order, arranged(x, order))


def concat(
    *sources: tuple[Tensor, Dim],
    allow_broadcast: bool = False,
    out_dim: Dim | None = None,
    handle_dynamic_dims: bool | None = None,
) -> tuple[Tensor, Dim]:
    first, first_dim = sources[0]
    axis = regular_axis(first, first_dim)
    for x, dim in sources:
        regular_axis(x, dim)
        if set(x.without(dim)) != set(first.without(first_dim)):
            raise Unsupported("`cat` does not broadcast")
    require_shared_offsets([x for x, _ in sources])
    joined = new_dim(sum(dim.largest for _, dim in sources), out_dim)
    raw = torch.cat([arranged(x, first.replacing(first_dim, dim)) for x, dim in sources], axis)
    return Tensor(first.replacing(first_dim, joined), raw), joined


def merge_dims(source: Tensor, *, dims: list[Dim], out_dim: Dim | None = None) -> tuple[Tensor, Dim]:
    axis, x = _gathered(source, dims)
    merged = dims[0] if len(dims) == 1 and not out_dim else new_dim(math.prod(_extents(dims)), out_dim)
    end = axis + len(dims)
    return Tensor([*x.dims[:axis], merged, *x.dims[end:]], x.raw.flatten(axis, end - 1)), merged


def split_dims(
    source: Tensor,
    *,
    axis: Dim,
    dims: list[Dim],
    pad_to_multiples: bool | None = None,
    pad_value: float | None = None,
) -> Tensor:
    if not dims or math.prod(_extents(dims)) != axis.largest:
        raise Unsupported("`unflatten` neither pads nor removes an axis")
    return Tensor(
        source.replacing(axis, *dims), source.raw.unflatten(regular_axis(source, axis), _extents(dims))
    )


def reshape(source: Tensor, in_dims: list[Dim], out_dims: list[Dim]) -> Tensor:
    axis, x = _gathered(source, in_dims)
    end = axis + len(in_dims)
    shape = [*x.raw.shape[:axis], *_extents(out_dims), *x.raw.shape[end:]]
    return Tensor([*x.dims[:axis], *out_dims, *x.dims[end:]], x.raw.reshape(shape))


def split(source: Tensor, *, axis: Dim, out_dims: list[Dim]) -> list[Tensor]:
    pieces = source.raw.split(_extents(out_dims), regular_axis(source, axis))
    return [Tensor(source.replacing(axis, dim), raw) for dim, raw in zip(out_dims, pieces, strict=True)]


def _place_of_new_axis(x: Tensor) -> int:
    """Right after the batch, or last if the ragged axis is there: no new axis can take its place."""
    return 1 if x.ragged and x.dims[1] is not x.ragged else len(x.dims)


def stack(sources: list[Tensor], *, out_dim: Dim | None = None) -> tuple[Tensor, Dim]:
    dims, axis = joint_dims(sources), _place_of_new_axis(sources[0])
    stacked = new_dim(len(sources), out_dim)
    raw = torch.stack([arranged(x, dims) for x in sources], axis)
    return Tensor([*dims[:axis], stacked, *dims[axis:]], raw), stacked


def expand_dims(source: Tensor, dims: list[Dim]) -> Tensor:
    axis = _place_of_new_axis(source)
    order = [*source.dims[:axis], *dims, *source.dims[axis:]]
    raw = arranged(source, order)
    return Tensor(order, raw.expand([*raw.shape[:axis], *_extents(dims), *raw.shape[axis + len(dims) :]]))


def squeeze(source: Tensor, axis: Dim) -> Tensor:
    return Tensor(source.without(axis), source.raw.squeeze(regular_axis(source, axis)))


def unstack(source: Tensor, *, axis: Dim) -> list[Tensor]:
    position = source.dims.index(axis)
    if source.ragged and position == 0:
        return [entry(source, raw) for raw in source.raw.unbind()]
    return [Tensor(source.without(axis), raw) for raw in source.raw.unbind(position)]


def entry(source: Tensor, raw: torch.Tensor) -> Tensor:
    """One sequence of `source`. Without its batch, a ragged dim runs to its largest size."""
    assert source.ragged
    dims = source.dims[1:]
    axis = dims.index(source.ragged)
    missing = [0, source.ragged.largest - raw.shape[axis]]
    return Tensor(
        dims, torch.nn.functional.pad(raw, [0, 0] * (len(dims) - 1 - axis) + missing), is_padded=True
    )


FAMILY = Family(
    {
        "concat": concat,
        "merge_dims": merge_dims,
        "split_dims": split_dims,
        "reshape": reshape,
        "split": split,
        "stack": stack,
        "unstack": unstack,
        "expand_dim": lambda source, dim: expand_dims(source, [dim]),
        "expand_dims": expand_dims,
        "squeeze": squeeze,
    },
    refusals=(
        ("RuntimeError", "does not support ragged_idx != 1", "the op takes no transposed tensor or holes"),
        ("RuntimeError", "only supported for NestedTensor on dim=0", "`unbind` acts only on the batch"),
    ),
)
