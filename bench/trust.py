"""Reports how much of a campaign was compared, in all and by op, and how small its findings are."""

import argparse
import statistics
from pathlib import Path

from campaigns import Summary, campaign, table


def share(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if whole else "-"


def shares(name: str, counts: Summary) -> list[str]:
    return [
        name,
        f"{counts['steps_checked']:,}",
        share(counts["steps_checked"], counts["steps"]),
        share(counts["elements_unspecified"], counts["elements"]),
    ]


def statements_before_expect(case: Path) -> int:
    lines = case.read_text().splitlines()
    return sum(1 for line in lines if line and not line.startswith(("#", "format(", "expect(")))


def describe_findings(findings: list[Summary], folder: Path) -> str:
    if not findings:
        return "No findings."
    statements = statistics.median(statements_before_expect(folder / each["case"]) for each in findings)
    seconds = statistics.median(finding["shrink_seconds"] for finding in findings)
    return (
        f"{len(findings)} findings. "
        f"The median has {statements:g} statements and took {seconds:.2f} s to shrink."
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench trust", description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="a campaign that is done there is reused")
    options, fuzz_flags = parser.parse_known_args()
    summary = campaign(options.out, *fuzz_flags)
    rows = [shares("All", summary), *(shares(f"`{op}`", counts) for op, counts in summary["ops"].items())]
    print(table(["Op", "Steps compared", "Of those generated", "Elements unspecified"], rows))
    print(f"\n{describe_findings(summary['findings'], options.out)}")


if __name__ == "__main__":
    main()
