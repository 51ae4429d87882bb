"""Runs the dimfuzz command for the benchmarks, and lays out their tables."""

import contextlib
import json
import os
import subprocess
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

Summary = dict[str, Any]

#: The exit statuses of a command that did its work, with or without findings.
WORKED = (0, 1)
MEASURING_PYTHON = Path(__file__).with_name("measuring_python.py")


def command(*arguments: object) -> list[str]:
    return [os.environ["DIMFUZZ"], *map(str, arguments)]


def dimfuzz(*arguments: object) -> str:
    done = subprocess.run(command(*arguments), stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode not in WORKED:
        raise SystemExit(done.returncode)
    return done.stdout


def fuzz_until(is_enough: Callable[[], bool], *flags: object) -> None:
    with subprocess.Popen(command("fuzz", *flags), stdout=subprocess.DEVNULL) as run:
        while run.poll() is None and not is_enough():
            with contextlib.suppress(subprocess.TimeoutExpired):
                run.wait(2)
        run.terminate()
    if run.returncode not in WORKED:
        raise SystemExit(run.returncode)


def campaign(folder: Path, *flags: object, is_enough: Callable[[], bool] = lambda: False) -> Summary:
    """One whose summary is there already is not run again."""
    file = folder / "summary.json"
    if not file.exists():
        fuzz_until(is_enough, "--out", folder, *flags)
    summary: Summary = json.loads(file.read_text())
    return summary


def table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """In Markdown."""
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [head, ["---"] * len(head), *rows])
