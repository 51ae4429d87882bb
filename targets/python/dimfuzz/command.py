"""Finds the dimfuzz command that belongs to this package."""

import os
import shutil
from pathlib import Path


def find_command() -> str | None:
    if named := os.environ.get("DIMFUZZ"):
        return named
    python_folder = Path(__file__).resolve().parents[1]
    installed = python_folder / "../../../bin/dimfuzz"
    built = python_folder / "../../build" / os.environ.get("DIMFUZZ_PRESET", "release") / "dimfuzz"
    for candidate in (built, installed, "dimfuzz"):
        if command := shutil.which(candidate):
            return os.path.abspath(command)
    return None
