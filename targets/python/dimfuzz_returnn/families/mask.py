from collections.abc import Callable
from typing import Any

import returnn.frontend as rf
from dimfuzz_worker import Refusal, Unsupported
from returnn.tensor import Dim, Tensor

from ..family import Family
from ..marks import is_bare, worker_only


def copy_masked(source: Tensor, mask_value: Any, **options: Any) -> Tensor:
    return source.copy_masked(mask_value, **options)


def _with_tensor_for_int(function: Callable[..., Any], *args: Any, **options: Any) -> Any:
    """A case has no name for an int, so one becomes a tensor without dims."""
    count = function(*args, **options)
    return rf.convert_to_tensor(count) if is_bare(count, int) else count


def masked_fraction_of_shape(function: Callable[..., Any], *args: Any, **options: Any) -> Any:
    fraction = function(*args, **options)
    return rf.convert_to_tensor(fraction, dtype="float32") if is_bare(fraction, (int, float)) else fraction


def range_over_dim_strided(function: Callable[..., Any], dim: Dim, *, stride: Any, **options: Any) -> Any:
    result = function(dim, stride=_scalar(stride), **options)
    return _without_capacity(result, stride, options.get("out_dim"))


@worker_only
def _scalar(stride: Tensor | int) -> Tensor | int:
    if isinstance(stride, Tensor) and stride.dims:
        raise Unsupported("a stride that is not scalar")
    return stride


@worker_only
def _without_capacity(result: Any, stride: Tensor | int, given_dim: Dim | None) -> Any:
    _, out_dim = result
    # RETURNN keeps the shape the same for any stride, as static graphs need. A case cannot say that.
    if isinstance(stride, Tensor) and given_dim is None and out_dim.capacity is not None:
        raise Unsupported("a dim that is stored at a capacity, not at its largest size")
    return result


def range_over_merged_dims(function: Callable[..., Any], dims: list[Dim], **options: Any) -> Any:
    return function(_without_own_rows(dims), **options)


@worker_only
def _without_own_rows(dims: list[Dim]) -> list[Dim]:
    sizes = [dim.dyn_size_ext for dim in dims[1:]]
    if any(each is not None and set(each.dims) & set(dims) for each in sizes):
        raise Unsupported(
            "merging a ragged dim with its rows, for which RETURNN documents another sparse_dim"
        )
    return dims


FAMILY = Family(
    statements={"copy_masked": copy_masked},
    wrappers={
        "num_elements_of_shape": _with_tensor_for_int,
        "last_frame_position_of_dim": _with_tensor_for_int,
        "masked_fraction_of_shape": masked_fraction_of_shape,
        "range_over_dim_strided": range_over_dim_strided,
        "range_over_merged_dims": range_over_merged_dims,
    },
    refusals=(Refusal("sequence_mask", "AssertionError", "len(dims) > 0", "sequence_mask of no dims"),),
)
