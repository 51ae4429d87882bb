"""Fuzzes tiny models of Hugging Face Transformers, and checks each verdict in plain PyTorch."""

import argparse
import importlib.metadata
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from .architectures import Architecture, architectures
from .verdicts import Outcome, report

INSTALLER = Path(__file__).resolve().parents[2] / "targets/python/transformers_install.py"


def provide_transformers() -> None:
    """The same one that `hf:` uses."""
    output = subprocess.check_output([sys.executable, INSTALLER], text=True)
    answer = json.loads(output.splitlines()[-1])
    if "arguments" not in answer:
        raise SystemExit(f"{INSTALLER.name}: {answer}")
    sys.path += answer["arguments"]


def examine_all(chosen: list[Architecture], out: Path, options: argparse.Namespace) -> list[Outcome]:
    # Not at the top, since it imports transformers.
    from .examine import examine

    outcomes = []
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("spawn")) as pool:
        pending = [pool.submit(examine, each, out / each.name, options.time, options.seed) for each in chosen]
        for architecture, future in zip(chosen, pending, strict=True):
            outcomes.append(future.result())
            print(
                f"{architecture.name}: {outcomes[-1].verdict()}",
                *outcomes[-1].problems(),
                sep="\n  ",
                file=sys.stderr,
            )
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench models", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="from architectures.toml; all by default")
    parser.add_argument(
        "--out", type=Path, help="keeps the models and findings; finished runs there are reused"
    )
    parser.add_argument("--time", type=float, default=15, metavar="N", help="seconds for each (default 15)")
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="of every run (default 1)")
    parser.add_argument(
        "--jobs", type=int, default=1, metavar="N", help="architectures side by side (default 1)"
    )
    options = parser.parse_args()
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    listed = {each.name: each for each in architectures()}
    if unknown := set(options.names) - listed.keys():
        parser.error(f"no architecture is called {', '.join(sorted(unknown))}; there are {', '.join(listed)}")
    chosen = [listed[name] for name in dict.fromkeys(options.names or listed)]

    os.environ.setdefault("OMP_NUM_THREADS", "1")
    provide_transformers()
    with tempfile.TemporaryDirectory(prefix="dimfuzz-models-") as temporary:
        outcomes = examine_all(chosen, (options.out or Path(temporary)).resolve(), options)
    results = list(zip(chosen, outcomes, strict=True))
    print(report(results))
    print(", ".join(f"{name} {importlib.metadata.version(name)}" for name in ("transformers", "torch")))
    if problems := [f"{each.name}: {problem}" for each, outcome in results for problem in outcome.problems()]:
        raise SystemExit("\n".join(["The benchmark fails:", *problems]))


if __name__ == "__main__":
    main()
