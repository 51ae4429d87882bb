"""Lists the lines of RETURNN that a blind run on each back end executes, by file."""

import argparse
import ast
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from campaigns import MEASURING_PYTHON, campaign, table
from line_marks import open_marks, place_of

INSTALLER = Path(__file__).parents[1] / "targets/python/returnn_install.py"
#: Each has the files that match its pattern, unless an earlier part has them.
PARTS = {
    "The PyTorch back end": "torch/frontend/_backend.py",
    "The packed back end": "frontend/_packed_backend.py",
    "The JAX back end": "jax/frontend/_backend.py",
    "The TensorFlow back end": "tf/frontend_low_level/_backend.py",
    "The rest of `frontend/`": "frontend/**/*.py",
    "`tensor/`": "tensor/*.py",
}


def statements_in(node: ast.AST, function: str = "") -> Iterator[tuple[str, range]]:
    """With the outermost function around each, or "". A compound statement has only the lines of its head."""
    for child in ast.iter_child_nodes(node):
        is_docstring = isinstance(child, ast.Expr) and isinstance(child.value, ast.Constant)
        if (
            isinstance(child, ast.stmt)
            and not is_docstring
            and not isinstance(child, (ast.Global, ast.Nonlocal))
        ):
            body = getattr(child, "body", None)
            last = max(child.lineno, body[0].lineno - 1) if body else child.end_lineno or child.lineno
            yield function, range(child.lineno, last + 1)
        yield from statements_in(
            child, function or (child.name if isinstance(child, ast.FunctionDef) else "")
        )


def tally(file: Path, marks: Any) -> dict[str, tuple[int, int]]:
    """By function, the statements that ran, and all. Those outside any function are left out."""
    counts: dict[str, tuple[int, int]] = {}
    for function, lines in statements_in(ast.parse(file.read_bytes())):
        ran, total = counts.get(function, (0, 0))
        counts[function] = ran + any(marks[place_of(file, line)] for line in lines), total + 1
    counts.pop("", None)
    return counts


def newest_package() -> Path:
    last_line = subprocess.check_output([sys.executable, INSTALLER], text=True).splitlines()[-1]
    return Path(json.loads(last_line)["arguments"][0], "returnn")


def row(name: str, counts: list[tuple[int, int]]) -> list[object]:
    ran, total = map(sum, zip(*counts, strict=True))
    return [name, f"{ran:,}", f"{total:,}", f"{ran / total:.0%}"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench coverage", description=__doc__)
    parser.add_argument(
        "--out", type=Path, required=True, help="runs that are there already are not repeated"
    )
    parser.add_argument("--backends", default="torch,jax", type=lambda names: names.split(","))
    parser.add_argument("--time", type=float, default=600, help="for each back end")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--functions", type=int, default=20, help="list so many with most lines not run")
    options = parser.parse_args()

    options.out.mkdir(parents=True, exist_ok=True)
    os.environ["DIMFUZZ_LINES"] = str(options.out.absolute() / "lines")
    marks = open_marks(os.environ["DIMFUZZ_LINES"])
    flags = [
        "--target",
        "returnn",
        "--python",
        MEASURING_PYTHON,
        "--time",
        options.time,
        "--seed",
        options.seed,
    ]
    for backend in options.backends:
        campaign(options.out / backend, *flags, "--backend", backend)

    package = newest_package()
    by_file: dict[str, dict[str, tuple[int, int]]] = {}
    parts = []
    for name, pattern in PARTS.items():
        files = {str(file.relative_to(package)): file for file in sorted(package.glob(pattern))}
        own = {name: tally(file, marks) for name, file in files.items() if name not in by_file}
        by_file |= {name: counts for name, counts in own.items() if counts}
        parts.append(row(name, [count for counts in own.values() for count in counts.values()]))
    head = ["Lines run", "Of", "Share"]
    print(table(["Part", *head], parts), end="\n\n")
    print(
        table(["File", *head], [row(f"`{name}`", list(each.values())) for name, each in by_file.items()]),
        end="\n\n",
    )
    functions = [
        (f"`{file}`: `{name}`", count) for file, each in by_file.items() for name, count in each.items()
    ]
    functions.sort(key=lambda entry: entry[1][0] - entry[1][1])
    print(table(["Function", *head], [row(name, [count]) for name, count in functions[: options.functions]]))


if __name__ == "__main__":
    main()
