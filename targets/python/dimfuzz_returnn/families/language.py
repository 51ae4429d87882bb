"""The statements that bring dims and tensors into a case."""

from typing import Any

import returnn.frontend as rf
from returnn.tensor import Dim, Tensor

from ..family import Family
from ..literals import raw_tensor
from ..marks import worker_only


def dim(size: int | Tensor, *, name: str, kind: str | None = None, **_nested_storage: Any) -> Dim:
    if kind is None:
        return Dim(on_cpu(size), name=name)
    return Dim(on_cpu(size), name=name, kind=getattr(Dim.Types, kind.capitalize()))


@worker_only
def on_cpu(value: int | Tensor) -> int | Tensor:
    """Where RETURNN keeps all sizes. A test has nothing elsewhere."""
    return (
        rf.copy_to_device(value, "cpu") if isinstance(value, Tensor) and value.raw_tensor.is_cuda else value
    )


def tensor(
    dims: list[Dim],
    dtype: str,
    values: Any,
    *,
    name: str,
    requires_grad: bool = False,
    order: list[Dim] | None = None,
    pad: float = 0,
    strides: str = "contiguous",
    **others: Any,
) -> Tensor:
    raw = raw_tensor(dims, dtype, values, order, pad, strides)
    if requires_grad:
        raw = raw.requires_grad_()
    metadata = {key: others[key] for key in ("sparse_dim", "feature_dim") if others.get(key) is not None}
    return Tensor(name, dims if order is None else order, dtype, **metadata, raw_tensor=raw)


FAMILY = Family(statements={"dim": dim, "tensor": tensor})
