"""A literal is a placeholder, as the inputs are in RETURNN's engine."""

from typing import Any

import numpy as np
from dimfuzz_worker.pytest_source import cells_of
from returnn.tensor import Dim, Tensor

from ...families.language import around
from ...family import Family
from ...literals import padded_array
from ...marks import exported_as
from .graph import fed_placeholder, value_of


def tensor(
    dims: list[Dim], dtype: str, values: Any, *, order: list[Dim] | None = None, pad: float = 0, **others: Any
) -> Tensor:
    raw = fed_placeholder(dims if order is None else order, dtype, _padded(dims, dtype, values, order, pad))
    return around(raw, dims, dtype, order=order, **others)


def _listed(recorder: Any, _dims: Any, _dtype: str, values: Any, *_: Any) -> Any:
    stored = recorder.step["stored"]
    if stored and 0 in stored["shape"][:-1]:  # which nested lists cannot say
        return np.zeros(stored["shape"])
    return cells_of(stored).tolist() if stored else values


@exported_as(_listed)
def _padded(dims: list[Dim], dtype: str, values: Any, order: list[Dim] | None, pad: float) -> Any:
    return padded_array(dims, dtype, values, order, pad, list(map(_largest_size, dims)))


def _largest_size(dim: Dim) -> int:
    """The graph has no part in this, since whoever feeds a batch knows its shape."""
    if dim.dimension is not None:
        return int(dim.dimension)
    return int(value_of(dim.get_size_tensor().raw_tensor).max(initial=0))


FAMILY = Family(statements={"tensor": tensor})
