"""Measures how time and memory grow when a case, a corpus or an output folder is ten times as large.

The time and memory of starting, as a trivial run of the same job has them, are left out.
"""

import json
import math
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from campaigns import WORKED, command, dimfuzz, table

CORPUS = Path(__file__).resolve().parent.parent / "corpus"
ROUNDS = 3


def replay(*lines: str) -> list[object]:
    Path("a.case").write_text("\n".join(lines))
    return ["replay", "a.case"]


def many_steps(count: int) -> list[object]:
    return replay("n = dim(3)", "y0 = ones([n])", *(f"y{i + 1} = tanh(y{i})" for i in range(count)))


def many_elements(count: int) -> list[object]:
    return replay(
        f"n = dim({count})", f'x = tensor([n], "float32", {[0.5] * count})', "y = softmax(x, axis=n)"
    )


def cumsum(count: int) -> list[object]:
    return replay(f"n = dim({count})", "x = ones([n])", "y = cumsum(x, spatial_dim=n)")


def matmul(products: int) -> list[object]:
    dims = (f"{name} = dim({round(math.cbrt(products))})" for name in "abc")
    return replay(*dims, "x = ones([a, b])", "y = ones([b, c])", "z = matmul(x, y, reduce=b)")


def softmax_gradient(count: int) -> list[object]:
    x = f'x = tensor([n], "float32", {[0.5] * count}, requires_grad=True)'
    return replay(f"n = dim({count})", x, "y = softmax(x, axis=n)", "g = gradient(y, x)")


def many_files(copies: int) -> list[object]:
    return ["replay", *[CORPUS] * copies] if copies else many_steps(1)


def folder_of(count: int) -> str:
    """One real finding, under that many signatures."""
    shutil.rmtree("out", ignore_errors=True)
    dimfuzz(
        "fuzz",
        "--target",
        "returnn@1.20250119.205709",
        "--ops",
        "slice",
        "--cases",
        32,
        "--seed",
        1,
        "--out",
        "out",
    )
    summary = json.loads(Path("out/summary.json").read_text())
    first = summary["findings"][0]
    summary["findings"] = [
        first | {"signature": f"op{i}: raised", "case": f"findings/{i}.case"} for i in range(count)
    ]
    for finding in summary["findings"]:
        shutil.copy(Path("out", first["case"]), Path("out", finding["case"]))
    Path("out/summary.json").write_text(json.dumps(summary))
    return "out"


JOBS: list[tuple[str, int, Callable[[int], list[object]]]] = [
    ("`replay`: statements of a case", 900, many_steps),
    ("`replay`: elements of a tensor", 100_000, many_elements),
    ("`replay`: elements of a `cumsum`", 100_000, cumsum),
    ("`replay`: products of a `matmul`", 2_700_000, matmul),
    ("`replay`: elements of a `softmax` with its gradient", 20_000, softmax_gradient),
    ("`replay`: copies of `corpus/`", 1, many_files),
    ("`report`: findings", 500, lambda count: ["report", folder_of(count)]),
    ("`merge`: findings", 500, lambda count: ["merge", "--out", f"merged-{count}", folder_of(count)]),
]


class Usage(NamedTuple):
    seconds: float
    mib: float


def usage_of(arguments: list[object]) -> Usage:
    """That of the command, and of the worker that it has waited for."""
    with subprocess.Popen(command(*arguments), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        _, status, usage = os.wait4(run.pid, 0)
    if os.waitstatus_to_exitcode(status) not in WORKED:
        raise SystemExit(f"dimfuzz {arguments[0]} failed")
    return Usage(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def least_usage(arguments: list[object]) -> Usage:
    """Starting varies by as much as a small job takes."""
    return min(usage_of(arguments) for _ in range(ROUNDS))


def usage_beyond(start: Usage, arguments: list[object]) -> Usage:
    whole = least_usage(arguments)
    return Usage(max(whole.seconds - start.seconds, 0), max(whole.mib - start.mib, 0))


def ratio(large: float, small: float, noise: float) -> str:
    return f"{large / small:.1f}" if small > noise else "-"


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for what, size, job in JOBS:
            start = least_usage(job(1 if size > 1 else 0))
            small, large = (usage_beyond(start, job(count)) for count in (size, 10 * size))
            ratios = ratio(large.seconds, small.seconds, noise=0.03), ratio(large.mib, small.mib, noise=2)
            rows.append((what, f"{10 * size:,}", f"{large.seconds:.1f}", f"{large.mib:.0f}", *ratios))
    print(table(["Job", "Size", "CPU seconds", "MiB", "Time over a tenth's", "Memory likewise"], rows))


if __name__ == "__main__":
    main()
