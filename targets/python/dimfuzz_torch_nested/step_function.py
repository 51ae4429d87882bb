"""Turns a step into a function of plain PyTorch calls, so that Dynamo sees none of the adapter's own code."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from dimfuzz_worker import Call, Unsupported, own_work
from dimfuzz_worker.interpreter import flatten

from .recorder import Recorder
from .script import Expression, Script
from .tensor import Tensor, tensors_in


@dataclass
class StepFunction:
    name: str
    #: The lines of its `def`. It returns a list, with a tensor for each of `outputs`.
    source: list[str]
    operands: list[torch.Tensor]
    #: What the step gave as it was recorded. None if it gave nothing, since its calls were not made.
    results: list[Any] | None
    #: For an op that makes a jagged tensor of a buffer, the axis along which that is packed.
    packed_axis: int | None

    @property
    def outputs(self) -> list[Tensor]:
        return list(tensors_in(self.results or []))

    @own_work
    def define(self) -> Callable[..., list[torch.Tensor]]:
        names: dict[str, Any] = {"torch": torch, "inf": math.inf, "nan": math.nan}
        exec("\n".join(self.source), names)
        function: Callable[..., list[torch.Tensor]] = names[self.name]
        return function


def has_function(call: Call) -> bool:
    """Not so for literals and modules, nor for `gradient`, which runs the backward graphs of other steps."""
    return call.op not in ("dim", "tensor", "gradient") and bool(_inputs(call))


def record(run: Callable[[Call], Any], call: Call, is_fatal: bool = False) -> StepFunction:
    """Runs the step eagerly, and lets what that raises pass. The calls of a fatal step are not made."""
    inputs = _inputs(call)
    if not is_fatal:
        with _caches_kept(inputs):
            run(call)
    recorder = _ParameterRecorder(inputs)
    recorder.is_fatal = is_fatal
    results = None
    try:
        with _caches_kept(inputs), recorder.recording():
            results = flatten(run(call))
    except Exception:
        if not recorder.raised:
            raise
    if results is None or (recorder.raised and not is_fatal):
        if not is_fatal:
            raise Unsupported("our adapter failed: a call raised only as it was recorded")
        assert recorder.raised
        returned = [recorder.raised]
    else:
        returned = [recorder.expression(x.raw) for x in tensors_in(results)]

    script = Script()
    script.add(Expression(f"return [{', '.join(['{}'] * len(returned))}]", returned))
    name, parameters = f"{call.op}_step", ", ".join(map(_parameter, range(len(recorder.operands))))
    source = [f"def {name}({parameters}):", *(f"    {line}" for line in script.lines())]
    axis = call.args[0].dims.index(call.kwargs["in_dim"]) if call.op == "pad_packed" else None
    return StepFunction(name, source, recorder.operands, results, axis)


def _inputs(call: Call) -> list[torch.Tensor]:
    return [x.raw for x in tensors_in([*call.args, *call.kwargs.values()])]


def _parameter(place: int) -> str:
    return f"a{place}"


class _ParameterRecorder(Recorder):
    """Each tensor that no recorded call has made becomes a parameter."""

    def __init__(self, inputs: Sequence[torch.Tensor]) -> None:
        super().__init__()
        self.operands: list[torch.Tensor] = []
        for raw in inputs:
            self.note(raw, self.expression(raw))

    def _source_of(self, raw: torch.Tensor) -> Expression:
        self.operands.append(raw)
        name = _parameter(len(self.operands) - 1)
        return Expression(name, is_variable=True)


@contextmanager
def _caches_kept(inputs: Sequence[torch.Tensor]) -> Iterator[None]:
    """An eager op may cache the largest length in its operand, which the compiled one would then find."""
    caches = [(raw._metadata_cache, dict(raw._metadata_cache)) for raw in inputs if raw.is_nested]
    try:
        yield
    finally:
        for cache, before in caches:
            cache.clear()
            cache.update(before)
