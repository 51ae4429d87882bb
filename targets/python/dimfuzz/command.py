"""Finds the dimfuzz command that belongs to this package."""

import os
import shutil
from pathlib import Path

PYTHON_FOLDER = Path(__file__).resolve().parents[1]
WHEEL_PROGRAM = PYTHON_FOLDER / "dimfuzz.home/bin/dimfuzz"


def find_command() -> str | None:
    if named := os.environ.get("DIMFUZZ"):
        return named
    installed = PYTHON_FOLDER / "../../../bin/dimfuzz"
    built = PYTHON_FOLDER / "../../build" / os.environ.get("DIMFUZZ_PRESET", "release") / "dimfuzz"
    for candidate in (WHEEL_PROGRAM, built, installed, "dimfuzz"):
        if command := shutil.which(candidate):
            return os.path.abspath(command)
    return None
