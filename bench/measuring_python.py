#!/usr/bin/env python3
"""An interpreter for `--python`, whose worker measures the library.

It adds the CPU time inside the library to the number in the file $DIMFUZZ_CLOCK, or marks each line that
the library runs in the file $DIMFUZZ_LINES. Both are mapped, so all forks write to them, however they end.
"""

import os
import runpy
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np
from line_marks import open_marks, place_of


def timed(function: Callable[..., Any], clock: Any) -> Callable[..., Any]:
    def run(*args: Any) -> Any:
        start = time.thread_time()
        try:
            return function(*args)
        finally:
            clock[0] += time.thread_time() - start

    return run


def mark_lines(package: Path, marks: Any) -> None:
    inside = f"{package}{os.sep}"

    def mark(code: CodeType, line: int) -> object:
        if code.co_filename.startswith(inside):
            marks[place_of(code.co_filename, line)] = 1
        return sys.monitoring.DISABLE

    tool, event = sys.monitoring.PROFILER_ID, sys.monitoring.events.LINE
    sys.monitoring.use_tool_id(tool, "benchmark")
    sys.monitoring.register_callback(tool, event, mark)
    sys.monitoring.set_events(tool, event)


def measured(adapter: Any) -> Any:
    if file := os.environ.get("DIMFUZZ_CLOCK"):
        clock = np.memmap(file, np.float64).data
        for method in ("call", "force_sizes", "largest"):
            setattr(adapter, method, timed(getattr(adapter, method), clock))
    if file := os.environ.get("DIMFUZZ_LINES"):
        mark_lines(adapter.package, open_marks(file).data)
    return adapter


def main() -> None:
    del sys.argv[0]
    sys.path[0] = str(Path(sys.argv[0]).parent)
    import dimfuzz_worker

    serve = dimfuzz_worker.serve
    dimfuzz_worker.serve = lambda load: serve(lambda: measured(load()))
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
