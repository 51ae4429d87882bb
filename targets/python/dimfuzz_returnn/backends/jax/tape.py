"""Gradients. JAX differentiates functions, so each step that needs it runs under `jax.vjp`."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from returnn.tensor import Tensor

from ...marks import helper
from ...tracing import held_tensors, traced

#: For each step that depends on a variable: the raw inputs and outputs that do, and its backward function.
#: A variable is the output of a step without inputs.
TAPE: list[tuple[list[Any], list[Any], Any]] = []


@helper
def on_jax(step: Callable[[], Any], operands: Any, jit: bool) -> Any:
    """Runs a step. `jit` traces with shapes alone, so the compiled step knows none of the lengths."""

    def run(function: Callable[..., list[Any]], inputs: list[Tensor]) -> list[Any]:
        return recorded(jax.jit(function) if jit else function, [x.raw_tensor for x in inputs])

    if jit or (TAPE and any(is_on_tape(x.raw_tensor) for x in held_tensors(operands))):
        return traced(step, operands, run)
    return step()


@helper
def is_on_tape(raw: Any) -> bool:
    return any(raw is output for _, outputs, _ in TAPE for output in outputs)


@helper
def recorded(function: Callable[..., list[Any]], raws: list[Any]) -> list[Any]:
    varying = {index: raw for index, raw in enumerate(raws) if is_on_tape(raw)}
    if not varying:
        return function(*raws)

    def of_varying(given: dict[int, Any]) -> tuple[dict[int, Any], dict[int, Any]]:
        outputs = dict(enumerate(function(*(given.get(index, raw) for index, raw in enumerate(raws)))))
        floats = {
            index: raw for index, raw in outputs.items() if jax.numpy.issubdtype(raw.dtype, np.floating)
        }
        return floats, {index: raw for index, raw in outputs.items() if index not in floats}

    floats, backward, others = jax.vjp(of_varying, varying, has_aux=True)
    # The tape goes by identity, and `stop_gradient` gives its very input.
    floats = {index: jax.device_put(np.asarray(raw)) for index, raw in floats.items()}

    def slopes_of_inputs(slopes: list[Any]) -> list[Any]:
        [by_index] = backward(dict(zip(floats, slopes, strict=True)))
        return [by_index[index] for index in varying]

    TAPE.append((list(varying.values()), list(floats.values()), slopes_of_inputs))
    return [raw for _, raw in sorted((floats | others).items())]


@helper
def backpropagated(y: Any, weights: Any, x: Any) -> Any:
    """The gradient of the sum of `y * weights` by `x`. All are raw."""
    slopes = {id(y): weights}
    for inputs, outputs, backward in reversed(TAPE):
        if any(raw is x for raw in outputs):
            break
        if inputs and any(id(raw) in slopes for raw in outputs):
            given = [slopes.get(id(raw), np.zeros(raw.shape, raw.dtype)) for raw in outputs]
            for raw, slope in zip(inputs, backward(given), strict=True):
                slopes[id(raw)] = slopes[id(raw)] + slope if id(raw) in slopes else slope
    return jax.device_put(slopes.get(id(x), np.zeros(x.shape, x.dtype)))
