from collections.abc import Callable
from typing import Any

from dimfuzz_worker import Call, Opaque
from returnn.tensor import Tensor

from ..family import Family, nested_like
from ..marks import worker_only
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


def _like_first_argument(call: Call) -> list[Any]:
    names = iter(call.results)
    return [nested_like(call.args[0], names), *names]


FAMILY = Family(
    wrappers={
        "mask_nested": _with_mask_cpu,
        "masked_select_nested": _masked_select_nested,
        "masked_scatter_nested": _with_mask_cpu,
    },
    nested_results=dict.fromkeys(
        ("mask_nested", "gather_nested", "masked_select_nested", "masked_scatter_nested"),
        _like_first_argument,
    ),
)
