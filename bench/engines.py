"""Counts the lines of RETURNN that each engine runs in the same time, side by side with one job each."""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from campaigns import MEASURING_PYTHON, WORKED, command, table
from line_marks import open_marks

ENGINES = ("random", "libfuzzer")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench engines", description=__doc__)
    parser.add_argument("--time", type=float, default=600)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    flags = ["--target", "returnn", "--python", MEASURING_PYTHON]
    flags += ["--time", options.time, "--seed", options.seed]

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        marks = [open_marks(folder / f"{engine}.lines") for engine in ENGINES]
        runs = [
            subprocess.Popen(
                command("fuzz", *flags, "--engine", engine, "--out", folder / engine),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
                env=os.environ | {"DIMFUZZ_LINES": str(folder / f"{engine}.lines")},
            )
            for engine in ENGINES
        ]
        for run in runs:
            _, errors = run.communicate()
            if run.returncode not in WORKED:
                raise SystemExit(errors)
        rows = []
        for engine, own, other in zip(ENGINES, marks, reversed(marks), strict=True):
            steps = json.loads((folder / engine / "summary.json").read_text())["steps_checked"]
            counts = np.count_nonzero(own), np.count_nonzero(own > other), steps
            rows.append([f"`{engine}`", *(f"{count:,}" for count in counts)])
    print(table(["Engine", "Lines run", "By it alone", "Checked steps"], rows))


if __name__ == "__main__":
    main()
