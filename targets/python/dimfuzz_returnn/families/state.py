from collections.abc import Callable
from typing import Any

import returnn.frontend as rf
from dimfuzz_worker import Call, Opaque
from returnn.tensor import Tensor

from ..family import Family, nested_like
from ..marks import helper, worker_only
from .language import on_cpu


def _with_mask_cpu(function: Callable[..., Any], *structures: Any, mask: Tensor, **options: Any) -> Any:
    return function(*structures, mask=mask, mask_cpu=on_cpu(mask), **options)


def _masked_select_nested(function: Callable[..., Any], s: Any, **options: Any) -> Any:
    if options.get("dim_map") is not None:
        # RETURNN adds to the map that it is given, but the values of a case never change.
        options["dim_map"] = options["dim_map"].copy()
    return _with_opaque_map(_with_mask_cpu(function, s, **options))


@worker_only
def _with_opaque_map(result: Any) -> Any:
    selected, packed, dim_map = result
    return selected, packed, Opaque(dim_map)


def _where_nested(function: Callable[..., Any], x: Any, y: Any, *, condition: Tensor) -> Any:
    return function(x, y, condition=condition, condition_cpu=on_cpu(condition))


@helper
def assigned(target: Tensor, method: str, **arguments: Any) -> Tensor:
    parameter = rf.Parameter(target.dims, dtype=target.dtype, initial=target)
    getattr(parameter, method)(**arguments)
    return parameter


def _assign_key(target: Tensor, value: Tensor, **place: Any) -> Tensor:
    return assigned(target, "assign_key", **place, key_dim=None, value=value)


def _like_first_argument(call: Call) -> list[Any]:
    names = iter(call.results)
    return [nested_like(call.args[0], names), *names]


FAMILY = Family(
    statements={
        "assign": lambda target, value: assigned(target, "assign", value=value),
        "assign_add": lambda target, value: assigned(target, "assign_add", value=value),
        "assign_key": _assign_key,
    },
    wrappers={
        "where_nested": _where_nested,
        "mask_nested": _with_mask_cpu,
        "masked_select_nested": _masked_select_nested,
        "masked_scatter_nested": _with_mask_cpu,
    },
    nested_results=dict.fromkeys(
        ("mask_nested", "where_nested", "gather_nested", "masked_select_nested", "masked_scatter_nested"),
        _like_first_argument,
    ),
)
