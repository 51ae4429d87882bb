"""The worker's life: load the library once, shake hands, then run cases in forks."""

import dataclasses
import faulthandler
import gc
import os
import resource
import sys
from collections.abc import Callable
from typing import Any

from .adapter import Adapter, Unsupported
from .blame import adapter_failure, own_work
from .channel import Channel
from .coverage import CAN_COVER, Coverage
from .debugger import Ask
from .interpreter import BUILT_IN_OPS, reset, run_case, skip_case
from .source import describe_source
from .storage import Storage
from .supervisor import SHOW_STACK, supervise
from .watcher import CAN_WATCH, Watcher

PROTOCOL = 1
MEMORY_LIMIT = 4 << 30


def serve(load: Callable[[], Adapter]) -> None:
    """Speaks the protocol on stdin and stdout. Import the library in `load`, where it is free to print."""
    channel = take_over_process()
    # Only a case's `collect()` decides when dims die.
    gc.disable()
    adapter = load()
    if os.environ.get("DIMFUZZ_DEVICE") != "cuda":  # whose driver maps more than that
        _lower_limit(resource.RLIMIT_DATA, MEMORY_LIMIT)

    request = channel.receive()
    while request is not None and "export" in request:
        _answer_export(adapter, channel, request["export"])
        request = channel.receive()
    if request is None:
        return
    channel.send("welcome", _welcome(adapter, request["hello"]))
    gc.freeze()  # looking for garbage among all that was imported takes long, and frees little
    reset(adapter)
    supervise(channel, lambda announce, ask: _Runner(adapter, announce, ask))


def take_over_process() -> Channel:
    channel = Channel()
    faulthandler.enable()
    faulthandler.register(SHOW_STACK)
    # A `breakpoint()` that was left in the library waits for `replay --pdb`.
    sys.breakpointhook = lambda *_args, **_kwargs: None
    _lower_limit(resource.RLIMIT_CORE, 0)
    return channel


def _lower_limit(which: int, value: int) -> None:
    soft, hard = resource.getrlimit(which)
    resource.setrlimit(which, (value if soft == resource.RLIM_INFINITY else min(soft, value), hard))


def _answer_export(adapter: Adapter, channel: Channel, plan: dict[str, Any]) -> None:
    try:
        channel.send("exported", {"text": adapter.write_test(plan)})
    except Unsupported as unsupported:
        channel.send("unsupported", str(unsupported))


def _welcome(adapter: Adapter, hello: dict[str, Any]) -> dict[str, Any]:
    ops = {
        op: wanted if op in BUILT_IN_OPS else adapter.parameters(op, wanted)
        for op, wanted in hello["ops"].items()
    }
    storage_refusals = [
        refusal._asdict() | {"option": option}
        for option, refusals in adapter.storage_refusals.items()
        for refusal in refusals
    ]
    return {
        "protocol": PROTOCOL,
        "library": adapter.library,
        "version": adapter.version,
        "ops": {op: parameters for op, parameters in ops.items() if parameters is not None},
        "refusals": [refusal._asdict() for refusal in adapter.refusals] + storage_refusals,
        "uncovered": sorted(set(adapter.public_functions()) - set(ops)),
        "jagged": adapter.is_jagged,
        # Older adapters may have an attribute of their own by that name.
        "storage": dataclasses.asdict(adapter.storage) if isinstance(adapter.storage, Storage) else {},
        "setups": list(adapter.setups),
        "torch": str(getattr(sys.modules.get("torch"), "__version__", "")),
        **describe_source(getattr(adapter, "package", None)),
        "can_watch": CAN_WATCH and hasattr(adapter, "package"),
        "can_inspect": hasattr(adapter, "package"),
        "knows_all_ops": adapter.knows_all_ops,
        "forks": True,
    }


class _Runner:
    """Runs the cases of one fork."""

    def __init__(self, adapter: Adapter, announce: Callable[[int], None], ask: Ask) -> None:
        self._adapter = adapter
        self._announce = announce
        self._ask = ask
        self._is_set_up = False
        self._coverage: Coverage | None = None
        self._watcher: Watcher | None = None

    def run(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            self._prepare(request)
            trace = run_case(self._adapter, request, self._announce, self._watcher, self._ask)
        except Exception as error:
            if reason := adapter_failure(error, self._adapter):
                return skip_case(request, reason)
            raise
        return trace | {"coverage": self._coverage.take()} if self._coverage else trace

    def reset(self) -> None:
        reset(self._adapter)

    @own_work
    def _prepare(self, request: dict[str, Any]) -> None:
        if not self._is_set_up:
            self._adapter.set_up(request.get("setup", ""))
            self._is_set_up = True
        if (
            CAN_COVER
            and self._coverage is None
            and request.get("coverage")
            and hasattr(self._adapter, "package")
        ):
            self._coverage = Coverage(self._adapter.package)
        if "watch" in request:
            self._watcher = self._watcher or Watcher(self._adapter.package)
            self._watcher.watch(request["watch"])
