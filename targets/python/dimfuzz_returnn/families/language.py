"""The statements that bring dims and tensors into a case."""

from typing import Any

import numpy as np
import returnn.frontend as rf
import torch
from dimfuzz_worker import own_work
from dimfuzz_worker.torch_device import on_device
from numpy.typing import NDArray
from returnn.tensor import Dim, Tensor

from ..family import Family


def dim(size: int | Tensor, *, name: str, kind: str | None = None, **_nested_storage: Any) -> Dim:
    if isinstance(size, Tensor) and size.raw_tensor.is_cuda:
        size = rf.copy_to_device(size, "cpu")  # where RETURNN keeps all sizes
    if kind is None:
        return Dim(size, name=name)
    return Dim(size, name=name, kind=getattr(Dim.Types, kind.capitalize()))


def tensor(
    dims: list[Dim],
    dtype: str,
    values: Any,
    *,
    name: str,
    sparse_dim: Dim | None = None,
    feature_dim: Dim | None = None,
    requires_grad: bool = False,
    order: list[Dim] | None = None,
    pad: float = 0,
    strides: str = "contiguous",
    **_nested_storage: Any,
) -> Tensor:
    padded = np.full([int(each.get_dim_value()) for each in dims], pad, dtype)
    _fill(padded, dims, values)
    if order is not None:
        padded = padded.transpose(_axes(dims, order))
        dims = order
    raw = on_device(_lay_out(padded, strides, pad))
    if requires_grad:
        raw.requires_grad_()
    return Tensor(name, dims, dtype, sparse_dim=sparse_dim, feature_dim=feature_dim, raw_tensor=raw)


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


FAMILY = Family(statements={"dim": dim, "tensor": tensor})
