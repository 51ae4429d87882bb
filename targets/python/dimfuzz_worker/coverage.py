"""Tells libFuzzer which lines of the library a case was the first to run. Needs Python 3.12."""

import os
import sys
import zlib
from pathlib import Path
from types import CodeType

CAN_COVER = hasattr(sys, "monitoring")


class Coverage:
    """Each line reports once in a process, so lines that were seen cost nothing."""

    def __init__(self, package: Path) -> None:
        self._inside = f"{package}{os.sep}"
        self._places: list[int] = []
        # A `Watcher` that is given other lines switches the events of all tools on again.
        self._seen: set[int] = set()
        tool, line = sys.monitoring.COVERAGE_ID, sys.monitoring.events.LINE
        sys.monitoring.use_tool_id(tool, "dimfuzz")
        sys.monitoring.register_callback(tool, line, self._reach)
        sys.monitoring.set_events(tool, line)

    def take(self) -> list[int]:
        places, self._places = self._places, []
        return places

    def _reach(self, code: CodeType, line: int) -> object:
        if code.co_filename.startswith(self._inside):
            place = zlib.crc32(f"{code.co_filename.removeprefix(self._inside)}:{line}".encode())
            if place not in self._seen:
                self._seen.add(place)
                self._places.append(place)
        return sys.monitoring.DISABLE
