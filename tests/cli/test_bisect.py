"""`bisect` on releases, and on a checkout whose commits are made of releases."""

import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import BUGGY, CORPUS, dimfuzz, fuzz, installed

CASE = CORPUS / "packing/masked_scatter_backup_order.case"


def git(*arguments):
    identity = ["-c", "user.name=dimfuzz", "-c", "user.email=dimfuzz@localhost"]
    return subprocess.check_output(["git", "-C", "a checkout", *identity, *arguments], text=True)


def commit(target, subject, last_line="pass"):
    package = Path("a checkout/returnn")
    shutil.rmtree(package, ignore_errors=True)
    shutil.copytree(Path(installed(target)[0], "returnn"), package, ignore=shutil.ignore_patterns("*.pyc"))
    with open(package / "__init__.py", "a") as file:
        print(f"{last_line}  # {subject}", file=file)
    git("add", "--all")
    git("commit", "--quiet", "--message", subject)


@pytest.mark.slow
def test_names_the_fix_past_a_broken_commit_and_leaves_the_tree_alone():
    Path("a checkout").mkdir()
    git("init", "--quiet")
    commit(BUGGY, "Start")
    commit(BUGGY, "Break the import", "raise ImportError")
    commit(BUGGY, "Mend the import")
    commit("returnn@1.20260105.192646", "Fix the bug")
    Path("a checkout/returnn/__init__.py").write_text("work in progress")

    done = dimfuzz("bisect", "--target", "returnn@a checkout", CASE, status=0)
    fixed, bad = done.stdout.splitlines()
    assert fixed.startswith("First fixed commit") and fixed.endswith("Fix the bug")
    assert bad.endswith("Mend the import")
    assert "skipped: ImportError" in done.stderr
    assert git("status", "--short") == " M returnn/__init__.py\n"

    done = dimfuzz(
        "bisect", "--target", "returnn@a checkout", "--from", "HEAD~2", "--to", "HEAD~", CASE, status=3
    )
    assert "fails on all that can run it" in done.stdout


def test_a_range_of_releases_is_checked():
    assert "neither a release" in dimfuzz("bisect", "--from", "1.2", CASE, status=2).stderr
    backwards = ["--from", "1.20260105.192646", "--to", "1.20250119.205709"]
    assert "--from is the older end" in dimfuzz("bisect", *backwards, CASE, status=2).stderr


def test_both_spellings_of_a_release_are_one():
    ends = ["--from", "1.20261016.023644", "--to", "1.20261016.23644"]
    assert "no two versions in that range" in dimfuzz("bisect", *ends, CASE, status=2).stderr


def test_a_known_case_may_spell_its_release_as_pypi_does():
    Path("known").mkdir()
    Path("known/bug.case").write_text("# seen on: returnn 1.20261016.23644\n" + Path("good.case").read_text())
    done = fuzz("returnn@1.20261016.023644", "--known", "known", "--ops", "tanh", cases=4, status=0)
    assert "another version" not in done.stdout + done.stderr
