"""Plants small edits in a release of RETURNN, and measures how well `fuzz` finds and explains them."""

import argparse
from collections.abc import Callable
from pathlib import Path

from .edits import listed, regressions
from .parts import PARTS, Options
from .rules import RuleError


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench regressions", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; all by default")
    parser.add_argument("--out", type=Path, required=True, help="results that are there already are reused")
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME", help="only these edits")
    numbers: list[tuple[str, Callable[[str], float], int, str]] = [
        ("--seed", int, 1, "of every run; harmless runs count up from it"),
        ("--base-time", float, 30, "seconds for each edit with --base"),
        ("--known-time", float, 300, "seconds for each edit with --known"),
        ("--groups-time", float, 30, "seconds for each edit whose groups are counted"),
        ("--together-time", float, 30, "seconds for each run with ten edits at once"),
        ("--together-runs", count, 10, "each with other edits and another seed"),
        ("--titles-time", float, 120, "seconds on the release, whose groups are compared with known titles"),
        ("--harmless-time", float, 30, "seconds for each harmless run"),
        ("--harmless-runs", count, 50, "which take the harmless edits in turn"),
        ("--unchanged-cases", count, 16000, "on the release itself"),
        ("--startup-runs", count, 3, "after one that warms the caches"),
        ("--releases-time", float, 30, "seconds for each pair of releases"),
        ("--release-pairs", count, 20, "the last ones up to the edited release"),
    ]
    for flag, kind, default, meaning in numbers:
        parser.add_argument(
            flag, type=kind, default=default, metavar="N", help=f"{meaning} (default {default})"
        )
    settings = vars(parser.parse_args())
    parts = settings.pop("parts") or list(PARTS)
    options = Options(**settings)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"no part is called {', '.join(sorted(unknown))}; there are {', '.join(PARTS)}")
    if unknown := set(options.only) - {edit.name for edit in regressions() + listed("harmless")}:
        parser.error(f"no harmless edit, and none with a witness, is called {', '.join(sorted(unknown))}")

    try:
        for part in parts:
            print(f"## {part}\n\n{PARTS[part](options)}\n", flush=True)
    except RuleError as error:
        raise SystemExit(f"a rule does not apply: {error}") from error


if __name__ == "__main__":
    main()
