"""Weights are fed like literals, since a variable would have to be initialized for each run."""

from typing import Any

import numpy as np

from ...families.module import constructors, require_same_names, require_same_shape
from ...family import Family
from ...marks import helper
from .graph import fed_placeholder


@helper
def load(module: Any, values: dict[str, Any]) -> None:
    parameters = dict(module.named_parameters())
    require_same_names(module, parameters, values)
    for name, parameter in parameters.items():
        given = np.asarray(values[name])
        require_same_shape(name, parameter.raw_tensor, given)
        parameter.raw_tensor = fed_placeholder(parameter.dims, parameter.dtype, given)


FAMILY = Family(wrappers=constructors(lambda module, values: load(module, values)))
