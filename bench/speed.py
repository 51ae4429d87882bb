"""Measures cases a second beside a Hypothesis test, the gain from a second job, and the harness's share."""

import argparse
import os
import tempfile
from pathlib import Path

import numpy as np
import peer
from campaigns import Summary, campaign, table

PEER_CASES = 3000
PEER_STEPS = 5
#: What the peer's programs are made of.
PEER_OPS = "tanh,mul,add,sub,cumsum,reverse_sequence,reduce_mean,reduce_max,softmax"


def rate(summary: Summary, key: str = "cases") -> float:
    return float(summary[key] / summary["seconds"])


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench speed", description=__doc__)
    parser.add_argument("--time", type=float, default=60, help="seconds for each of four campaigns")
    flags = ["--seed", 1, "--time", parser.parse_args().time]

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        two_jobs = campaign(folder / "two", *flags, "--jobs", 2)
        # On one core, the seconds of a campaign are the CPU time of all its processes.
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        one_job = campaign(folder / "one", *flags)
        like_peer = campaign(folder / "like", *flags, "--ops", PEER_OPS)
        theirs = peer.cases_per_cpu_second(PEER_CASES)

        clock = np.memmap(folder / "clock", np.float64, "w+", shape=1)
        os.environ["DIMFUZZ_CLOCK"] = str(folder / "clock")
        python = Path(__file__).with_name("timed_python.py")
        returnn = campaign(folder / "returnn", *flags, "--target", "returnn", "--python", python)

    rows = [
        ("Cases a second on `impl`, and in the Hypothesis test", rate(one_job), theirs),
        ("Checked steps a second, likewise", rate(one_job, "steps_checked"), theirs * PEER_STEPS),
        ("Cases a second with that test's ops alone, and in it", rate(like_peer), theirs),
        ("Cases a second with two jobs, and with one", rate(two_jobs), rate(one_job)),
        ("Seconds inside RETURNN, and in all", float(clock[0]), returnn["seconds"]),
    ]
    cells = [(what, f"{a:,.0f}", f"{b:,.0f}", f"{a / b:.2f}") for what, a, b in rows]
    print(table(["What", "First", "Second", "Ratio"], cells))


if __name__ == "__main__":
    main()
