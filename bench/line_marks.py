"""A mapped file with a byte for each line of a library, which every process of a run can set."""

import zlib
from pathlib import Path
from typing import Any

import numpy as np

#: So many more than there are lines that their hashes hardly ever collide.
MARKS = 1 << 27


def open_marks(file: Path | str) -> Any:
    """A new file starts with no line marked."""
    return np.memmap(file, np.uint8, "r+" if Path(file).exists() else "w+", shape=MARKS)


def place_of(file: Path | str, line: int) -> int:
    return zlib.crc32(f"{file}:{line}".encode()) % MARKS
