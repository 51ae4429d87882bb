"""The step that a fork is at, in memory that it shares with its supervisor.

A line for each step would wake the harness each time. It needs to hear only of a step that is slow or fatal.
"""

import fcntl
import mmap
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

IDLE = -1


class Progress:
    def __init__(self) -> None:
        self._shared = memoryview(mmap.mmap(-1, 16)).cast("q")
        self._shared[0] = self._shared[1] = IDLE
        self._lock = tempfile.TemporaryFile()  # noqa: SIM115 (lives as long as the worker)

    def reach(self, step: int) -> None:
        self._shared[0] = step

    def rest(self) -> None:
        """From here on the supervisor writes nothing, so the fork is free to."""
        # Once for each case, so without the cost of a context manager.
        fcntl.lockf(self._lock, fcntl.LOCK_EX)
        self._shared[0] = self._shared[1] = IDLE
        fcntl.lockf(self._lock, fcntl.LOCK_UN)

    def report(self, announce: Callable[[int], None]) -> bool:
        """For the supervisor: announces the step, or returns True if it is still the one announced."""
        with self._locked():
            step, announced = self._shared
            if step != announced:
                self._shared[1] = step
                announce(step)
            return step == announced != IDLE

    def paused(self) -> AbstractContextManager[None]:
        """Meanwhile the supervisor writes nothing."""
        return self._locked()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        fcntl.lockf(self._lock, fcntl.LOCK_EX)  # ends with a process that dies
        try:
            yield
        finally:
            fcntl.lockf(self._lock, fcntl.LOCK_UN)
