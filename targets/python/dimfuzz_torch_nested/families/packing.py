from itertools import accumulate

import torch
from dimfuzz_worker import Unsupported

from ..axes import arranged, joint_dims
from ..family import Family
from ..tensor import Dim, Tensor, axis_order, new_dim


def masked_select(
    tensor: Tensor, *, mask: Tensor, dims: list[Dim], out_dim: Dim | None = None
) -> tuple[Tensor, Dim]:
    both = joint_dims([tensor, mask])
    rows = [dim for dim in both if dim not in dims]
    if len(dims) != 1 or len(rows) != 1 or rows[0].rows or set(tensor.dims) != set(mask.dims):
        raise Unsupported("a selection from anything but the rows of a matrix")
    select = torch.masked_select if tensor.ragged else torch.nested.masked_select
    raw = select(arranged(tensor, rows + dims), arranged(mask, rows + dims))
    selected = out_dim or Dim.with_sizes(Tensor(rows, raw.offsets().diff()))
    return Tensor(axis_order([*rows, selected]), raw), selected


def _require_batch_and_time(dims: list[Dim]) -> None:
    if len(dims) != 2 or list(dims[1].rows) != dims[:1]:
        raise Unsupported("packing anything but the batch and its ragged dim")


def pack_padded(source: Tensor, *, dims: list[Dim], out_dim: Dim | None = None) -> tuple[Tensor, Dim]:
    _require_batch_and_time(dims)
    # The buffer of a tensor with holes has them too.
    raw = (source.raw if source.raw.lengths() is None else source.raw.contiguous()).values()
    packed = new_dim(sum(dims[1].lengths), out_dim)
    return Tensor(source.replacing(dims[1], packed)[1:], raw), packed


def pad_packed(source: Tensor, *, in_dim: Dim, dims: list[Dim]) -> Tensor:
    _require_batch_and_time(dims)
    if source.ragged:
        raise Unsupported("more than one ragged dim in a tensor")
    batch, time = dims
    offsets, lengths = time.structure or (None, None)
    if offsets is None or lengths is not None:
        offsets = torch.tensor(list(accumulate(time.lengths, initial=0)))
    raw = torch.nested.nested_tensor_from_jagged(
        source.raw, offsets, jagged_dim=source.dims.index(in_dim) + 1
    )
    return Tensor([batch, *source.replacing(in_dim, time)], raw)


FAMILY = Family(
    {"masked_select": masked_select, "pack_padded": pack_padded, "pad_packed": pad_packed},
    refusals=(
        ("AssertionError", "not supported for contiguous clone", "closing holes of a transposed tensor"),
    ),
)
