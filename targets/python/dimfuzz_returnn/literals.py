"""The storage of a `tensor` statement. The worker pads the values itself, and a test gets them padded."""

import math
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

#: What a test calls for `strides=`, and for dims with a capacity.
LAYOUT_HELPERS = {
    "column_major": """
def column_major(raw):
    backwards = list(reversed(range(raw.ndim)))
    return raw.permute(backwards).contiguous().permute(backwards)
""",
    "widened": """
def widened(raw, dims, pad):
    wide = raw.new_full([dim.get_dim_value() for dim in dims], pad)
    wide[tuple(map(slice, raw.shape))] = raw
    return wide
""",
    "gapped": """
def gapped(raw, pad):
    return torch.stack([torch.full_like(raw, pad), raw], -1)[..., 1]
""",
}


def _literal(
    recorder: Any, dims: Any, dtype: str, values: Any, order: Any, pad: float, strides: str
) -> Symbol:
    stored, torch_dtype = recorder.step["stored"], Symbol(f"torch.{dtype}")
    if stored and 0 in stored["shape"][:-1]:  # which nested lists cannot say
        raw = Symbol("torch.zeros")(stored["shape"], dtype=torch_dtype)
    else:
        raw = Symbol("torch.tensor")(cells_of(stored).tolist() if stored else values, dtype=torch_dtype)
    if recorder.has_option("capacity"):
        raw = Symbol("widened")(raw, order or dims, pad)
    if strides == "reversed":
        return Symbol("column_major")(raw)
    return Symbol("gapped")(raw, pad) if strides == "gapped" else raw


@exported_as(_literal)
def raw_tensor(
    dims: list[Dim], dtype: str, values: Any, order: list[Dim] | None, pad: float, strides: str
) -> torch.Tensor:
    raw = _lay_out(padded_array(dims, dtype, values, order, pad), strides, pad)
    if dtype == "bfloat16":  # `to` would close the gaps
        raw = torch.empty_strided(raw.shape, raw.stride(), dtype=torch.bfloat16).copy_(raw)
    return on_device(raw)


def padded_array(
    dims: list[Dim],
    dtype: str,
    values: Any,
    order: list[Dim] | None,
    pad: float,
    shape: list[int] | None = None,
) -> NDArray[Any]:
    """In storage order. `shape` follows `dims`, and is by default what RETURNN gives them."""
    dtype = "float32" if dtype == "bfloat16" else dtype  # which NumPy lacks
    shape = [int(each.get_dim_value()) for each in dims] if shape is None else shape
    padded = np.empty(shape, dtype)
    cells: list[float] = []
    _append_padded(cells, dims, shape, values, _as_element(pad, dtype))
    _fill(padded.ravel(), cells)
    return padded if order is None else padded.transpose(_axes(dims, order))


def _append_padded(cells: list[float], dims: list[Dim], shape: list[int], values: Any, pad: float) -> None:
    """In row-major order. Lists are faster at this than NumPy, whose every call costs as much as a row."""
    if not dims:
        cells.append(values)
        return
    missing = shape[0] - len(values)
    if missing < 0 or dims[0].size not in (None, len(values)):
        raise ValueError(f"{len(values)} values do not fit {dims[0]}")
    if len(dims) == 1:
        cells += values
    else:
        inner_dims, inner_shape = dims[1:], shape[1:]
        for inner in values:
            _append_padded(cells, inner_dims, inner_shape, inner, pad)
    if missing:
        cells += [pad] * (missing * math.prod(shape[1:]))


def _as_element(pad: float, dtype: str) -> Any:
    return pad and np.full((), pad, dtype).item()


@own_work
def _fill(flat: NDArray[Any], cells: list[float]) -> None:
    flat[:] = cells
    if flat.dtype.kind != "f" and flat.tolist() != cells:
        raise ValueError(f"{cells} do not fit {flat.dtype}")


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
