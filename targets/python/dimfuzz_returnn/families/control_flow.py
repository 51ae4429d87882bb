"""Branches, loops and arrays. They use only RETURNN's frontend, so that a back end can trace them."""

from collections.abc import Callable
from typing import Any

import returnn.frontend as rf
from dimfuzz_worker import Unsupported
from returnn.frontend.tensor_array import TensorArray
from returnn.tensor import Dim, Tensor

from ..family import Family
from ..marks import helper, worker_only
from .language import on_cpu

#: More than the generator lets a loop run.
MOST_STEPS = 8

Body = Callable[[Tensor, Tensor], Tensor]


@helper
def next_state(body: Body, state: Tensor, x: Tensor) -> Tensor:
    new_state = body(state, x)
    # A body must return its state with the metadata that it came with.
    new_state.feature_dim = state.feature_dim
    return new_state


def _scan(_: Any, *, body: str, **options: Any) -> Any:
    return scan_with(**options, body=getattr(rf, body))


@helper
def scan_with(body: Body, initial: Tensor, **options: Any) -> Any:
    def step(x: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        new_state = next_state(body, state, x)
        return new_state, new_state

    ys, last, _ = rf.scan(initial=initial, ys=initial.copy_template(), body=step, **options)
    return ys, last


def _scan_while(initial: Tensor, x: Tensor, *, body: str, **options: Any) -> Any:
    return scan_while_with(initial, x, body=getattr(rf, body), **options)


@helper
def scan_while_with(initial: Tensor, x: Tensor, body: Body, steps: Tensor, **options: Any) -> Any:
    def step(_: None, state: tuple[Tensor, Tensor]) -> Any:
        new_state = next_state(body, state[1], x)
        return new_state, (state[0] + 1, new_state)

    ys, (_, last), time = rf.scan(
        initial=(rf.zeros(steps.dims, dtype=steps.dtype), initial),
        ys=initial.copy_template(),
        cond=lambda _, state: state[0] < steps,
        cond_dims=steps.dims,
        body=step,
        **options,
    )
    return ys, last, time


def _while_loop(_: Any, initial: Tensor, x: Tensor, *, steps: int | Tensor, body: str) -> Tensor:
    return while_with(initial, x, steps=on_cpu(steps), body=getattr(rf, body))


@helper
def counter_for(steps: int | Tensor) -> Tensor:
    return rf.zeros((), dtype=steps.dtype if isinstance(steps, Tensor) else "int32", device="cpu")


@helper
def while_with(initial: Tensor, x: Tensor, steps: int | Tensor, body: Body) -> Tensor:
    _, last = rf.while_loop(
        lambda state: state[0] < steps,
        lambda state: (state[0] + 1, next_state(body, state[1], x)),
        (counter_for(steps), initial),
    )
    return last


@worker_only
def _require_distinct_lengths(initial: Tensor, axis: Dim) -> None:
    """RETURNN calls `axis + 1` equal to an earlier `axis + 1`, which the tensor may have already."""
    derived = [dim for dim in initial.dims if dim != axis and dim.derived_from_op]
    if any(axis + count in derived for count in range(1, MOST_STEPS + 1) if derived):
        raise Unsupported("the meaning hangs on which dims the target calls equal")


def _while_append(initial: Tensor, x: Tensor, *, axis: Dim, steps: int | Tensor) -> Any:
    _require_distinct_lengths(initial, axis)
    return append_with(initial, x, axis=axis, steps=on_cpu(steps))


@helper
def append_with(initial: Tensor, x: Tensor, axis: Dim, steps: int | Tensor) -> Any:
    def step(state: tuple[Tensor, Tensor, Dim]) -> Any:
        count, history, time = state
        longer, new_time = rf.cum_concat_step(x, prev_accum=history, axis=time)
        longer.feature_dim = new_time if history.feature_dim == time else history.feature_dim
        return count + 1, longer, new_time

    return rf.while_loop(lambda state: state[0] < steps, step, (counter_for(steps), initial, axis))[1:]


def _cond(_: Any, initial: Tensor, x: Tensor, *, pred: bool | Tensor, body: str) -> Tensor:
    return cond_with(initial, x, pred=pred, body=getattr(rf, body))


@helper
def cond_with(initial: Tensor, x: Tensor, pred: bool | Tensor, body: Body) -> Tensor:
    return rf.cond(pred, lambda: next_state(body, initial, x), lambda: initial)


@helper
def item_of(source: Tensor, axis: Dim, index: int | Tensor) -> Tensor:
    return TensorArray.unstack(source, axis=axis)[index]


@helper
def stacked(sources: list[Tensor], axis: Dim) -> Tensor:
    array = TensorArray(sources[0].copy_template())
    for source in sources:
        array = array.push_back(source)
    return array.stack(axis=axis)


FAMILY = Family(
    statements={
        "scan_while": _scan_while,
        "while_append": _while_append,
        "tensor_array_item": item_of,
        "tensor_array_stack": stacked,
    },
    wrappers={"scan": _scan, "while_loop": _while_loop, "cond": _cond},
    own_parameters={"while_loop": ("x", "steps"), "cond": ("initial", "x", "body")},
)
