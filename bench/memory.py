"""Runs `dimfuzz fuzz` with the given flags, and reports the memory of all its processes over time."""

import contextlib
import re
import subprocess
import sys
from pathlib import Path

from campaigns import WORKED, command, table

SECONDS_BETWEEN_SAMPLES = 2
PARTS = 4


def megabytes_below(pid: int) -> float:
    """Pages that forks share count once."""
    process = Path(f"/proc/{pid}")
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # a fork may end at any time
        own = re.findall(r"^Pss: +(\d+)", (process / "smaps_rollup").read_text(), re.MULTILINE)
        children = [
            int(child) for file in process.glob("task/*/children") for child in file.read_text().split()
        ]
        return sum(map(int, own)) / 1024 + sum(map(megabytes_below, children))
    return 0


def main() -> None:
    samples: list[float] = []
    with subprocess.Popen(command("fuzz", *sys.argv[1:]), stdout=subprocess.DEVNULL) as run:
        while run.returncode is None:
            samples.append(megabytes_below(run.pid))
            with contextlib.suppress(subprocess.TimeoutExpired):
                run.wait(SECONDS_BETWEEN_SAMPLES)
    if run.returncode not in WORKED:
        raise SystemExit(run.returncode)
    if len(samples) < PARTS:
        raise SystemExit("the run was too short to measure")
    parts = [samples[len(samples) * i // PARTS : len(samples) * (i + 1) // PARTS] for i in range(PARTS)]
    rows = [
        (i + 1, f"{sorted(part)[len(part) // 2]:.0f}", f"{max(part):.0f}") for i, part in enumerate(parts)
    ]
    print(table(["Quarter of the run", "Median MiB", "Most MiB"], rows))


if __name__ == "__main__":
    main()
