"""The worker's life: load the library once, shake hands, then run cases in forks."""

import contextlib
import dataclasses
import faulthandler
import gc
import importlib
import itertools
import os
import resource
import select
import signal
import sys
import traceback
from collections.abc import Callable
from typing import Any, NoReturn

from . import openmp
from .adapter import Adapter, Unsupported
from .blame import adapter_failure, own_work
from .channel import Channel
from .coverage import CAN_COVER, Coverage
from .debugger import Ask
from .huge_pages import move_heap_to_huge_pages
from .interpreter import BUILT_IN_OPS, reset, run_case, skip_case
from .progress import Progress
from .source import describe_source
from .storage import Storage
from .watcher import CAN_WATCH, Watcher

PROTOCOL = 1
MEMORY_LIMIT = 4 << 30
#: The exit status of a fork that was asked to make way for a fresh one.
RESTARTING = 75
#: How often the harness hears which step a long case is at.
REPORT_SECONDS = 0.05
#: A step that has taken this long prints its stack, which says where it is if it turns out to hang.
SLOW_SECONDS = 5
SHOW_STACK = signal.SIGUSR2
#: Moving the heap takes as long as it saves on this many forks, so a short command is better off without.
FORKS_BEFORE_HUGE_PAGES = 32


def serve(load: Callable[[], Adapter]) -> None:
    """Speaks the protocol on stdin and stdout. Import the library in `load`, where it is free to print."""
    channel = Channel()
    # Only a case's `collect()` decides when dims die.
    gc.disable()
    faulthandler.enable()
    faulthandler.register(SHOW_STACK)
    # A `breakpoint()` that was left in the library waits for `replay --pdb`.
    sys.breakpointhook = lambda *_args, **_kwargs: None
    adapter = load()
    if os.environ.get("DIMFUZZ_DEVICE") != "cuda":  # whose driver maps more than that
        _lower_limit(resource.RLIMIT_DATA, MEMORY_LIMIT)
    _lower_limit(resource.RLIMIT_CORE, 0)

    request = channel.receive()
    while request is not None and "export" in request:
        _answer_export(adapter, channel, request["export"])
        request = channel.receive()
    if request is None:
        return
    channel.send("welcome", _welcome(adapter, request["hello"]))
    gc.freeze()  # looking for garbage among all that was imported takes long, and frees little
    reset(adapter)
    _supervise(adapter, channel)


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


def _supervise(adapter: Adapter, channel: Channel) -> None:
    """This process runs no case itself, so each of its forks starts from a library that is just loaded."""
    progress = Progress()
    for earlier_forks in itertools.count():
        if earlier_forks == FORKS_BEFORE_HUGE_PAGES:
            move_heap_to_huge_pages()
        progress.rest()
        # The fork names its imports in this pipe. It ends when the fork does, and unlike `waitpid` can be
        # waited for with a limit.
        from_fork, to_supervisor = os.pipe()
        fork = os.fork()
        if fork == 0:
            _be_fork(adapter, channel, progress, earlier_forks > 0, to_supervisor)
        os.close(to_supervisor)
        imports = b""
        while more := _read_while_reporting(from_fork, fork, progress, channel):
            imports += more
        os.close(from_fork)
        openmp.remove_registration(fork)
        status = os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1])
        progress.report(channel.announce)
        _import_ahead(imports.decode().split())
        if status != RESTARTING:
            cause = f"killed by {signal.Signals(-status).name}" if status < 0 else f"exit status {status}"
            channel.send("died", {"message": cause})
            if not channel.skip_to_restart():
                return


def _read_while_reporting(pipe: int, fork: int, progress: Progress, channel: Channel) -> bytes:
    reports_in_step = 0
    while not select.select([pipe], [], [], REPORT_SECONDS)[0]:
        reports_in_step = reports_in_step + 1 if progress.report(channel.announce) else 0
        if reports_in_step == round(SLOW_SECONDS / REPORT_SECONDS):
            os.kill(fork, SHOW_STACK)
    return os.read(pipe, 1 << 16)


def _import_ahead(modules: list[str]) -> None:
    """What a library imports on first use would otherwise take much of each fork's time."""
    for name in modules:
        # Some entries of `sys.modules` cannot be imported by their names.
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    gc.freeze()


class _Runner:
    """Runs the cases of one fork."""

    def __init__(self, adapter: Adapter, progress: Progress, ask: Ask) -> None:
        self._adapter = adapter
        self._progress = progress
        self._ask = ask
        self._is_set_up = False
        self._coverage: Coverage | None = None
        self._watcher: Watcher | None = None

    def run(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            self._prepare(request)
            trace = run_case(self._adapter, request, self._progress.reach, self._watcher, self._ask)
        except Exception as error:
            if reason := adapter_failure(error, self._adapter):
                return skip_case(request, reason)
            raise
        return trace | {"coverage": self._coverage.take()} if self._coverage else trace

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


def _be_fork(
    adapter: Adapter, channel: Channel, progress: Progress, restarted: bool, to_supervisor: int
) -> NoReturn:
    def ask(prompt: str) -> str:
        with progress.paused():
            channel.send("prompt", prompt)
            return str((channel.receive() or {}).get("typed", ""))

    inherited = len(sys.modules)
    try:
        if restarted:
            channel.send("ready", {})
        runner = _Runner(adapter, progress, ask)
        while (request := channel.receive()) is not None and "run" in request:
            trace = runner.run(request["run"])
            progress.rest()
            channel.send("trace", trace)
            reset(adapter)
        # From the end, since to touch the name of an inherited module is to copy the page that it is on.
        imports = list(itertools.islice(reversed(sys.modules), max(0, len(sys.modules) - inherited)))
        os.write(to_supervisor, " ".join(reversed(imports)).encode())
        os._exit(0 if request is None else RESTARTING)
    except BaseException:
        traceback.print_exc()
        sys.stderr.flush()
        os._exit(1)
