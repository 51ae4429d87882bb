"""Makes a test of each model in a file that pytest collects. The test runs `dimfuzz fuzz` on that model."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from .command import WHEEL_PROGRAM, find_command
from .loading import models_in
from .models import Model

#: A quick model ends after these, and so gets the same cases on every machine.
CASES = 1000
SECONDS = 15.0
#: The lines of a passing run that say what was not checked.
NOTE, NOTE_STARTS = "dimfuzz", ("The model ", "Skipped ", "Not reported")


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("dimfuzz")
    group.addoption(
        "--dimfuzz-time",
        type=float,
        metavar="SECONDS",
        help=f"fuzz each model for so long (by default {CASES} cases, or {SECONDS:g} s if that is less)",
    )
    group.addoption("--dimfuzz-seed", type=int, default=1, metavar="N", help="draw other cases")
    group.addoption("--dimfuzz-known", metavar="DIR", help="findings that are not to be reported")


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(
    collector: pytest.Collector, name: str, obj: object
) -> list["ModelTest"] | None:
    if not isinstance(obj, Model) or not isinstance(collector, pytest.Module):
        return None
    return [ModelTest.from_parent(collector, name=name)] if name in models_in(collector.obj) else []


def pytest_terminal_summary(terminalreporter: "pytest.TerminalReporter") -> None:
    for report in terminalreporter.stats.get("passed", []):
        for name, line in report.user_properties:
            if name == NOTE:
                terminalreporter.write_line(f"{report.nodeid}: {line}")


class ModelTest(pytest.Item):
    def runtest(self) -> None:
        # The model must find what it imports here, such as the folders of pytest's `pythonpath`.
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        program = find_command()
        if program is None:
            pytest.fail(
                "cannot find the dimfuzz command; put it on PATH, or name it in DIMFUZZ", pytrace=False
            )
        if program == str(WHEEL_PROGRAM):
            environment["DIMFUZZ_COMMAND"] = "dimfuzz"  # as the printed commands start
        out = tempfile.mkdtemp(prefix=f"dimfuzz-{self.name}-")
        command = [program, "fuzz", "--out", out, *map(str, self._flags())]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace")
        if done.returncode != 0:
            hint = "In pytest, --known is --dimfuzz-known." if "--known" in done.stdout else ""
            pytest.fail(f"{done.stderr}\n{done.stdout}\n{hint}".strip(), pytrace=False)
        shutil.rmtree(out)
        lines = (done.stderr + done.stdout).splitlines()
        self.user_properties += [(NOTE, line) for line in lines if line.startswith(NOTE_STARTS)]

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"dimfuzz: {self.name}"

    def _flags(self) -> Iterator[object]:
        option = self.config.getoption
        yield from (
            "--target",
            f"model:{os.path.relpath(self.path)}::{self.name}",
            "--python",
            sys.executable,
        )
        yield from ("--seed", option("dimfuzz_seed"))
        seconds = option("dimfuzz_time")
        yield from ("--time", SECONDS, "--cases", CASES) if seconds is None else ("--time", seconds)
        if known := option("dimfuzz_known"):
            yield from ("--known", known)
