"""The storage of a `tensor` statement. The worker pads the values itself, and a test gets them padded."""

from typing import Any

import numpy as np
import torch
from dimfuzz_worker import own_work
from dimfuzz_worker.pytest_source import cells_of
from dimfuzz_worker.torch_device import on_device
from numpy.typing import NDArray
from returnn.tensor import Dim

from .marks import exported_as
from .symbol import Symbol

#: What a test calls for `strides=`.
LAYOUT_HELPERS = {
    "column_major": """
def column_major(raw):
    backwards = list(reversed(range(raw.ndim)))
    return raw.permute(backwards).contiguous().permute(backwards)
""",
    "gapped": """
def gapped(raw, pad):
    return torch.stack([torch.full_like(raw, pad), raw], -1)[..., 1]
""",
}


def _literal(
    recorder: Any, _dims: Any, dtype: str, values: Any, _order: Any, pad: float, strides: str
) -> Symbol:
    stored, torch_dtype = recorder.step["stored"], Symbol(f"torch.{dtype}")
    if stored and 0 in stored["shape"][:-1]:  # which nested lists cannot say
        raw = Symbol("torch.zeros")(stored["shape"], dtype=torch_dtype)
    else:
        raw = Symbol("torch.tensor")(cells_of(stored).tolist() if stored else values, dtype=torch_dtype)
    if strides == "reversed":
        return Symbol("column_major")(raw)
    return Symbol("gapped")(raw, pad) if strides == "gapped" else raw


@exported_as(_literal)
def raw_tensor(
    dims: list[Dim], dtype: str, values: Any, order: list[Dim] | None, pad: float, strides: str
) -> torch.Tensor:
    padded = np.full([int(each.get_dim_value()) for each in dims], pad, dtype)
    _fill(padded, dims, values)
    if order is not None:
        padded = padded.transpose(_axes(dims, order))
    return on_device(_lay_out(padded, strides, pad))


def _fill(padded: NDArray[Any], dims: list[Dim], values: Any) -> None:
    if not dims:
        _fill_row(padded.reshape(1), [values])
    elif len(values) > len(padded) or dims[0].size not in (None, len(values)):
        raise ValueError(f"{len(values)} values do not fit {dims[0]}")
    elif len(dims) == 1:
        _fill_row(padded[: len(values)], values)
    else:
        for index, inner in enumerate(values):
            _fill(padded[index], dims[1:], inner)


@own_work
def _fill_row(row: NDArray[Any], values: list[float]) -> None:
    row[:] = values
    if row.dtype.kind != "f" and row.tolist() != values:
        raise ValueError(f"{values} do not fit {row.dtype}")


@own_work
def _axes(dims: list[Dim], order: list[Dim]) -> list[int]:
    """Goes by identity, since RETURNN calls some distinct dims equal, and takes each axis once."""
    unused: list[int | None] = [id(each) for each in dims]
    axes = []
    for each in order:
        axes.append(unused.index(id(each)))
        unused[axes[-1]] = None
    return axes


@own_work
def _lay_out(padded: NDArray[Any], strides: str, pad: float) -> torch.Tensor:
    if strides == "reversed":
        return _lay_out(padded.T, "contiguous", pad).permute(list(reversed(range(padded.ndim))))
    if strides == "gapped":
        buffer = np.full(2 * padded.size + 1, pad, padded.dtype)
        buffer[1::2] = padded.ravel()
        return torch.from_numpy(buffer)[1::2].view(padded.shape)
    return torch.from_numpy(padded.copy(order="C"))
