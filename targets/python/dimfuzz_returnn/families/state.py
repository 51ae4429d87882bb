from collections.abc import Callable
from typing import Any

import returnn.frontend as rf
from dimfuzz_worker import Opaque
from returnn.tensor import Dim, Tensor

from ..family import Family


def _with_mask_cpu(function: Callable[..., Any], *structures: Any, mask: Tensor, **options: Any) -> Any:
    mask_cpu = rf.copy_to_device(mask, "cpu") if mask.raw_tensor.is_cuda else mask
    return function(*structures, mask=mask, mask_cpu=mask_cpu, **options)


def _masked_select_nested(function: Callable[..., Any], s: Any, **options: Any) -> Any:
    if options.get("dim_map") is not None:
        # RETURNN adds to the map that it is given, but the values of a case never change.
        options["dim_map"] = dict(options["dim_map"])
    selected, packed, dim_map = _with_mask_cpu(function, s, **options)
    return selected, packed, Opaque(dim_map)


def _scan(function: Callable[..., Any], *, spatial_dim: Dim, initial: Tensor, xs: Tensor, body: str) -> Any:
    def step(x: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        new_state = getattr(rf, body)(state, x)
        # A body must return its state with the metadata that it came with.
        new_state.feature_dim = state.feature_dim
        return new_state, new_state

    ys, last, _ = function(
        spatial_dim=spatial_dim, initial=initial, xs=xs, ys=initial.copy_template(), body=step
    )
    return ys, last


FAMILY = Family(
    wrappers={
        "mask_nested": _with_mask_cpu,
        "masked_select_nested": _masked_select_nested,
        "masked_scatter_nested": _with_mask_cpu,
        "scan": _scan,
    },
)
