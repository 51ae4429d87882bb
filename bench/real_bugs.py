"""Runs blind campaigns, and reports the seconds to each bug of known-bugs.tsv."""

import argparse
import csv
import json
import math
import statistics
from pathlib import Path
from typing import NamedTuple

from campaigns import campaign, dimfuzz, table

ROOT = Path(__file__).resolve().parent.parent


class Bug(NamedTuple):
    id: str
    target: str
    witness: Path
    raises: bool


def known_bugs() -> list[Bug]:
    lines = (ROOT / "bench/known-bugs.tsv").read_text().splitlines()
    rows = csv.DictReader((line for line in lines if not line.startswith("#")), delimiter="\t")
    return [
        Bug(row["id"], row["target"], ROOT / "corpus" / row["witness"], row["symptom"] == "raises")
        for row in rows
    ]


def signatures_of(bugs: list[Bug]) -> list[str | None]:
    """For bugs of one target. None for a witness that does not show its bug there, which no run can find."""
    witnesses = [bug.witness for bug in bugs]
    replayed = dimfuzz("replay", "--json", "--target", bugs[0].target, *witnesses)
    verdicts = zip(bugs, map(json.loads, replayed.splitlines()), strict=True)
    return [
        each.get("signature") if (each.get("kind") == "raised") == bug.raises else None
        for bug, each in verdicts
    ]


def first_seen(target: str, seed: int, options: argparse.Namespace) -> dict[str | None, float]:
    """By signature."""
    flags = ["--target", target, "--time", options.time, "--jobs", options.jobs, "--seed", seed]
    findings = campaign(options.out / f"{target}-seed-{seed}", *flags)["findings"]
    return {finding["signature"]: finding["first_seen_seconds"] for finding in findings}


def report(seconds_by_bug: dict[str, list[float]], seeds: list[int]) -> str:
    """A bug that was missed took infinitely long."""
    rows = []
    for bug, seconds in seconds_by_bug.items():
        rows.append([f"`{bug}`", *("missed" if math.isinf(each) else f"{each:.0f}" for each in seconds)])
    by_seed = list(zip(*seconds_by_bug.values(), strict=True))
    found = [sum(map(math.isfinite, seconds)) for seconds in by_seed]
    rows.append(["Found", *map(str, found)])
    rows.append(["In the first minute", *(str(sum(each <= 60 for each in seconds)) for seconds in by_seed)])
    text = table(["Seconds to", *(f"Seed {seed}" for seed in seeds)], rows)
    return f"{text}\n\nThe median seed finds {statistics.median(found):g} of {len(seconds_by_bug)}."


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench real-bugs", description=__doc__)
    parser.add_argument("--time", type=float, default=300, help="seconds for each target and seed")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--target", help="only the bugs of this target")
    parser.add_argument("--out", type=Path, required=True, help="campaigns that are done there are reused")
    options = parser.parse_args()

    bugs = [bug for bug in known_bugs() if options.target in (None, bug.target)]
    if not bugs:
        parser.error(f"no known bug has the target {options.target}")
    seconds_by_bug = {}
    for target in dict.fromkeys(bug.target for bug in bugs):
        own = [bug for bug in bugs if bug.target == target]
        campaigns = [first_seen(target, seed, options) for seed in options.seeds]
        for bug, signature in zip(own, signatures_of(own), strict=True):
            seconds_by_bug[bug.id] = [seen.get(signature, math.inf) for seen in campaigns]
    print(report(seconds_by_bug, options.seeds))


if __name__ == "__main__":
    main()
