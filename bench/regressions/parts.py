"""The parts of the benchmark. Each measures what `--out` lacks, and returns its tables."""

import itertools
import statistics
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from campaigns import table

from . import blame, catches
from .edits import Edit, listed, ops_with_known_bugs, regressions
from .release import RELEASE, edited_target, versions
from .runs import Result, fuzz, replay, seconds_to_first_case, stored, summary_of


class Options(NamedTuple):
    out: Path
    only: list[str]
    seed: int
    base_time: float
    known_time: float
    groups_time: float
    together_time: float
    together_runs: int
    titles_time: float
    harmless_time: float
    harmless_runs: int
    unchanged_cases: int
    startup_runs: int
    releases_time: float
    release_pairs: int

    def chosen(self, edits: list[Edit]) -> list[Edit]:
        return [edit for edit in edits if not self.only or edit.name in self.only]

    def result(self, part: str, name: str, measure: Callable[[Path], Result]) -> Result:
        """`part` names the settings too, so that results of other settings are not reused."""
        result = stored(self.out / part / name, measure)
        print(f"{part}/{name}: {result}", file=sys.stderr)
        return result


def witnesses(options: Options) -> str:
    def check(edit: Edit, _folder: Path) -> Result:
        with edited_target(edit.rule) as target:
            return replay([edit.witness], "--target", target)[0]

    edits = options.chosen(regressions())
    before = replay([edit.witness for edit in edits], "--target", RELEASE) if edits else []
    after = [options.result("witnesses", edit.name, partial(check, edit)) for edit in edits]
    wrong = [
        [f"`{edit.name}`", old["verdict"], new["verdict"]]
        for edit, old, new in zip(edits, before, after, strict=True)
        if old["verdict"] != "pass" or new["verdict"] not in ("fail", edit.after)
    ]
    if wrong:
        raise SystemExit(table(["No witness", "On the release", "After the edit"], wrong))
    buggy = ops_with_known_bugs()
    apart = [edit for edit in options.chosen(listed("drawn")) if edit.no_witness]
    rows = [[f"`{edit.name}`", f"`{edit.rule.function}`", edit.no_witness] for edit in apart]
    return (
        f"{len(edits)} edits have a witness that passes on the release and fails after the edit. "
        f"{sum(edit.op in buggy for edit in edits)} of them are in ops with known bugs. "
        f"The witness of {sum(new.get('kind') == 'raised' for new in after)} raises, and that of "
        f"{sum(new['verdict'] == 'skip' for new in after)} more raises what the adapter takes for a refusal. "
        f"{len(apart)} more draws have no witness.\n\n{table(['Draw', 'In', 'Why it has no witness'], rows)}"
    )


def _catches(options: Options, name: str, catch: Callable[..., Result], seconds: float) -> dict[Edit, Result]:
    def measure(edit: Edit, folder: Path) -> Result:
        return catch(edit, folder, "--time", seconds, "--seed", options.seed)

    part = f"{name}-{seconds:g}s-seed-{options.seed}"
    return {
        edit: options.result(part, edit.name, partial(measure, edit))
        for edit in options.chosen(regressions())
    }


def base(options: Options) -> str:
    return catches.report(_catches(options, "base", catches.with_base, options.base_time), ways=[])


def known(options: Options) -> str:
    results = _catches(options, "known", catches.with_known, options.known_time)
    return catches.report(results, ways=[catches.BY_KNOWN_CASE, catches.BY_FINDING])


def groups(options: Options) -> str:
    return blame.report_with_base(_catches(options, "groups", blame.with_base, options.groups_time))


def where(options: Options) -> str:
    edits = options.chosen(regressions())
    return blame.report_without_base(
        {edit: options.result("where", edit.name, partial(blame.without_base, edit)) for edit in edits}
    )


def together(options: Options) -> str:
    def measure(seed: int, folder: Path) -> Result:
        edits = blame.draw_together(options.chosen(regressions()), 10, seed)
        return blame.together(edits, folder, "--time", options.together_time, "--seed", seed)

    part = f"together-{options.together_time:g}s"
    seeds = range(options.seed, options.seed + options.together_runs)
    return blame.report_together(
        [options.result(part, f"seed-{seed}", partial(measure, seed)) for seed in seeds]
    )


def titles(options: Options) -> str:
    def measure(folder: Path) -> Result:
        return blame.against_titles(folder, "--time", options.titles_time, "--seed", options.seed)

    result = options.result("titles", f"{options.titles_time:g}s-seed-{options.seed}", measure)
    return table(list(result), [list(result.values())])


def harmless(options: Options) -> str:
    def measure(edit: Edit, seed: int, folder: Path) -> Result:
        with edited_target(edit.rule) as target:
            run = fuzz(folder, "--target", target, "--base", RELEASE, "--time", seconds, "--seed", seed)
        findings = [each for each in run.summary.get("findings", []) if each["status"] == "regression"]
        return {"exit_status": run.exit_status, "regressions": [each["signature"] for each in findings]}

    seconds = options.harmless_time
    turns = list(itertools.islice(itertools.cycle(options.chosen(listed("harmless"))), options.harmless_runs))
    reds = []
    for seed, edit in enumerate(turns, options.seed):
        result = options.result(
            f"harmless-{seconds:g}s", f"{edit.name}-seed-{seed}", partial(measure, edit, seed)
        )
        if result["exit_status"] != 0:
            reds.append([f"`{edit.name}`", seed, result["exit_status"], _code_list(result["regressions"])])
    text = f"{len(reds)} of {len(turns)} runs on {len(set(turns))} harmless edits were red."
    return f"{text}\n\n{table(['Red', 'Seed', 'Exit status', 'Regressions'], reds)}" if reds else text


def unchanged(options: Options) -> str:
    def measure(folder: Path) -> Result:
        run = fuzz(
            folder, "--target", RELEASE, "--known", "@shipped", "--cases", cases, "--seed", options.seed
        )
        summary = summary_of(run, folder)
        return {
            "new": [finding["signature"] for finding in summary["findings"] if not finding["known"]],
            "changed": [case["title"] for case in summary["known"] if case["status"] == "changed"],
            "exit_status": run.exit_status,
        }

    cases = options.unchanged_cases
    result = options.result("unchanged", f"{cases}-cases-seed-{options.seed}", measure)
    row = [
        cases,
        len(result["new"]),
        len(result["changed"]),
        result["exit_status"],
        _code_list(result["new"]),
    ]
    return table(["Cases", "New findings", "Changed known cases", "Exit status", "Signatures"], [row])


def startup(options: Options) -> str:
    def measure(flags: list[str], folder: Path) -> Result:
        # A new copy each time, since each commit that CI checks is new to any cache.
        with edited_target(listed("harmless")[0].rule) as target:
            return {
                "seconds": seconds_to_first_case(folder, "--target", target, "--seed", options.seed, *flags)
            }

    rows = []
    for name, flags in {"base": ["--base", RELEASE], "known": ["--known", "@shipped"]}.items():
        warm_up, *seconds = (
            options.result("startup", f"{name}-{run}", partial(measure, flags))["seconds"]
            for run in range(1 + options.startup_runs)
        )
        rows.append(
            [f"`--{name}`", *(f"{each:.1f}" for each in (statistics.median(seconds), max(seconds), warm_up))]
        )
    return table(["Seconds to the first case", "Median", "Slowest", "The run that warms the caches"], rows)


def releases(options: Options) -> str:
    def measure(older: str, newer: str, folder: Path) -> Result:
        sides = ["--target", f"returnn@{newer}", "--base", f"returnn@{older}"]
        summary = summary_of(fuzz(folder, *sides, "--time", seconds, "--seed", options.seed), folder)
        result: Result = {
            status: [finding["signature"] for finding in summary["findings"] if finding["status"] == status]
            for status in ("regression", "changed")
        }
        return result | {key: len(summary["change"][key]) for key in ("run", "not_run")}

    seconds = options.releases_time
    rows = []
    for older, newer in itertools.pairwise(versions()[-1 - options.release_pairs :]):
        result = options.result(
            f"releases-{seconds:g}s-seed-{options.seed}", newer, partial(measure, older, newer)
        )
        counts = len(result["regression"]), len(result["changed"])
        lines = f"{result['run']} of {result['run'] + result['not_run']}"
        rows.append([older, newer, *counts, lines, _code_list(result["regression"])])
    return table(["Base", "Target", "Regressions", "Changed", "Changed lines run", "Signatures"], rows)


def _code_list(texts: list[str]) -> str:
    return "; ".join(f"`{text}`" for text in texts)


PARTS = {
    part.__name__: part
    for part in (
        witnesses,
        base,
        known,
        groups,
        where,
        together,
        titles,
        harmless,
        unchanged,
        startup,
        releases,
    )
}
