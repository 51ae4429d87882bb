"""Measures checked steps per CPU second beside a Hypothesis test, and beside another build of dimfuzz."""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import peer
from campaigns import MEASURING_PYTHON, WORKED, table

PEER_CASES = 3000
PEER_STEPS = 5
#: What the peer's programs are made of.
PEER_OPS = "tanh,mul,add,sub,cumsum,reverse_sequence,reduce_mean,reduce_max,softmax"


def measure(build: str, *flags: object) -> tuple[float, float]:
    """Checked steps a second, and the share of the time inside a Python library. Starting does not count."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        clock = np.memmap(folder / "clock", np.float64, "w+", shape=1)
        command = [build, "fuzz", "--seed", "1", "--out", str(folder / "out"), *map(str, flags)]
        environment = os.environ | {"DIMFUZZ_CLOCK": str(folder / "clock")}
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, env=environment
        ) as run:
            for line in run.stderr or ():
                if line.startswith("Fuzzing"):
                    clock[0] = 0
        if run.returncode not in WORKED:
            raise SystemExit(f"{' '.join(command)} exited with {run.returncode}")
        summary = json.loads((folder / "out/summary.json").read_text())
        return summary["steps_checked"] / summary["seconds"], float(clock[0]) / summary["seconds"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench speed", description=__doc__)
    parser.add_argument("--time", type=float, default=30, help="seconds for each campaign on impl")
    parser.add_argument("--returnn-time", type=float, default=90, help="0 leaves RETURNN out")
    parser.add_argument("--beside", metavar="DIMFUZZ", help="the command of another build")
    options = parser.parse_args()
    builds = [os.environ["DIMFUZZ"], *filter(None, [options.beside])]
    workloads: dict[str, list[object]] = {
        "`impl`, all ops": ["--time", options.time],
        "`impl`, the peer's ops": ["--time", options.time, "--ops", PEER_OPS],
    }
    if options.returnn_time:
        target = ["--target", "returnn", "--python", MEASURING_PYTHON, "--known", "@shipped"]
        workloads["`returnn` with `--known @shipped`"] = ["--time", options.returnn_time, *target]

    two_jobs, _ = measure(builds[0], "--time", options.time, "--jobs", 2)
    # On one core, the seconds of a campaign are the CPU time of all its processes.
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    peer_before = peer.cases_per_cpu_second(PEER_CASES)
    results = {name: [measure(build, *flags) for build in builds] for name, flags in workloads.items()}
    theirs = PEER_STEPS * (peer_before + peer.cases_per_cpu_second(PEER_CASES)) / 2

    def cell(rate: float, share: float) -> str:
        return f"{rate:,.0f}: {rate / theirs:.2f} times the peer" + (f", {share:.0%} inside" if share else "")

    rows = [(name, *(cell(*each) for each in result)) for name, result in results.items()]
    print(table(["Checked steps per CPU second", *["This build", "The other"][: len(builds)]], rows))
    one_job = next(iter(results.values()))[0][0]
    print(f"\nThe peer checks {theirs:,.0f}. Two jobs check {two_jobs / one_job:.2f} times as many as one.")


if __name__ == "__main__":
    main()
