"""Measures whether the findings of a planted edit name its function, and fall into one group."""

import random
import statistics
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from campaigns import table

from .edits import Edit, titles_by_signature
from .release import RELEASE, edited_target, edited_texts
from .rules import Rule, RuleError
from .runs import JOBS, Result, case_of, fuzz, replay, summary_of

#: How far down `where` a maintainer is taken to read.
PLACES_READ = 3


def rank_of(rule: Rule, where: list[Result]) -> int | None:
    """Of the edited function, from 1. What is nested in a function counts as that function."""
    for rank, place in enumerate(where, 1):
        if place["file"] == f"returnn/{rule.file}" and place["function"].split(".<")[0] == rule.function:
            return rank
    return None


def regressions_of(rules: list[Rule], folder: Path, *flags: object) -> list[Result]:
    with edited_target(*rules) as target:
        summary = summary_of(fuzz(folder, "--target", target, "--base", RELEASE, *flags), folder)
    return [finding for finding in summary["findings"] if finding["status"] == "regression"]


def with_base(edit: Edit, folder: Path, *flags: object) -> Result:
    findings = regressions_of([edit.rule], folder, *flags)
    leads = [finding for finding in findings if finding["id"] == finding["group"]]
    return {"findings": len(findings), "ranks": [rank_of(edit.rule, lead["where"]) for lead in leads]}


def without_base(edit: Edit, _folder: Path) -> Result:
    with edited_target(edit.rule) as target:
        [verdict] = replay([edit.witness], "--target", target)
    return {"kind": verdict.get("kind"), "rank": rank_of(edit.rule, verdict.get("where", []))}


def _is_read(rank: int | None) -> bool:
    return rank is not None and rank <= PLACES_READ


def _share(name: str, ranks: list[int | None]) -> list[object]:
    named = sum(map(_is_read, ranks))
    return [name, ranks.count(1), f"{named} of {len(ranks)} ({named / max(1, len(ranks)):.0%})"]


RANK_HEAD = ["The edited function is", "First", f"Among the first {PLACES_READ}"]


def report_with_base(results: dict[Edit, Result]) -> str:
    """An edit that is not caught counts as not named, and one with several groups by its worst rank."""
    worst = [max(each["ranks"], key=lambda rank: rank or 99, default=None) for each in results.values()]
    caught = [each for each in results.values() if each["findings"]]
    counts = [
        [name, f"{statistics.mean(numbers):.2f}", max(numbers)]
        for name, numbers in {
            "Findings": [each["findings"] for each in caught],
            "Groups": [len(each["ranks"]) for each in caught],
        }.items()
        if caught
    ]
    odd = [
        [f"`{edit.name}`", each["findings"], each["ranks"]]
        for edit, each in results.items()
        if each["ranks"] != [1]
    ]
    return "\n\n".join(
        [
            table(RANK_HEAD, [_share("With a base", worst)]),
            table([f"For each of the {len(caught)} caught edits", "Mean", "Most"], counts),
            table(["Not one group that names it first", "Findings", "Its rank in each group"], odd),
        ]
    )


def report_without_base(results: dict[Edit, Result]) -> str:
    rows = [
        _share("Exceptions", [each["rank"] for each in results.values() if each["kind"] == "raised"]),
        _share("Others", [each["rank"] for each in results.values() if each["kind"] != "raised"]),
        _share("All, without a base", [each["rank"] for each in results.values()]),
    ]
    return table(RANK_HEAD, rows)


def draw_together(edits: list[Edit], count: int, seed: int) -> list[Edit]:
    """Leaves out an edit whose pattern another has taken away."""
    chosen: list[Edit] = []
    for edit in random.Random(seed).sample(edits, len(edits)):
        try:
            edited_texts(*(each.rule for each in [*chosen, edit]))
        except RuleError:
            continue
        chosen.append(edit)
        if len(chosen) == count:
            break
    return chosen


def together(edits: list[Edit], folder: Path, *flags: object) -> Result:
    """A finding belongs to each edit that makes its case fail by itself, whatever dimfuzz says of it."""
    findings = regressions_of([edit.rule for edit in edits], folder, *flags)
    cases = [case_of(finding, folder) for finding in findings]
    causes: defaultdict[str, set[str]] = defaultdict(set)
    with ThreadPoolExecutor(JOBS) as pool:
        before, *after = pool.map(
            lambda rules: _outcomes(rules, cases), [[], *([each.rule] for each in edits)]
        )
    for edit, outcomes in zip(edits, after, strict=True):
        for finding, old, new in zip(findings, before, outcomes, strict=True):
            if new != old:
                causes[finding["id"]].add(edit.name)
    groups = defaultdict(list)
    for finding in findings:
        groups[finding["group"]].append(causes[finding["id"]])
    return {
        "findings": len(findings),
        "groups": len(groups),
        "caught": len(set().union(*causes.values())),
        "mixed": {name: sorted(set().union(*each)) for name, each in groups.items() if is_mixed(each)},
    }


def is_mixed(causes: list[set[str]]) -> bool:
    """No one edit explains all of a group's findings. Those that need several edits at once do not count."""
    explained = [each for each in causes if each]
    return bool(explained) and not set.intersection(*explained)


def _outcomes(rules: list[Rule], cases: list[Path]) -> list[str]:
    with edited_target(*rules) as target:
        return [each["verdict"] for each in replay(cases, "--target", target)] if cases else []


def report_together(results: list[Result]) -> str:
    rows = [
        [
            run,
            each["caught"],
            each["findings"],
            each["groups"],
            "; ".join(map(", ".join, each["mixed"].values())),
        ]
        for run, each in enumerate(results, 1)
    ]
    clean = sum(not each["mixed"] for each in results)
    return (
        f"{clean} of {len(results)} runs have no group that holds two edits.\n\n"
        f"{table(['Run', 'Edits caught', 'Findings', 'Groups', 'Edits in one group'], rows)}"
    )


def against_titles(folder: Path, *flags: object) -> Result:
    """Compares the groups of a run on the release with the titles that its signatures have when shipped."""
    titles = titles_by_signature()
    findings = summary_of(fuzz(folder, "--target", RELEASE, *flags), folder)["findings"]
    title_of = {each["id"]: titles.get(each["signature"]) for each in findings}
    pairs = [
        (title_of[each["id"]], title_of[each["group"]]) for each in findings if each["id"] != each["group"]
    ]
    leading = {title_of[each["group"]] for each in findings}
    return {
        "Findings": len(findings),
        "Groups": len({each["group"] for each in findings}),
        "Titles": len(set(title_of.values()) - {None}),
        "Folded under the same title": sum(own == lead for own, lead in pairs if own and lead),
        "Folded under another": sum(own != lead for own, lead in pairs if own and lead),
        "Titles that lead no group": len(set(title_of.values()) - leading - {None}),
    }
