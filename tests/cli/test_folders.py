"""The output folder, and the commands and script that make a night of it."""

import os
import random
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import BUGGY, CORPUS, DIMFUZZ, ROOT, descendants, dimfuzz, git, summary

FLAGS = ["--target", BUGGY, "--ops", "masked_scatter,slice", "--seed", "1"]


def signatures(*folders):
    return {finding["signature"] for folder in folders for finding in summary(folder)["findings"]}


def contents(folder):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    folders = [tmp_path_factory.mktemp("shard") for _ in range(2)]
    for number, folder in enumerate(folders, 1):
        dimfuzz("fuzz", *FLAGS, "--cases", 96, "--shard", f"{number}/3", "--out", folder, status=1)
    return folders


def test_the_default_folder_is_no_change_to_a_checkout():
    Path("checkout").mkdir()
    os.chdir("checkout")
    git(".", "init", "--quiet")
    dimfuzz("fuzz", "--cases", 32, "--seed", 1, status=0)
    assert summary("dimfuzz-out/seed-1")["cases"] == 32
    assert git(".", "status", "--porcelain") == ""


def test_merge_joins_shards_and_names_the_missing_one(shards):
    assert "Missing shards: 3/3 of seed 1" in dimfuzz("merge", "--out", "all", *shards, status=1).stdout
    assert summary(shards[0])["elements"] != summary(shards[1])["elements"]
    assert summary("all")["cases"] == 192
    assert signatures("all") == signatures(*shards)
    once = contents("all")
    dimfuzz("merge", "--out", "all", *reversed(shards), status=1)
    assert contents("all") == once


def test_a_folder_takes_no_run_on_another_target(shards):
    before = contents(shards[0])
    assert "has findings on returnn" in dimfuzz("fuzz", "--out", shards[0], "--cases", 1, status=2).stderr
    assert contents(shards[0]) == before


def test_accepted_findings_are_silent_and_no_other_library_fixes_them(shards):
    dimfuzz("accept", "--known", "known", shards[0], status=0)
    assert "Accepted 0 findings" in dimfuzz("accept", "--known", "known", shards[0], status=0).stdout
    dimfuzz("fuzz", *FLAGS, "--cases", 96, "--shard", "1/3", "--known", "known", "--out", "again", status=0)
    assert {each["status"] for each in summary("again")["known"]} == {"failing"}
    said = dimfuzz("fuzz", "--known", "known", "--cases", 8, "--seed", 1, "--out", "other", status=0).stdout
    assert "Recorded on another library, returnn 1.20250119.205709" in said
    assert {each["status"] for each in summary("other")["known"]} == {"passing"}


def test_the_same_folder_goes_on_with_the_next_cases():
    for _ in range(2):
        dimfuzz("fuzz", "--seed", 1, "--cases", 64, "--out", "parts", status=0)
    dimfuzz("fuzz", "--seed", 1, "--cases", 128, "--out", "whole", status=0)
    assert summary("parts")["ops"] == summary("whole")["ops"]


def is_running(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


@pytest.mark.slow
def test_kills_lose_no_finding_and_leave_no_worker():
    moments = random.Random(1)
    kept = set()
    for _ in range(int(os.environ.get("DIMFUZZ_KILLS", 3))):
        command = [DIMFUZZ, "fuzz", "--target", BUGGY, "--time", "600", "--seed", "1", "--out", "out"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as run:
            printed = [run.stdout.readline()]
            workers = descendants(run.pid)
            assert "another run is using" in dimfuzz("fuzz", "--out", "out", status=2).stderr
            time.sleep(moments.random())
            run.kill()
            printed += run.stdout
        dimfuzz("report", "out", status=0)
        listed = {f"out/{finding['case']}" for finding in summary("out")["findings"]}
        kept |= {line.split()[-1] for line in printed if line.startswith("  replay: ")}
        assert kept and kept <= listed
        kept = listed
        deadline = time.monotonic() + 60
        while any(map(is_running, workers)):
            assert time.monotonic() < deadline, "a worker has outlived its run"
            time.sleep(0.05)


def test_a_full_disk_leaves_the_folder_whole(shards):
    def without_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    shutil.copytree(shards[0], "out")
    command = [DIMFUZZ, "merge", "--out", "out", shards[1]]
    done = subprocess.run(
        command, preexec_fn=without_room, restore_signals=False, capture_output=True, text=True
    )
    assert (done.returncode, "cannot write" in done.stderr) == (2, True)
    assert signatures("out") == signatures(shards[0])
    dimfuzz("merge", "--out", "out", shards[1], status=1)
    assert signatures("out") == signatures(*shards)


def nightly(*arguments, **variables):
    environment = os.environ | {"JOBS": "1", "SEED": "1"} | variables
    return subprocess.run([ROOT / "ci/nightly", *arguments], env=environment, capture_output=True).returncode


def test_the_nightly_script_keeps_a_corpus_and_merges():
    Path("known").mkdir()
    shutil.copy(CORPUS / "encoding/cache_dead_dim.case", "known")
    flags = ["--cases", "64", "--engine", "libfuzzer"]
    assert nightly(*flags, SHARD="1/2", OUT="a b/1", CORPUS="kept", KNOWN="known") == 0
    assert list(Path("kept").glob("*/inputs/*"))
    assert nightly("merge", "a b/1", "a b/2", OUT="all") == 3
    assert "0 new, 0 known, 1 fixed" in Path("all/summary.md").read_text()
    assert "Missing shards: 2/2" in ElementTree.parse("all/junit.xml").find("testcase/error").get("message")
    assert nightly("merge", "a b/2", OUT="none") == 3


def test_the_nightly_script_fails_on_a_new_finding():
    assert nightly("--cases", "64", "--ops", "slice", TARGET=BUGGY, KNOWN="", OUT="out") == 1
    assert "### New" in Path("out/summary.md").read_text()
