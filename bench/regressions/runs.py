"""Runs campaigns and replays, and keeps their results."""

import contextlib
import json
import shutil
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from campaigns import WORKED, Summary, command, dimfuzz

JOBS = 2
POLL_SECONDS = 0.25
#: What `fuzz` prints on stderr just before its first case.
FIRST_CASE = "Fuzzing "

Result = dict[str, Any]


class Run(NamedTuple):
    exit_status: int
    #: Empty if the run ended before it saved one.
    summary: Summary


def stored(folder: Path, measure: Callable[[Path], Result]) -> Result:
    """Measures in the folder, unless its result is there already."""
    file = folder / "result.json"
    if not file.exists():
        # `fuzz` would resume what an interrupted measurement left, with more time than the others had.
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        partial = folder / "result.partial"
        partial.write_text(json.dumps(measure(folder)))
        partial.rename(file)
    result: Result = json.loads(file.read_text())
    return result


def _fuzz_command(folder: Path, flags: Sequence[object]) -> list[str]:
    return command("fuzz", "--jobs", JOBS, "--out", folder / "run", *flags)


def _summary(folder: Path) -> Summary:
    file = folder / "run/summary.json"
    return json.loads(file.read_text()) if file.exists() else {}


def case_of(finding: Result, folder: Path) -> Path:
    return folder / "run" / str(finding["case"])


def fuzz(folder: Path, *flags: object, is_enough: Callable[[Summary], bool] = lambda _: False) -> Run:
    """Keeps the run's files and what it printed in the folder."""
    with (
        open(folder / "log.txt", "w") as log,
        subprocess.Popen(_fuzz_command(folder, flags), stdout=log, stderr=log) as run,
    ):
        try:
            while run.poll() is None and not ((summary := _summary(folder)) and is_enough(summary)):
                with contextlib.suppress(subprocess.TimeoutExpired):
                    run.wait(POLL_SECONDS)
        finally:
            run.terminate()
    return Run(run.returncode, _summary(folder))


def summary_of(run: Run, folder: Path) -> Summary:
    """For measurements that a run which did not work would spoil."""
    if run.exit_status not in WORKED:
        raise SystemExit(f"fuzz ended with status {run.exit_status}; see {folder / 'log.txt'}")
    return run.summary


def seconds_to_first_case(folder: Path, *flags: object) -> float:
    start = time.monotonic()
    arguments = _fuzz_command(folder, [*flags, "--cases", 1])
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as run:
        assert run.stderr is not None
        lines = [(line, time.monotonic() - start) for line in run.stderr]
    for line, seconds in lines:
        if line.startswith(FIRST_CASE):
            return seconds
    raise SystemExit("fuzz did not get to its first case:\n" + "".join(line for line, _ in lines))


def replay(cases: Sequence[Path], *flags: object) -> list[Result]:
    return [
        json.loads(line)
        for line in dimfuzz("replay", "--json", "--min-checked", 0, *flags, *cases).splitlines()
    ]
