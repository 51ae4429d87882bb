"""The inputs that a step is exported with. A size that the model has baked in is then wrong for the case."""

import contextlib
from collections.abc import Callable
from typing import Any

import torch
from returnn.tensor import Dim, Tensor

from ...marks import helper
from ...tracing import forget_computed, held_tensors, parts_of, put_raws, saved_state


@helper
def other_inputs(step: Callable[[], Any], operands: Any) -> list[Any] | None:
    """A raw tensor for each of `held_tensors`, or None if the step takes none of those tried.

    All sizes change alike, which keeps equal sizes equal and indices in range. Doubling also keeps sums.
    """
    inputs = held_tensors(operands)
    for factor, summand in [(1, 3), (2, 0), (1, 1)]:
        restore = saved_state(operands)
        with contextlib.suppress(Exception):  # RETURNN's own, as it works out sizes or runs the step
            try:
                raws = resized_inputs(operands, inputs, factor, summand)
            finally:
                restore()
            rehearse(step, operands, raws)
            return raws
    return None


@helper
def rehearse(step: Callable[[], Any], operands: Any, raws: list[Any] | None = None) -> None:
    """Runs the step eagerly for what it may raise, and leaves no trace of that."""
    restore = saved_state(operands)
    try:
        if raws is not None:
            put_raws(held_tensors(operands), raws)
        forget_computed(operands)
        step()
    finally:
        restore()


@helper
def resized_inputs(operands: Any, inputs: list[Tensor], factor: int, summand: int) -> list[Any]:
    """Changes the sizes of each dynamic dim. RETURNN computes those of the dims that derive from others."""
    dims = [dim for dim in parts_of(operands, True) if isinstance(dim, Dim) and dim.size is None]
    dims = [dim for dim in dims if dim.dyn_size_ext is not None and dim.dyn_size_ext.raw_tensor is not None]
    raws = {id(x): x.raw_tensor for x in inputs}
    held = {id(dim): (dim.dyn_size_ext, dim._dyn_size_max_value) for dim in dims}
    of_dims = {id(x) for pair in held.values() for x in pair}
    extents = {}
    for x in inputs:
        if id(x) not in of_dims and not x.raw_tensor.is_floating_point():
            with contextlib.suppress(Exception):  # the padding will count, so it had better be a valid index
                raws[id(x)] = x.copy_masked(0).raw_tensor.to(x.raw_tensor.dtype)

    def extent_of(dim: Dim) -> int:
        if id(dim) not in held:
            return int(dim.get_dim_value())
        if id(dim) not in extents:
            sizes, largest = held[id(dim)]
            op = dim.derived_from_op or dim.get_same_base().derived_from_op
            dim._dyn_size_max_value = None
            if op:
                for operand in op.inputs:
                    extent_of(operand)
                derived = Dim(None, derived_from_op=type(op)(op.kind, op.inputs, op.attribs), name="derived")
                derived.complete_dyn_size()
                raw = derived.dyn_size_ext.copy_compatible_to_dims_raw(sizes.dims).to(raws[id(sizes)].dtype)
                dim._dyn_size_max_value = derived._dyn_size_max_value
                put_raws([sizes], [raw.expand([extent_of(row) for row in sizes.dims])])
            else:
                put_raws([sizes], [resized(sizes) * factor + summand * (dim.capacity is None)])
            extents[id(dim)] = int(dim.get_dim_value())
            if largest is not None:
                put_raws([largest], [torch.full_like(largest.raw_tensor, extents[id(dim)])])
        return extents[id(dim)]

    def resized(x: Tensor) -> Any:
        raw = raws[id(x)]
        for axis, dim in enumerate(x.dims):
            if dim.size is None and raw.shape[axis] == 0:
                raw = raw.new_zeros([*raw.shape[:axis], extent_of(dim), *raw.shape[axis + 1 :]])
            elif dim.size is None:
                raw = raw.index_select(axis, torch.arange(extent_of(dim)) % raw.shape[axis])
        return raw

    for dim in dims:
        extent_of(dim)
    return [x.raw_tensor if id(x) in of_dims else resized(x) for x in inputs]
