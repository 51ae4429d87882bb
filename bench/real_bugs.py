"""Runs blind campaigns, and reports the seconds to each bug of known-bugs.tsv."""

import argparse
import csv
import json
import statistics
from pathlib import Path
from typing import NamedTuple

from campaigns import campaign, dimfuzz, table

ROOT = Path(__file__).resolve().parent.parent
#: For a release with bugs that were fixed since, a later one that has all those fixes.
LATER = {"returnn@1.20250119.205709": "returnn@1.20260105.192646", "returnn@1.20260105.192646": "returnn"}


class Bug(NamedTuple):
    id: str
    target: str
    witness: Path
    raises: bool
    is_fixed: bool


class Sighting(NamedTuple):
    seconds: float
    case: Path


def known_bugs() -> list[Bug]:
    lines = (ROOT / "bench/known-bugs.tsv").read_text().splitlines()
    rows = csv.DictReader((line for line in lines if not line.startswith("#")), delimiter="\t")
    return [
        Bug(
            row["id"],
            row["target"],
            ROOT / "corpus" / row["witness"],
            raises=row["symptom"] == "raises",
            is_fixed=row["fixed_in"] != "open",
        )
        for row in rows
    ]


def replay(target: str, cases: list[Path]) -> dict[Path, dict[str, str]]:
    lines = dimfuzz("replay", "--json", "--target", target, *cases).splitlines() if cases else []
    return dict(zip(cases, map(json.loads, lines), strict=True))


def signatures_of(bugs: list[Bug]) -> list[str | None]:
    """For bugs of one target. None for a witness that does not show its bug there, which no run can find."""
    verdicts = replay(bugs[0].target, [bug.witness for bug in bugs]).values()
    return [
        verdict.get("signature") if (verdict.get("kind") == "raised") == bug.raises else None
        for bug, verdict in zip(bugs, verdicts, strict=True)
    ]


def has_all(folder: Path, signatures: list[str | None]) -> bool:
    titles = {case.read_text().partition("\n")[0] for case in folder.glob("findings/*.case")}
    return all(f"# {signature}" in titles for signature in signatures if signature)


def sightings(
    target: str, seed: int, wanted: list[str | None], options: argparse.Namespace
) -> dict[str | None, Sighting]:
    """By signature. The campaign is stopped once it has all that are wanted, and is told nothing of them."""
    folder = options.out / f"{target}-seed-{seed}"
    flags = ["--target", target, "--time", options.time, "--jobs", options.jobs, "--seed", seed]
    flags += ["--engine", options.engine]
    return {
        finding["signature"]: Sighting(finding["first_seen_seconds"], folder / finding["case"])
        for finding in campaign(folder, *flags, is_enough=lambda: has_all(folder, wanted))["findings"]
    }


def passing_once_fixed(found: dict[Bug, list[Sighting | None]]) -> dict[Bug, str]:
    """A finding that still fails where its bug is fixed has a signature that is too coarse."""
    cases = {bug: [each.case for each in seen if each] for bug, seen in found.items() if bug.is_fixed}
    verdicts: dict[Path, dict[str, str]] = {}
    for target, later in LATER.items():
        verdicts |= replay(later, [case for bug in cases if bug.target == target for case in cases[bug]])
    return {
        bug: f"{sum(verdicts[case]['verdict'] == 'pass' for case in own)} of {len(own)}"
        for bug, own in cases.items()
    }


def report(found: dict[Bug, list[Sighting | None]], seeds: list[int]) -> str:
    passing = passing_once_fixed(found)
    rows: list[list[object]] = [
        [f"`{bug.id}`", *(f"{each.seconds:.0f}" if each else "missed" for each in seen), passing.get(bug, "")]
        for bug, seen in found.items()
    ]
    by_seed = [[each.seconds for each in seen if each] for seen in zip(*found.values(), strict=True)]
    rows.append(["Found", *map(len, by_seed), ""])
    rows.append(["In the first minute", *(sum(each <= 60 for each in seconds) for seconds in by_seed), ""])
    text = table(["Seconds to", *(f"Seed {seed}" for seed in seeds), "Pass once fixed"], rows)
    return f"{text}\n\nThe median seed finds {statistics.median(map(len, by_seed)):g} of {len(found)}."


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench real-bugs", description=__doc__)
    parser.add_argument("--time", type=float, default=300, help="seconds for each target and seed")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--engine", default="random")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--target", help="only the bugs of this target")
    parser.add_argument("--out", type=Path, required=True, help="campaigns that are done there are reused")
    options = parser.parse_args()

    bugs = [bug for bug in known_bugs() if options.target in (None, bug.target)]
    if not bugs:
        parser.error(f"no known bug has the target {options.target}")
    found = {}
    for target in dict.fromkeys(bug.target for bug in bugs):
        own = [bug for bug in bugs if bug.target == target]
        signatures = signatures_of(own)
        campaigns = [sightings(target, seed, signatures, options) for seed in options.seeds]
        for bug, signature in zip(own, signatures, strict=True):
            found[bug] = [seen.get(signature) for seen in campaigns]
    print(report(found, options.seeds))


if __name__ == "__main__":
    main()
