#!/usr/bin/env python3
"""An interpreter for `--python`, whose worker adds its CPU time inside the library to $DIMFUZZ_CLOCK."""

import os
import runpy
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np


def timed(function: Callable[..., Any], clock: Any) -> Callable[..., Any]:
    def run(*args: Any) -> Any:
        start = time.thread_time()
        try:
            return function(*args)
        finally:
            clock[0] += time.thread_time() - start

    return run


def main() -> None:
    del sys.argv[0]
    sys.path[0] = str(Path(sys.argv[0]).parent)
    import dimfuzz_worker

    serve = dimfuzz_worker.serve

    def with_clock(adapter: Any) -> Any:
        # Mapped, so that all forks add to one number, however they end.
        clock = np.memmap(os.environ["DIMFUZZ_CLOCK"], np.float64).data
        for method in ("call", "force_sizes", "largest"):
            setattr(adapter, method, timed(getattr(adapter, method), clock))
        return adapter

    dimfuzz_worker.serve = lambda load: serve(lambda: with_clock(load()))
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
