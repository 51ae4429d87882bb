"""Turns a library's values into the protocol's reports, without changing them or keeping them alive."""

import linecache
import math
import os
import traceback
import weakref
from collections.abc import Callable, Sequence
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from .adapter import Adapter, Opaque
from .blame import adapter_failure
from .function_names import COMPREHENSIONS, function_name
from .source import name_in

Json = dict[str, Any]


class Observer:
    """Numbers the dims of one case as it meets them."""

    def __init__(self, adapter: Adapter) -> None:
        self._adapter = adapter
        #: The reports, by number. One without "sizes" is of a dim that is still lazy.
        self.dims: list[Json] = []
        #: The step whose results are being described, and what it was when each dim was first met.
        self.step = 0
        self._first_steps: list[int] = []
        self._references: list[weakref.ref[Any]] = []
        # By address, since dims that the library calls equal get numbers of their own.
        self._numbers: dict[int, int] = {}
        self._forced: set[int] = set()

    def describe(self, value: Any) -> Json:
        if value is None or isinstance(value, Opaque):
            return {"opaque": {}}
        if self._adapter.is_dim(value):
            return {"dim": self._number(value)}
        return self._describe_tensor(value)

    def force_held_by(self, value: Any) -> None:
        """Gets the lazy sizes that might be lost when the case lets go of this value."""
        waiting = [value]
        seen = set()
        while waiting:
            held = waiting.pop()
            if self._adapter.is_dim(held):
                if id(held) not in seen:
                    seen.add(id(held))
                    self._force(self._number(held))
                    waiting.append(self._adapter.known_sizes(held))
            elif (fields := self._adapter.fields(held)) is not None:
                waiting += [*fields.dims, fields.sparse_dim]

    def force_all(self, announce: Callable[[int], None]) -> None:
        """Announces the step that made a lazy dim again, so that it gets the blame for a hang or a crash."""
        announced = -1
        for number, report in enumerate(self.dims):  # forcing may append more
            self.step = self._first_steps[number]
            if "sizes" not in report and self.step > announced:
                announce(announced := self.step)
            self._force(number)

    def watch(self, inputs: dict[str, Any]) -> Callable[[], list[str]]:
        """Returns a function that names the inputs which have changed since.

        For a dim it watches the size tensor that the dim has now. A library is free to compute lazy sizes.
        """
        adapter = self._adapter
        watched = []
        for name, value in inputs.items():
            if adapter.is_dim(value):
                value = adapter.known_sizes(value)
                if type(value) is int:
                    continue
            if (before := adapter.fields_fingerprint(value)) is not None:
                watched.append((name, value, before))
        return lambda: [
            name for name, value, before in watched if before != adapter.fields_fingerprint(value)
        ]

    def _number(self, dim: Any) -> int:
        number = self._numbers.get(id(dim))
        if number is not None and self._references[number]() is dim:
            return number
        report: Json = {}
        for earlier, reference in enumerate(self._references):
            other = reference()
            if other is not None and other == dim:
                report["equals"] = earlier
                break
        number = self._numbers[id(dim)] = len(self.dims)
        self.dims.append(report)
        self._first_steps.append(self.step)
        self._references.append(weakref.ref(dim))
        self._record_sizes(report, self._adapter.known_sizes(dim))
        return number

    def _force(self, number: int) -> None:
        report, dim = self.dims[number], self._references[number]()
        if number in self._forced or dim is None:
            return
        self._forced.add(number)
        try:
            if "sizes" not in report:
                self._record_sizes(report, self._adapter.force_sizes(dim))
            if (largest := self._adapter.largest(dim)) is not None:
                report["largest"] = largest
                if self._adapter.has_capacity(dim):
                    report["has_capacity"] = True
        except Exception as error:
            if adapter_failure(error, self._adapter):
                raise
            report["sizes"] = describe_exception(error, self._adapter.package, "")

    def _record_sizes(self, report: Json, sizes: Any) -> None:
        if sizes is not None:
            report["sizes"] = int(sizes) if isinstance(sizes, int) else self._describe_tensor(sizes)

    def _describe_tensor(self, value: Any) -> Json:
        fields = self._adapter.fields(value)
        if fields is None:
            # No dtype has this name, so the harness reports the step.
            dtype = f"{type(value).__name__} (not a tensor)"
            return {"tensor": {"dims": [], "shape": [], "dtype": dtype, "ints": [0]}}
        dims, dtype, raw, sparse_dim, feature_dim = fields
        report: Json = {"dims": [self._number(dim) for dim in dims], "shape": raw.shape, "dtype": dtype}
        kind = raw.dtype.kind
        if kind == "f":
            report["floats"] = _with_finite_numbers(raw.ravel().tolist())
        else:
            report["ints"] = (raw if kind == "i" else raw.astype("int64")).ravel().tolist()
        if sparse_dim is not None:
            report["sparse_dim"] = self._number(sparse_dim)
        if feature_dim is not None:
            report["feature_dim"] = self._number(feature_dim)
        return {"tensor": report}


def _with_finite_numbers(floats: list[float]) -> list[Any]:
    """JSON has no others, so those become objects."""
    if math.isfinite(sum(floats)):
        return floats
    return [value if math.isfinite(value) else {"float": str(value)} for value in floats]


def describe_exception(
    error: Exception,
    package: Path,
    op: str,
    checked_op: Callable[[FrameType], str | None] = lambda _: None,
    forwarders: Sequence[str] = (),
) -> Json:
    """Blames the innermost function in the package, or the op when native code raised without a frame."""
    function, caller, message = op, "", str(error)
    inside = f"{package}{os.sep}"
    stack = list(traceback.walk_tb(error.__traceback__))
    frames = [(frame.f_code, line) for frame, line in stack if frame.f_code.co_filename.startswith(inside)]
    # For an error of a graph that ran later, an adapter may add the calls that built the failing part.
    frames = _without_comprehensions(frames + getattr(error, "deferred_frames", []))
    if frames:
        code, line = frames[-1]
        function = function_name(code)
        outer_frames = [outer for outer, _ in frames[:-1] if outer.co_name not in forwarders]
        caller = checked_op(stack[-1][0]) or _caller(code, outer_frames)
        # A bare `assert` says nothing but what its line says.
        message = message or linecache.getline(code.co_filename, line).strip()
    elif stack and (shared := checked_op(stack[-1][0])):
        function = caller = shared
    places = [
        [file, line, function_name(code)]
        for code, line in frames
        if (file := name_in(package, code.co_filename))
    ]
    raised = {"type": type(error).__name__, "function": function, "caller": caller, "message": message}
    return {"raised": raised | {"traceback": places[::-1]}}


def _without_comprehensions(frames: list[tuple[CodeType, int]]) -> list[tuple[CodeType, int]]:
    """As from Python 3.12 on, where they run in the frame around them."""
    merged: list[tuple[CodeType, int]] = []
    for code, line in frames:
        merged.append((merged.pop()[0] if merged and code.co_name in COMPREHENSIONS else code, line))
    return merged


def _caller(code: CodeType, stack: list[CodeType]) -> str:
    """Looks past wrappers: closures, and functions named after the callee, as `max_pool` is after `pool`."""
    named = [outer for outer in stack if "<" not in function_name(outer)]
    others = [outer for outer in named if code.co_name not in outer.co_name]
    return function_name(others[-1]) if others else code.co_name if named else ""
