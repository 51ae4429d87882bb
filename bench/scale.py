"""Measures how time and memory grow when a case, a corpus or an output folder is ten times as large."""

import json
import os
import resource
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from campaigns import WORKED, command, dimfuzz, table

CORPUS = Path(__file__).resolve().parent.parent / "corpus"


def many_steps(count: int) -> list[object]:
    lines = ["n = dim(3)", "y0 = ones([n])", *(f"y{i + 1} = tanh(y{i})" for i in range(count))]
    Path("a.case").write_text("\n".join(lines))
    return ["replay", "a.case"]


def many_elements(count: int) -> list[object]:
    Path("a.case").write_text(
        f'n = dim({count})\nx = tensor([n], "float32", {[0.5] * count})\ny = softmax(x, axis=n)'
    )
    return ["replay", "a.case"]


def many_files(copies: int) -> list[object]:
    return ["replay", *[CORPUS] * copies]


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
    ("`replay`: copies of `corpus/`", 1, many_files),
    ("`report`: findings", 500, lambda count: ["report", folder_of(count)]),
    ("`merge`: findings", 500, lambda count: ["merge", "--out", f"merged-{count}", folder_of(count)]),
]


def usage_of(arguments: list[object]) -> resource.struct_rusage:
    """That of the command, and of the worker that it has waited for."""
    with subprocess.Popen(command(*arguments), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        _, status, usage = os.wait4(run.pid, 0)
    if os.waitstatus_to_exitcode(status) not in WORKED:
        raise SystemExit(f"dimfuzz {arguments[0]} failed")
    return usage


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for what, size, job in JOBS:
            small, large = usage_of(job(size)), usage_of(job(10 * size))
            seconds = [each.ru_utime + each.ru_stime for each in (small, large)]
            ratios = f"{seconds[1] / seconds[0]:.1f}", f"{large.ru_maxrss / small.ru_maxrss:.1f}"
            rows.append((what, f"{10 * size:,}", f"{seconds[1]:.1f}", large.ru_maxrss // 1024, *ratios))
    print(table(["Job", "Size", "CPU seconds", "MiB", "Time over a tenth's", "Memory likewise"], rows))


if __name__ == "__main__":
    main()
