"""How ci/nightly chooses its base and moves the last green night.

Most tests give it a stand-in for dimfuzz, which can end in any way at once. The last run the real command.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BUGGY, ROOT, copy_release, summary

COMMIT = "0123456789abcdef" * 2 + "01234567"
LAST_GREEN = Path("state dir/last-green")

STAND_IN = """
import json, os, pathlib, signal, sys, time
command, *arguments = sys.argv[1:]
if command == "report":
    sys.exit(int(os.environ.get("REPORT_STATUS", 0)))
if "NO_START" in os.environ:
    sys.exit(int(os.environ["NO_START"]))
out = pathlib.Path(arguments[arguments.index("--out") + 1])
out.mkdir(parents=True, exist_ok=True)
(out / "arguments.json").write_text(json.dumps(arguments))
is_whole = "1/1" in arguments if command == "fuzz" else len(arguments[2:]) == 2
summary = {"target_version": "1.2.3", "cases": 64, "missing_shards": [] if is_whole else ["one"]}
(out / "summary.json").write_text(json.dumps(summary | json.loads(os.environ.get("SUMMARY", "{}"))))
if "INTERRUPT" in os.environ and command == "fuzz":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    time.sleep(0.5)
    os.kill(os.getppid(), signal.SIGTERM)
    time.sleep(60)
sys.exit(int(os.environ.get("STATUS", 0)))
"""


def executable(path, text):
    Path(path).write_text(text)
    Path(path).chmod(0o755)
    return str(Path(path).absolute())


@pytest.fixture
def stand_in(monkeypatch):
    monkeypatch.setenv("DIMFUZZ", executable("stand-in", f"#!{sys.executable}{STAND_IN}"))


def nightly(*arguments, status=0, program="ci/nightly", **variables):
    usual = {"TARGET": "returnn", "JOBS": "1", "SEED": "1", "KNOWN": "", "LAST_GREEN": str(LAST_GREEN)}
    done = subprocess.run(
        [ROOT / program, *arguments], env=os.environ | usual | variables, capture_output=True, text=True
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def base_flags(out):
    arguments = json.loads(Path(out, "arguments.json").read_text())
    return arguments[arguments.index("--out") + 2 :]


def last_green():
    return LAST_GREEN.read_text().strip() if LAST_GREEN.exists() else None


def set_last_green(version):
    LAST_GREEN.parent.mkdir(exist_ok=True)
    LAST_GREEN.write_text(f"{version}\n")


def commit_all(checkout):
    git = ["git", "-C", checkout, "-c", "user.name=a", "-c", "user.email=a@b"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Edit"]):
        subprocess.run([*git, *command], check=True)
    return subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()


def test_the_first_night_has_no_base_and_the_next_one_has_the_first(stand_in):
    nightly(OUT="1", KNOWN="known")
    assert base_flags("1") == ["--known", "known"]
    assert "no night has been green yet" in Path("1/summary.md").read_text()
    assert last_green() == "1.2.3"
    nightly(OUT="2", KNOWN="known", SUMMARY='{"target_version": "1.2.4"}')
    assert base_flags("2") == ["--known", "known", "--base", "returnn@1.2.3"]
    assert last_green() == "1.2.4"


def test_a_run_that_is_continued_keeps_its_base(stand_in):
    set_last_green("1.0")
    for _ in range(2):
        nightly(OUT="out")
        assert base_flags("out") == ["--base", "returnn@1.0"]


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ({"STATUS": "1"}, 1),
        ({"STATUS": "2"}, 2),
        ({"STATUS": "3"}, 3),
        ({"STATUS": "137"}, 3),
        ({"NO_START": "1"}, 3),
        ({"INTERRUPT": ""}, 3),
        ({"REPORT_STATUS": "1"}, 3),
        ({"REPORT_STATUS": "3", "STATUS": "1"}, 1),
        ({"OUT": "good.case/out"}, 3),
        ({"SUMMARY": '{"cases": 0}'}, 0),
        ({"SHARD": "1/2"}, 0),
    ],
)
def test_a_red_or_incomplete_night_moves_nothing(stand_in, ending, status):
    set_last_green("1.0")
    nightly(status=status, **{"OUT": "out"} | ending)
    assert last_green() == "1.0"


@pytest.mark.parametrize(
    ("variable", "flag"), [("BASE", "--base"), ("BASE_PYTHON", "--base-python"), ("SINCE", "--since")]
)
def test_a_named_base_goes_before_the_last_green_night(stand_in, variable, flag):
    set_last_green("1.0")
    nightly(OUT="out", **{variable: "a b"})
    assert base_flags("out") == [flag, "a b"]
    assert last_green() == "1.2.3"


@pytest.mark.parametrize("target", ["impl", "torch-nested", "exec:worker"])
def test_other_targets_say_that_they_have_no_base(stand_in, target):
    nightly(OUT="out", TARGET=target)
    assert base_flags("out") == []
    assert "cannot be had by name" in Path("out/summary.md").read_text()
    assert last_green() is None


def test_only_a_checkout_without_edits_is_green_as_its_commit(stand_in):
    Path("checkout/returnn").mkdir(parents=True)
    Path("checkout/returnn/__init__.py").touch()
    nightly(OUT="no git", TARGET="returnn@checkout")
    assert last_green() is None

    commit = commit_all("checkout")
    variables = {"TARGET": "returnn@checkout", "SUMMARY": json.dumps({"target_commit": commit})}
    set_last_green(COMMIT)
    Path("checkout/returnn/new.py").touch()
    nightly(OUT="edited", **variables)
    assert base_flags("edited") == ["--since", COMMIT]
    assert last_green() == COMMIT

    Path("checkout/returnn/new.py").rename("checkout/elsewhere.py")
    nightly(OUT="clean", **variables)
    assert last_green() == commit


def test_a_merge_moves_it_once_all_shards_have_run_to_the_end(stand_in):
    nightly(OUT="1", SHARD="1/2")
    nightly("merge", "1", "2", OUT="one missing", status=3)
    nightly(OUT="2", SHARD="2/2", STATUS="3", status=3)
    nightly("merge", "1", "2", OUT="one broken", status=3)
    nightly(OUT="2", SHARD="2/2")
    nightly("merge", "1", "2", OUT="red", STATUS="1", status=1)
    nightly("merge", "1", "2", OUT="refused", STATUS="3", status=3)
    nightly("merge", "1", "2", OUT="no report", REPORT_STATUS="3", status=3)
    assert last_green() is None
    nightly("merge", "1", "2", OUT="green")
    assert last_green() == "1.2.3"


def test_the_summary_of_an_earlier_try_does_not_stand_in_for_a_failed_shard(stand_in):
    for shard in "12":
        nightly(OUT=f"shards/{shard}", SHARD=f"{shard}/2")
    nightly("merge", "shards", "shards/1", "shards/2", OUT="whole")
    LAST_GREEN.unlink()
    nightly(OUT="shards/2", SHARD="2/2", NO_START="3", status=3)
    nightly("merge", "shards/1", "shards/2", OUT="out", status=3)
    assert "shards/2 did not run to its end" in Path("out/summary.md").read_text()
    assert last_green() is None


@pytest.fixture
def submit(stand_in, monkeypatch):
    """This sbatch runs each job at once. Meanwhile releases come out, and another night moves the file."""
    executable(
        "sbatch",
        """#!/usr/bin/env bash
        echo "$@" >>sbatch.log
        flags=$*
        while [[ $1 == -* ]]; do shift; done
        if [[ $flags != *--array* ]]; then bash "$@"; echo $? >merge.status; exit; fi
        for task in ${TASKS:-1 2}; do
          SLURM_ARRAY_TASK_ID=$task bash "$@"
          echo 1.1 >"$LAST_GREEN"
        done
        """,
    )
    executable(
        "uv",
        """#!/usr/bin/env bash
        if [[ $2 == install ]]; then exec mkdir "$4"; fi
        echo >>look-ups
        echo "returnn==1.20261016.2364$(wc -l <look-ups)"
        """,
    )
    monkeypatch.setenv("PATH", f"{Path.cwd()}:{os.environ['PATH']}")
    monkeypatch.setenv("DIMFUZZ_CACHE", "cache")
    set_last_green("1.0")

    def run(*arguments, **variables):
        nightly("2", *arguments, program="ci/slurm/submit", OUT="out", **variables)
        return int(Path("merge.status").read_text())

    return run


def test_slurm_shards_share_the_base_of_their_submission(submit):
    assert submit() == 0
    assert base_flags("out/shards/1") == base_flags("out/shards/2") == ["--base", "returnn@1.0"]
    assert last_green() == "1.2.3"


def test_slurm_shards_share_one_look_up_even_if_submitted_again(submit):
    for _ in range(2):
        submit()
        for shard in "12":
            arguments = json.loads(Path("out/shards", shard, "arguments.json").read_text())
            assert arguments[:2] == ["--target", "returnn@1.20261016.023641"]
        shutil.rmtree("cache", ignore_errors=True)


def test_slurm_passes_flags_to_sbatch_and_to_fuzz(submit):
    submit("--partition=cpu", "--", "--python", "a b", TARGET="impl")
    assert base_flags("out/shards/2") == ["--python", "a b"]
    array, merge = Path("sbatch.log").read_text().splitlines()
    assert "--partition=cpu" in array and "--partition=cpu" in merge and "--python" not in merge


@pytest.mark.parametrize("ending", [{"TASKS": "1"}, {"NO_START": "3"}, {"INTERRUPT": ""}])
def test_the_slurm_merge_fails_for_an_unfinished_shard(submit, ending):
    assert submit(**ending) == 3
    assert last_green() == "1.1"


def statuses(out):
    return {finding["status"] for finding in summary(out)["findings"]}


@pytest.mark.slow
def test_the_bugs_of_the_last_green_release_are_old():
    release = BUGGY.removeprefix("returnn@")
    set_last_green(release)
    for shard in "12":
        nightly("--cases", "64", "--ops", "slice", TARGET=BUGGY, SHARD=f"{shard}/2", OUT=shard)
    LAST_GREEN.unlink()
    nightly("merge", "1", "2", OUT="out")
    assert summary("out")["base"]["version"] == last_green() == release
    assert statuses("out") == {"old"}
    assert "### Old" in Path("out/summary.md").read_text()


@pytest.mark.slow
def test_a_regression_keeps_the_nights_red_until_it_is_mended():
    copy_release(BUGGY, "checkout")
    green = commit_all("checkout")
    set_last_green(green)
    math = Path("checkout/returnn/frontend/math_.py")
    right = math.read_text()

    def night(out, status):
        nightly("--cases", "64", "--ops", "tanh", TARGET="returnn@checkout", OUT=out, status=status)

    math.write_text(right + "\n\ndef tanh(a):\n    return sigmoid(a)\n")
    commit_all("checkout")
    night("red", status=1)
    assert "regression" in statuses("red")
    assert "### Regressions" in Path("red/summary.md").read_text()
    assert last_green() == green

    math.write_text(right + "\n# Mended.\n")
    mended = commit_all("checkout")
    night("green", status=0)
    assert last_green() == mended
    assert not list(Path("checkout").rglob("__pycache__"))
