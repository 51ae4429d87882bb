"""pdb inside a worker, which has no terminal: it talks to the user through the harness."""

import io
import pdb
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import Any

from .source import name_in

#: Shows a text to the user, and returns the line that they type, or "" at the end of their input.
Ask = Callable[[str], str]


class _Console(io.StringIO):
    def __init__(self, ask: Ask) -> None:
        super().__init__()
        self._ask = ask

    def readline(self, _size: int = -1, /) -> str:  # type: ignore[override]
        shown = self.getvalue()
        self.seek(0)
        self.truncate()
        return self._ask(shown)


class Debugger:
    def __init__(self, package: Path, ask: Ask) -> None:
        self._package = package
        self._console = _Console(ask)

    @contextmanager
    def taking_breakpoints(self) -> Iterator[None]:
        before = sys.breakpointhook
        sys.breakpointhook = lambda *_args, **_kwargs: self._pdb().set_trace(sys._getframe(1))
        try:
            yield
        finally:
            sys.settrace(None)
            sys.breakpointhook = before

    def stop_in_library(self) -> None:
        """At the first line of the next function of the library that is called."""

        def enter(frame: FrameType, _event: str, _argument: object) -> Any:
            if not name_in(self._package, frame.f_code.co_filename):
                return None
            self._pdb().set_trace(frame)
            return frame.f_trace

        sys.settrace(enter)

    def stop_after(self, error: Exception) -> None:
        """In the frame that raised."""
        sys.settrace(None)
        debugger = self._pdb()
        debugger.reset()
        debugger.interaction(None, error.__traceback__)

    def _pdb(self) -> pdb.Pdb:
        return pdb.Pdb(stdin=self._console, stdout=self._console, nosigint=True)
