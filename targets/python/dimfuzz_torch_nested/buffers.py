"""Converts between padded arrays and the buffers of jagged tensors. No op of a nested tensor is involved."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray


class Spans(NamedTuple):
    """Where the sequences lie along the packed axis of a buffer."""

    starts: Sequence[int]
    lengths: Sequence[int]
    extent: int


def packed_axis(nested: torch.Tensor) -> int:
    return int(nested._ragged_idx) - 1


def spans_of(nested: torch.Tensor) -> Spans:
    offsets = nested.offsets().tolist()
    lengths = nested.lengths()
    return Spans(
        offsets[:-1],
        [end - start for start, end in pairwise(offsets)] if lengths is None else lengths.tolist(),
        nested._values.shape[packed_axis(nested)],
    )


def pack(padded: NDArray[Any], spans: Spans, pad: float) -> NDArray[Any]:
    """From (batch, time, ...) to (extent, ...), with `pad` in the holes."""
    buffer = np.full((spans.extent, *padded.shape[2:]), pad, padded.dtype)
    for row, start, length in zip(padded, spans.starts, spans.lengths, strict=True):
        buffer[start : start + length] = row[:length]
    return buffer


def unpack(nested: torch.Tensor) -> NDArray[Any]:
    """The padding shows the worst of what the holes hold, so that a shrunk case can keep that."""
    axis, spans = packed_axis(nested), spans_of(nested)
    buffer = nested._values.numpy(force=True).swapaxes(0, axis)
    shape = (len(spans.lengths), max(spans.lengths, default=0), *buffer.shape[1:])
    padded = np.full(shape, _worst_hole(buffer, spans), buffer.dtype)
    for row, start, length in zip(padded, spans.starts, spans.lengths, strict=True):
        held = buffer[start : start + length]  # shorter if a faulty op gave offsets past the buffer
        row[: len(held)] = held
    return padded.swapaxes(1, axis + 1)


def _worst_hole(buffer: NDArray[Any], spans: Spans) -> Any:
    if sum(spans.lengths) == spans.extent:
        return 0
    is_hole = np.ones(spans.extent, bool)
    for start, length in zip(spans.starts, spans.lengths, strict=True):
        is_hole[start : start + length] = False
    holes = buffer[is_hole].ravel()
    return holes[np.abs(holes).argmax()] if holes.size else 0  # NaN counts as the largest
