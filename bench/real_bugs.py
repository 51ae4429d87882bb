"""Runs blind campaigns, and reports the seconds to each bug of known-bugs.tsv."""

import argparse
import csv
import json
import math
import statistics
import subprocess
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
#: The exit statuses of a command that did its work, with or without findings.
WORKED = (0, 1)


class Bug(NamedTuple):
    id: str
    target: str
    witness: Path


def known_bugs() -> list[Bug]:
    lines = (ROOT / "bench/known-bugs.tsv").read_text().splitlines()
    rows = csv.DictReader((line for line in lines if not line.startswith("#")), delimiter="\t")
    return [Bug(row["id"], row["target"], ROOT / "corpus" / row["witness"]) for row in rows]


def run(*command: object) -> str:
    done = subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode not in WORKED:
        raise SystemExit(done.returncode)
    return done.stdout


def signatures_of(bugs: list[Bug], options: argparse.Namespace) -> list[str | None]:
    """For bugs of one target. None for a witness that does not fail there, which no run can find."""
    witnesses = [bug.witness for bug in bugs]
    replayed = run(options.dimfuzz, "replay", "--json", "--target", bugs[0].target, *witnesses)
    return [json.loads(line).get("signature") for line in replayed.splitlines()]


def first_seen(target: str, seed: int, options: argparse.Namespace) -> dict[str | None, float]:
    """By signature. A campaign whose summary is there already is not run again."""
    folder = options.out / f"{target}-seed-{seed}"
    summary = folder / "summary.json"
    if not summary.exists():
        flags = ["--time", options.time, "--jobs", options.jobs, "--seed", seed, "--out", folder]
        run(options.dimfuzz, "fuzz", "--target", target, *flags)
    findings = json.loads(summary.read_text())["findings"]
    return {finding["signature"]: finding["first_seen_seconds"] for finding in findings}


def report(seconds_by_bug: dict[str, list[float]], seeds: list[int]) -> str:
    """A Markdown table. A bug that was missed took infinitely long."""
    rows = [["Seconds to", *(f"Seed {seed}" for seed in seeds)], ["---"] * (len(seeds) + 1)]
    for bug, seconds in seconds_by_bug.items():
        rows.append([f"`{bug}`", *("missed" if math.isinf(each) else f"{each:.0f}" for each in seconds)])
    by_seed = list(zip(*seconds_by_bug.values(), strict=True))
    found = [sum(map(math.isfinite, seconds)) for seconds in by_seed]
    rows.append(["Found", *map(str, found)])
    rows.append(["In the first minute", *(str(sum(each <= 60 for each in seconds)) for seconds in by_seed)])
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return f"{table}\n\nThe median seed finds {statistics.median(found):g} of {len(seconds_by_bug)}."


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--dimfuzz", required=True, help=argparse.SUPPRESS)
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
        for bug, signature in zip(own, signatures_of(own, options), strict=True):
            seconds_by_bug[bug.id] = [seen.get(signature, math.inf) for seen in campaigns]
    print(report(seconds_by_bug, options.seeds))


if __name__ == "__main__":
    main()
