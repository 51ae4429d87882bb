"""Runs the steps of a case.

The case alone decides how long its values live. So only `_names` holds them between steps, and each step
runs in a call of its own, whose locals end with it.
"""

import bdb
import gc
from collections.abc import Callable
from typing import Any

from .adapter import Adapter, Call, Opaque, Unsupported
from .blame import adapter_failure
from .debugger import Ask
from .inspection import Inspection
from .observer import Observer, describe_exception
from .watcher import Watcher

Json = dict[str, Any]

PLACEHOLDER = "_"
HARNESS_OPS = ("expect", "expect_refusal")
#: No adapter is asked about these.
BUILT_IN_OPS = ("drop", "collect", *HARNESS_OPS)
#: The types of those terms that are not their own value.
COMPOUND = frozenset((list, dict))
SPOILT = "an earlier step left the device unusable"


def run_case(
    adapter: Adapter,
    request: Json,
    announce: Callable[[int], None],
    watcher: Watcher | None = None,
    ask: Ask = lambda _prompt: "",
) -> Json:
    """Returns the trace for the body of a `run` request."""
    observer = Observer(adapter)
    inspection = Inspection(request["inspect"], adapter.package, ask) if "inspect" in request else None
    if watcher:
        watcher.begin_case(lambda: observer.step)
    arguments = request["steps"], request["observe"] == "every_step", announce
    if inspection:
        with inspection.around_case(lambda: observer.step) as extras:
            trace = _Interpreter(adapter, observer, inspection).run(*arguments)
        trace |= extras
    else:
        trace = _Interpreter(adapter, observer, None).run(*arguments)
    if watcher:
        trace["reached"] = watcher.end_case()
    return trace


def skip_case(request: Json, reason: str) -> Json:
    """The trace for a case that broke off, outside any step and through no fault of the library."""
    steps = [None if step["op"] in HARNESS_OPS else {"unsupported": reason} for step in request["steps"]]
    return {"steps": steps, "dims": [], "restart": True}


def reset(adapter: Adapter) -> None:
    adapter.reset()
    gc.collect()
    # What survives belongs to the library. Leaving it out of later collections makes them take microseconds.
    gc.freeze()


class _MissingInput(Exception):
    pass


class _Interpreter:
    def __init__(self, adapter: Adapter, observer: Observer, inspection: Inspection | None) -> None:
        self._inspection = inspection
        self._adapter = adapter
        self._observer = observer
        self._names: dict[str, Any] = dict(adapter.constants)
        #: For each name whose value has not been looked at, its step, and the list and place for its report.
        self._unobserved: dict[str, tuple[int, list[Json | None], int]] = {}
        #: The device has failed, so nothing on it can be read any more.
        self._is_spoilt = False

    def run(self, steps: list[Json], every_step: bool, announce: Callable[[int], None]) -> Json:
        outcomes: list[Json | None] = [None] * len(steps)
        ours = [index for index, step in enumerate(steps) if step["op"] not in HARNESS_OPS]
        for index in ours:
            if self._is_spoilt:
                outcomes[index] = {"unsupported": SPOILT}
                continue
            announce(index)
            self._observer.step = index
            outcomes[index] = self._step(steps[index], observed=every_step or index == ours[-1])
            self._check_device()  # a step that ended early may have started kernels too
        if not self._is_spoilt:
            self._catch_up()
            self._observer.force_all(announce)
            self._check_device()  # the dim whose sizes spoil it has an exception of its own
        trace: Json = {"steps": outcomes, "dims": self._observer.dims}
        if self._adapter.autocast_dtype:
            trace["autocast"] = self._adapter.autocast_dtype
        if self._is_spoilt:
            trace["restart"] = True
        return trace

    def _check_device(self) -> None:
        try:
            self._adapter.synchronize()
        except Exception:
            self._is_spoilt = True

    def _step(self, step: Json, observed: bool) -> Json | None:
        try:
            if step["op"] == "drop":
                self._drop([term["name"] for term in step["args"]], observed)
            elif step["op"] == "collect":
                gc.collect()
            else:
                return {"returned": self._call(step, observed)}
            return {"returned": {"results": []}}
        except _MissingInput:
            return None
        except Unsupported as unsupported:
            return {"unsupported": str(unsupported)}
        except bdb.BdbQuit:
            return {"unsupported": "the library started pdb itself; use breakpoint() and replay --pdb"}
        except Exception as error:
            if self._inspection:
                self._inspection.after_exception(self._observer.step, error)
            if reason := adapter_failure(error, self._adapter):
                return {"unsupported": reason}
            adapter = self._adapter
            return describe_exception(
                error, adapter.package, step["op"], adapter.checked_op, adapter.forwarders
            )

    def _drop(self, names: list[str], observed: bool) -> None:
        for name in names:
            if observed and name in self._names and name not in self._unobserved:
                self._observer.force_held_by(self._names[name])
            self._names.pop(name, None)
            self._unobserved.pop(name, None)

    def _call(self, step: Json, observed: bool) -> Json:
        observer, op, names = self._observer, step["op"], step["results"]
        inputs: dict[str, Any] = {}
        args = self._resolve(step["args"], inputs)
        kwargs = step["kwargs"].copy()
        for key, term in kwargs.items():
            if type(term) in COMPOUND:
                kwargs[key] = self._resolve(term, inputs)
        changed_inputs = observer.watch(inputs if observed else {})

        if self._inspection:
            self._inspection.before_call(observer.step)
        values = flatten(self._adapter.call(Call(op, args, kwargs, names)))
        try:
            self._adapter.synchronize()
        except Exception:
            self._is_spoilt = True
            raise
        if len(values) != len(names):
            raise ValueError(f"{op} returned {len(values)} results, not {len(names)}")

        reports: list[Json | None] = [None] * len(names)
        returned: Json = {"results": reports}
        if changed := changed_inputs():
            returned["changed_inputs"] = changed
        for place, name in enumerate(names):
            value = values[place]
            if name != PLACEHOLDER:
                self._names[name] = value
            if observed:
                if self._unobserved:
                    self._catch_up()
                reports[place] = observer.describe(value)
                if name == PLACEHOLDER:
                    observer.force_held_by(value)
            elif name != PLACEHOLDER:
                self._unobserved[name] = (observer.step, reports, place)
        return returned

    def _catch_up(self) -> None:
        current = self._observer.step
        for name, (step, reports, place) in self._unobserved.items():
            self._observer.step = step
            reports[place] = self._observer.describe(self._names[name])
        self._observer.step = current
        self._unobserved.clear()

    def _resolve(self, term: Any, inputs: dict[str, Any]) -> Any:
        """Takes a compound term. Most terms are the numbers of a literal, which so cost no call each."""
        if type(term) is list:
            return [self._resolve(item, inputs) if type(item) in COMPOUND else item for item in term]
        if "float" in term:
            return float(term["float"])
        name = term["name"]
        if name not in self._names:
            raise _MissingInput
        value = inputs[name] = self._names[name]
        return value.content if isinstance(value, Opaque) else value


def flatten(value: Any) -> list[Any]:
    if isinstance(value, (tuple, list)):
        return [leaf for item in value for leaf in flatten(item)]
    return [value]
