"""For each fix of fixes.tsv, fuzzes the version of RETURNN before it blind, with the fix as the base."""

import argparse
import csv
import json
import subprocess
from pathlib import Path
from typing import Any

from campaigns import campaign, table

FIXES = Path(__file__).with_name("fixes.tsv")


def listed_fixes() -> list[dict[str, str]]:
    lines = (line for line in FIXES.read_text().splitlines() if not line.startswith("#"))
    return list(csv.DictReader(lines, delimiter="\t"))


def unpacked(repository: Path, revision: str, folder: Path) -> Path:
    if not folder.exists():
        archive = subprocess.check_output(["git", "-C", repository, "archive", revision, "returnn"])
        folder.mkdir(parents=True)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder


def versions_around(fix: str, repository: Path, folder: Path) -> tuple[object, object]:
    """What follows `returnn@` for the version before the fix, and for that with it."""
    before, _, after = fix.partition("..")
    if after:
        return before, after
    return unpacked(repository, f"{fix}^", folder / "before"), unpacked(repository, fix, folder / "after")


def first_catch(run: Path) -> dict[str, Any] | None:
    """A call that the older version declines, or an op that it lacks, is a new feature and no bug."""
    file = run / "summary.json"
    findings = json.loads(file.read_text())["findings"] if file.exists() else []
    catches = [
        finding
        for finding in findings
        if finding["status"] == "regression" and not finding.get("refusal") and finding["kind"] != "missing"
    ]
    return min(catches, key=lambda finding: finding["first_seen_seconds"], default=None)


def hunt(fix: dict[str, str], options: argparse.Namespace) -> dict[str, Any] | None:
    folder = options.out / fix["fix"]
    before, after = versions_around(fix["fix"], options.repository, folder)
    flags = ["--target", f"returnn@{before}", "--base", f"returnn@{after}", "--backend", fix["backend"]]
    flags += ["--time", options.time, "--seed", options.seed, "--jobs", options.jobs]
    campaign(folder / "run", *flags, is_enough=lambda: first_catch(folder / "run") is not None)
    return first_catch(folder / "run")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench fixes", description=__doc__)
    parser.add_argument(
        "--out", type=Path, required=True, help="runs that are there already are not repeated"
    )
    parser.add_argument("--repository", type=Path, required=True, help="a clone of RETURNN")
    parser.add_argument("--backends", default="torch,jax", type=lambda names: names.split(","))
    parser.add_argument("--time", type=float, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()

    catches = [(fix, hunt(fix, options)) for fix in listed_fixes() if fix["backend"] in options.backends]
    rows = [
        [fix["fix"], fix["description"]]
        + ([f"{catch['first_seen_seconds']:.0f}", f"`{catch['signature']}`"] if catch else ["missed", ""])
        for fix, catch in catches
    ]
    print(table(["Fix", "What was wrong", "Seconds", "First regression"], rows))
    print(f"\nFound {sum(catch is not None for _, catch in catches)} of {len(catches)}.")


if __name__ == "__main__":
    main()
