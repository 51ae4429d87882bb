import torch
from dimfuzz_worker import Unsupported

from ..axes import arranged, squeezed
from ..family import Family
from ..tensor import Dim, Tensor, new_dim
from .shape import entry, regular_axis


def gather(
    source: Tensor, *, indices: Tensor | int, axis: Dim | None = None, clip_to_valid: bool = False
) -> Tensor:
    """`select` for an int, and `embedding` for indices into a dense table."""
    axis = axis or (indices.sparse_dim if isinstance(indices, Tensor) else None)
    if not axis:
        raise Unsupported("the sparse_dim of a result")
    if clip_to_valid:
        raise Unsupported("`select` and `embedding` do not clip")
    if not isinstance(indices, Tensor):
        raw = source.raw.select(source.dims.index(axis), indices)
        return (
            entry(source, raw)
            if source.ragged and axis is source.dims[0]
            else Tensor(source.without(axis), raw)
        )

    features = source.without(axis)
    if source.ragged or len(features) > 1 or set(features) & set(indices.dims):
        raise Unsupported("a tensor of indices into anything but a dense table")
    feature = features[0] if features else None
    raw = torch.nn.functional.embedding(indices.raw, arranged(source, [axis, feature]))
    return squeezed(raw, [*indices.dims, feature])


Bound = int | Dim | Tensor | None


def _number(bound: Bound) -> int | None:
    if isinstance(bound, Dim):
        return _number(bound.sizes) if bound.sizes else bound.largest
    if isinstance(bound, Tensor):
        if bound.dims:
            raise Unsupported("a bound for each sequence")
        return int(bound.raw)
    return bound


def slice_(
    source: Tensor,
    *,
    axis: Dim,
    start: Bound = None,
    end: Bound = None,
    step: Bound = None,
    size: Bound = None,
    out_dim: Dim | None = None,
) -> tuple[Tensor, Dim]:
    position = regular_axis(source, axis)
    if size is not None:
        raw = source.raw.narrow(position, _number(start) or 0, _number(size))
    else:
        # Python's `x[:, :, start:end]` would slice the batch too.
        raw = torch.ops.aten.slice(source.raw, position, _number(start), _number(end), _number(step) or 1)
    is_whole = start in (None, 0) and end is None and step is None and size is None
    given = out_dim or (size if isinstance(size, Dim) else axis if is_whole else None)
    sliced = new_dim(raw.shape[position], given)
    return Tensor(source.replacing(axis, sliced), raw), sliced


FAMILY = Family(
    {"gather": gather, "slice": slice_},
    refusals=(("ValueError", "select(): not yet supported", "the op takes no transposed tensor or holes"),),
)
