"""Lists the lines of the library that each step runs. That is slow, and only explains findings."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from .function_names import function_name
from .source import name_in


class Tracer:
    def __init__(self, package: Path, current_step: Callable[[], int]) -> None:
        self._package = package
        self._current_step = current_step
        #: By step and function, how deep in the library it was first called, and its lines as they first ran.
        self._ran: defaultdict[int, dict[CodeType, tuple[int, dict[int, None]]]] = defaultdict(dict)

    @contextmanager
    def tracing(self) -> Iterator[None]:
        before = sys.gettrace()
        sys.settrace(self._enter)
        try:
            yield
        finally:
            sys.settrace(before)

    def report(self) -> list[dict[str, Any]]:
        """The trace's `ran`."""
        return [
            {"step": step, "functions": [self._describe(code, *run) for code, run in functions.items()]}
            for step, functions in self._ran.items()
        ]

    def _describe(self, code: CodeType, depth: int, lines: dict[int, None]) -> dict[str, Any]:
        file = name_in(self._package, code.co_filename)
        return {"file": file, "function": function_name(code), "depth": depth, "lines": list(lines)}

    def _enter(self, frame: FrameType, _event: str, _argument: object) -> Any:
        code = frame.f_code
        if not name_in(self._package, code.co_filename):
            return None
        functions = self._ran[self._current_step()]
        if code not in functions:
            callers = self._library_frames_above(frame)
            # An import runs once in a process, so it would set the first case apart from its neighbours.
            if any(each.co_name == "<module>" for each in (code, *callers)):
                return None
            functions[code] = len(callers), {}
        lines = functions[code][1]

        def reach(frame: FrameType, event: str, _argument: object) -> Any:
            if event == "line":
                lines[frame.f_lineno] = None
            return reach

        return reach

    def _library_frames_above(self, frame: FrameType) -> list[CodeType]:
        callers = []
        caller = frame.f_back
        while caller is not None:
            if name_in(self._package, caller.f_code.co_filename):
                callers.append(caller.f_code)
            caller = caller.f_back
        return callers
