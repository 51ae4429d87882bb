"""The statements that bring dims and tensors into a case."""

from itertools import accumulate
from typing import Any

import numpy as np
import torch
from dimfuzz_worker import Unsupported, own_work
from dimfuzz_worker.literals import fill, lay_out
from dimfuzz_worker.torch_device import on_device
from numpy.typing import NDArray

from ..axes import arranged
from ..buffers import Spans, pack
from ..family import Family
from ..tensor import Dim, Tensor, axis_order


def dim(
    size: int | Tensor, *, name: str | None = None, kind: str | None = None, jagged: str = "offsets"
) -> Dim:
    return Dim.with_sizes(size, jagged) if isinstance(size, Tensor) else Dim(size)


def tensor(
    dims: list[Dim],
    dtype: str,
    values: Any,
    *,
    sparse_dim: Dim | None = None,
    feature_dim: Dim | None = None,
    requires_grad: bool = False,
    order: list[Dim] | None = None,
    pad: float = 0,
    strides: str = "contiguous",
    max_seqlen: bool = False,
    leading_ones: bool = False,
    backward: str | None = None,
) -> Tensor:
    order = axis_order(order or dims)
    padded = np.full([each.largest for each in dims], pad, dtype)
    fill(padded, values)
    if ragged := next((each for each in dims if each.rows), None):
        built = list(dict.fromkeys([order[0], ragged, *order]))
        nested = _nested(padded.transpose([dims.index(each) for each in built]), ragged, pad, strides)
        raw = arranged(Tensor(built, _sharing_offsets(nested, ragged, max_seqlen)), order)
    else:
        raw = _dense(padded.transpose([dims.index(each) for each in order]), strides, pad)
    raw = raw.detach().requires_grad_() if requires_grad else raw
    return Tensor(order, raw, sparse_dim, leading_ones, backward)


@own_work
def _dense(array: NDArray[Any], strides: str, pad: float) -> torch.Tensor:
    raw = torch.from_numpy(lay_out(array, strides, pad))
    if strides == "contiguous" and not array.size:  # NumPy gives an empty array strides of 0
        raw = raw.new_empty(raw.shape)
    return on_device(raw)


def _nested(padded: NDArray[Any], ragged: Dim, pad: float, strides: str) -> torch.Tensor:
    """`padded` is (batch, time, ...)."""
    lengths = ragged.lengths
    if ragged.jagged in ("offsets", "lengths"):
        hole = int(ragged.jagged == "lengths")
        offsets = list(accumulate((length + hole for length in lengths), initial=0))
        buffer = _dense(pack(padded, Spans(offsets[:-1], lengths, offsets[-1]), pad), strides, pad)
        return torch.nested.nested_tensor_from_jagged(
            buffer, _ints(offsets), _ints(lengths) if hole else None
        )
    if not lengths:
        raise Unsupported("a list or `narrow` of no sequences")
    if ragged.jagged == "list":
        rows = [_dense(row[:length], strides, pad) for row, length in zip(padded, lengths, strict=True)]
        return torch.nested.nested_tensor(rows, layout=torch.jagged)

    width = ragged.largest + (2 if ragged.jagged == "narrow" else 0)
    starts = [1 if ragged.jagged == "narrow" else width - length for length in lengths]
    spans = Spans([row * width + start for row, start in enumerate(starts)], lengths, len(lengths) * width)
    # `narrow` makes a view, so its source is contiguous.
    source = _dense(
        pack(padded, spans, pad).reshape(len(lengths), width, *padded.shape[2:]), "contiguous", pad
    )
    return torch.nested.narrow(source, 1, _ints(starts), _ints(lengths), layout=torch.jagged)


def _sharing_offsets(nested: torch.Tensor, ragged: Dim, max_seqlen: bool) -> torch.Tensor:
    """PyTorch calls two ragged axes equal only if they have the very same offsets and lengths."""
    is_first = ragged.structure is None
    ragged.structure = ragged.structure or (nested.offsets(), nested.lengths())
    if is_first and not max_seqlen:
        return nested
    is_cached = max_seqlen or nested._maybe_max_seqlen is not None
    return torch.nested.nested_tensor_from_jagged(
        nested._values,
        *ragged.structure,
        min_seqlen=min(ragged.lengths, default=0) if is_cached else None,
        max_seqlen=ragged.largest if is_cached else None,
    )


@own_work
def _ints(values: list[int]) -> torch.Tensor:
    return torch.tensor(values, dtype=torch.int64)


FAMILY = Family({"dim": dim, "tensor": tensor})
