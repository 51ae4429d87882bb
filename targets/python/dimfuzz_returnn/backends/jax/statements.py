"""The statements that make or read raw tensors, and what RETURNN declines on JAX."""

from typing import Any

import jax
import numpy as np
from dimfuzz_worker import Refusal, Unsupported, own_work
from dimfuzz_worker.pytest_source import cells_of
from numpy.typing import NDArray
from returnn.tensor import Dim, Tensor

from ... import capacity
from ...families import language
from ...families.gradient import require_distinct
from ...families.module import constructors, require_same_names, require_same_shape
from ...family import Family
from ...literals import padded_array
from ...marks import exported_as, helper, worker_only
from ...storage_refusals import STATIC_SHAPES
from .tape import TAPE, backpropagated, is_on_tape

#: For a dim that the case gives none. It is not the largest size, so that the two are told apart.
CAPACITY_UNDER_JIT = "+1"


def _dim(size: int | Tensor, *, capacity: str | None = None, **others: Any) -> Dim:
    return language.dim(size, capacity=_capacity(capacity), **others)


@exported_as(
    lambda recorder, given: given or (CAPACITY_UNDER_JIT if recorder.plan["setup"] == "jit" else None)
)
def _capacity(given: str | None) -> str | None:
    """In the worker, the back end has filled in the default."""
    return given


def _tensor(
    dims: list[Dim],
    dtype: str,
    values: Any,
    *,
    requires_grad: bool = False,
    order: list[Dim] | None = None,
    pad: float = 0,
    **others: Any,
) -> Tensor:
    """JAX's arrays have no strides."""
    raw = _raw_tensor(dims, dtype, values, order, pad)
    return language.around(variable(raw) if requires_grad else raw, dims, dtype, order=order, **others)


def _literal(recorder: Any, dims: Any, dtype: str, values: Any, order: Any, pad: float) -> Any:
    stored = recorder.step["stored"]
    return jax_array(cells_of(stored).tolist() if stored else values, dtype, order or dims, pad)


@exported_as(_literal)
def _raw_tensor(dims: list[Dim], dtype: str, values: Any, order: list[Dim] | None, pad: float) -> Any:
    return jax.device_put(padded_array(dims, dtype, values, order, pad).astype(dtype))


@helper
def jax_array(cells: Any, dtype: str, dims: list[Dim], pad: float) -> Any:
    """Widened to the capacity of each dim."""
    given, wide = np.array(cells, dtype), np.full([int(dim.get_dim_value()) for dim in dims], pad, dtype)
    if given.size:
        wide[tuple(map(slice, given.shape))] = given
    return jax.device_put(wide)


@helper
def variable(raw: Any) -> Any:
    TAPE.append(([], [raw], None))
    return raw


@helper
def gradient(y: Tensor, x: Tensor, *, seed: Tensor | float | None = None) -> Tensor:
    """Of the sum of `y * seed`, without the padding of `y`."""
    _require_recording(x)
    raw = backpropagated(y.raw_tensor, weights_of(y, seed), x.raw_tensor)
    return Tensor("gradient", x.dims, x.dtype, raw_tensor=raw)


@helper
@own_work
def weights_of(y: Tensor, seed: Tensor | float | None) -> NDArray[Any]:
    """The seed at each valid element of `y`, and 0 in its padding."""
    weights = np.ones(y.raw_tensor.shape)
    if seed is not None:
        weights = weights * (aligned(seed.raw_tensor, seed.dims, y) if isinstance(seed, Tensor) else seed)
    for dim, extent in zip(y.dims, weights.shape, strict=True):
        sizes = dim.get_size_tensor()
        if dim.size is None and all(row in y.dims for row in sizes.dims):
            is_valid = aligned(np.arange(extent), [dim], y) < aligned(sizes.raw_tensor, sizes.dims, y)
            weights = np.where(is_valid, weights, 0)
    return np.asarray(weights).astype(y.raw_tensor.dtype)


@helper
def aligned(raw: Any, dims: list[Dim], y: Tensor) -> NDArray[Any]:
    """A view that broadcasts against the storage of `y`."""
    axes = [y.dims.index(dim) for dim in dims]
    require_distinct(axes, y)
    array = np.asarray(raw).reshape(raw.shape + (1,) * (len(y.dims) - len(dims)))
    return np.moveaxis(array, range(len(dims)), axes)


@worker_only
def _require_recording(x: Tensor) -> None:
    if not is_on_tape(x.raw_tensor):
        raise Unsupported("a gradient by a tensor that records none")


@helper
def load(module: Any, values: dict[str, Any]) -> None:
    parameters = dict(module.named_parameters())
    require_same_names(module, parameters, values)
    for name, parameter in parameters.items():
        given = np.array(values[name], "float32").astype(parameter.dtype)
        require_same_shape(name, parameter.raw_tensor, given)
        parameter.raw_tensor = jax.device_put(given)


FAMILY = Family(
    statements={"dim": _dim, "tensor": _tensor, "gradient": gradient},
    wrappers=constructors(lambda module, values: load(module, values)),
    refusals=(
        Refusal("", "NotImplementedError", "", "a call that the JAX back end does not implement"),
        Refusal("", "AssertionError", "not implemented", "a call that the JAX back end does not implement"),
        Refusal("", "AssertionError", "must be scalar and static", "a ragged amount or bound, on JAX"),
        Refusal("", "AssertionError", "needs an explicit static size", "a traced start without a size"),
        Refusal("", "AssertionError", "needs exactly one axis", "an index over several dims, on JAX"),
        Refusal("pad", "AssertionError", "with a non-scalar value", "this pad with a tensor value, on JAX"),
        Refusal("", "AssertionError", "graph loop", "a loop whose state grows without a capacity, on JAX"),
        Refusal("", "AssertionError", "needs fill_value 0", "a sum with a fill_value, on JAX"),
    ),
    # `jit` has static shapes without a `capacity=` in the case, and only they have such a loop.
    narrow_refusals=[
        (refusal, lambda _: capacity.is_on())
        for refusal in (
            *STATIC_SHAPES,
            Refusal("", "ValueError", "does not work for lax.while_loop", "a gradient through a JAX loop"),
        )
    ],
)
