"""What a `run` request asks for beside the results, in its `inspect`."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from .debugger import Ask, Debugger
from .tracer import Tracer
from .undo import undone


class Inspection:
    def __init__(self, request: dict[str, Any], package: Path, ask: Ask) -> None:
        self._request = request
        self._package = package
        self._debugger = Debugger(package, ask) if request.get("debug") else None

    @contextmanager
    def around_case(self, current_step: Callable[[], int]) -> Iterator[dict[str, Any]]:
        """Gives further keys for the trace, which are complete once the block has ended."""
        extras: dict[str, Any] = {}
        tracer = Tracer(self._package, current_step)
        with ExitStack() as stack:
            if undo := self._request.get("undo"):
                files = self._package / undo["file"], Path(undo["base"], undo["file"])
                extras["undone"] = stack.enter_context(undone(*files, undo["line"]))
            if self._request.get("lines"):
                stack.enter_context(tracer.tracing())
            if self._debugger:
                stack.enter_context(self._debugger.taking_breakpoints())
            yield extras
        extras["ran"] = tracer.report()

    def before_call(self, step: int) -> None:
        if self._debugger and step == self._request.get("stop_before"):
            self._debugger.stop_in_library()

    def after_exception(self, step: int, error: Exception) -> None:
        if self._request.get("verbose"):
            traceback.print_exception(error)
        if self._debugger and step == self._request.get("stop_after"):
            self._debugger.stop_after(error)
