"""The statements that bring dims and tensors into a case."""

from typing import Any

import returnn.frontend as rf
from returnn.tensor import Dim, Tensor

from ..capacity import bounded_dim, spare_of
from ..family import Family
from ..literals import raw_tensor
from ..marks import exported_as, worker_only
from ..packed import layout_of, packed, unpacked


def dim(
    size: int | Tensor,
    *,
    name: str,
    kind: str | None = None,
    capacity: str | None = None,
    **_nested_storage: Any,
) -> Dim:
    sizes = on_cpu(_padded(size))
    if capacity is None:
        return Dim(sizes, **labels_of(name, kind))
    return bounded_dim(sizes, spare_of(capacity), **labels_of(name, kind))


def labels_of(name: str, kind: str | None) -> dict[str, Any]:
    """The keywords of `Dim`. An empty name stands for none."""
    return ({"name": name} if name else {}) | (
        {"kind": getattr(Dim.Types, kind.capitalize())} if kind else {}
    )


@exported_as(lambda recorder, sizes: recorder.unpacked(sizes))
def _padded(sizes: int | Tensor) -> int | Tensor:
    return sizes if isinstance(sizes, int) else unpacked(sizes)


@worker_only
def on_cpu(value: int | Tensor) -> int | Tensor:
    """Where RETURNN keeps all sizes. A test has nothing elsewhere."""
    is_on_gpu = isinstance(value, Tensor) and getattr(value.raw_tensor, "is_cuda", False)
    return rf.copy_to_device(value, "cpu") if is_on_gpu else value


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
    x = around(raw, dims, dtype, name=name, order=order, **others)
    if not others.get("packed"):
        return x
    junk: dict[str, Any] = {"pad": pad} if pad else {}
    return packed(x, **junk, **layout_of(others["packed"]))


def around(
    raw: Any, dims: list[Dim], dtype: str, *, name: str, order: list[Dim] | None = None, **others: Any
) -> Tensor:
    """The tensor of a `tensor` statement, given its raw tensor."""
    metadata = {key: others[key] for key in ("sparse_dim", "feature_dim") if others.get(key) is not None}
    return Tensor(name, dims if order is None else order, dtype, **metadata, raw_tensor=raw)


FAMILY = Family(statements={"dim": dim, "tensor": tensor})
