"""A run that did not finish, or checked too little, is never green."""

import os
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import (
    DIMFUZZ,
    DOUBLED_TANH,
    INPUTS,
    TANH,
    before_tanh,
    descendants,
    dimfuzz,
    edit,
    example_library,
    fuzz,
    summary,
)

HANG = before_tanh("import time", "open('hangs', 'a').write('.')", "time.sleep(3600)")


def shard(number):
    return ["fuzz", "--seed", "1", "--shard", f"{number}/2", "--out", str(number)]


def started(*arguments, until):
    run = subprocess.Popen([DIMFUZZ, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    while not until():
        assert run.poll() is None, run.communicate()
        time.sleep(0.02)
    return run


def has_cases(folder):
    return lambda: Path(folder, "summary.json").exists() and summary(folder)["cases"] > 0


def merged(status):
    return dimfuzz("merge", "--out", "all", "1", "2", status=status).stdout


def test_merge_with_a_shard_missing():
    dimfuzz(*shard(1), "--cases", 32, status=0)
    assert "Missing shards: 2/2" in dimfuzz("merge", "--out", "all", "1", status=3).stdout
    dimfuzz(*shard(2), "--cases", 32, status=0)
    merged(status=0)


@pytest.mark.parametrize(
    ("sent", "said"), [(signal.SIGKILL, "did not finish"), (signal.SIGTERM, "interrupted")]
)
def test_merge_with_a_shard_that_was_ended(sent, said):
    dimfuzz(*shard(1), "--cases", 32, status=0)
    run = started(*shard(2), "--time", "600", until=has_cases("2"))
    run.send_signal(sent)
    run.communicate()
    assert said in merged(status=3)
    dimfuzz("report", "all", "--junit", "r.xml", status=0)
    assert said in ElementTree.parse("r.xml").find("testcase/error").text
    dimfuzz(*shard(2), "--cases", 32, status=0)
    merged(status=0)


def test_merge_with_a_shard_whose_target_never_started():
    dimfuzz(*shard(1), "--cases", 32, status=0)
    dimfuzz(*shard(2), "--target", "exec:false", status=3)
    assert "before it saved anything" in merged(status=3)
    dimfuzz(*shard(2), "--cases", 32, status=0)
    merged(status=0)


def test_merge_with_a_shard_on_a_full_disk():
    def fill_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    dimfuzz(*shard(1), "--cases", 32, status=0)
    command = [DIMFUZZ, *shard(2), "--cases", "32"]
    assert (
        subprocess.run(command, preexec_fn=fill_disk, restore_signals=False, capture_output=True).returncode
        == 2
    )
    assert "did not finish" in merged(status=3)


def test_merge_with_an_unshrunk_failure():
    for number in (1, 2):
        dimfuzz(*shard(number), "--cases", 32, status=0)
    failure = '{"op": "tanh", "kind": "crashed", "step": 1, "detail": "", "setup": "", "seconds": 1}'
    Path("2/unshrunk/a.case").write_text(f"# unshrunk: {failure}\n{TANH}")
    assert "left 1 failure in unshrunk/" in merged(status=3)


def test_a_run_that_skips_nearly_all_steps():
    target = example_library("library")
    refuse = 'if call.op not in OPS or call.op != "tanh" or call.args[0].array.size != 1:'
    edit("library/adapter.py", "if call.op not in OPS:", refuse)
    assert "below --min-checked 0.1" in fuzz(target, status=3).stderr
    dimfuzz("merge", "--out", "all", "out", status=3)
    fuzz(target, "--min-checked", 0.001, out="lower", status=0)
    dimfuzz("merge", "--out", "all-lower", "lower", status=0)


def test_known_cases_that_have_all_become_untestable():
    Path("known").mkdir()
    Path("known/a.case").write_text(TANH.replace("tanh", "exp"))
    flags = [example_library("library"), "--known", "known"]
    assert "0 of 1 known case" in fuzz(*flags, cases=32, status=3).stderr
    dimfuzz("merge", "--out", "all", "out", status=3)
    fuzz(*flags, "--min-checked", 0, cases=32, status=0)


@pytest.mark.parametrize("share", ["2", "-1", "nan", "10%"])
def test_a_bad_share(share):
    assert "from 0 to 1" in dimfuzz("fuzz", "--min-checked", share, status=2).stderr


def test_an_expect_that_is_skipped():
    target = example_library("library")
    edit("library/adapter.py", '"tanh", ', "")
    case = INPUTS / "skipped_expect.case"
    said = dimfuzz("replay", "--target", target, case, status=3).stdout
    assert "line 5: the adapter for padded has no tanh" in said
    dimfuzz("minimize", "--target", target, case, status=3)


@pytest.mark.parametrize("engine", ["random", "libfuzzer"])
@pytest.mark.slow
def test_a_hang_is_waited_for_once_when_time_is_up(engine):
    target = example_library("library", HANG)
    dimfuzz(
        "fuzz", "--target", target, "--engine", engine, "--time", 3, "--seed", 1, "--out", "out", status=1
    )
    [finding] = summary("out")["findings"]
    assert (finding["signature"], finding["where"][0]["function"]) == ("tanh: timeout", "tanh")
    assert Path("hangs").read_text() == "."
    assert not list(Path("out/unshrunk").iterdir())


@pytest.mark.slow
def test_sigterm_ends_a_run_that_hangs():
    flags = ["--target", example_library("library", HANG), "--time", "600", "--seed", "1", "--out", "out"]
    run = started("fuzz", *flags, until=Path("hangs").exists)
    run.terminate()
    run.communicate()
    assert (run.returncode, Path("hangs").read_text()) == (1, ".")
    assert [finding["kind"] for finding in summary("out")["findings"]] == ["timeout"]


@pytest.mark.parametrize("engine", ["random", "libfuzzer"])
@pytest.mark.parametrize("is_python", [False, True])
def test_sigterm_to_every_process_is_a_clean_end(engine, is_python):
    target = example_library("library") if is_python else "impl"
    flags = ["--target", target, "--engine", engine, "--time", "600", "--seed", "1", "--out", "out"]
    run = started("fuzz", *flags, until=has_cases("out"))
    for child in descendants(run.pid):
        os.kill(child, signal.SIGTERM)
    time.sleep(0.3)  # in which a death would be seen
    run.terminate()
    said, _ = run.communicate()
    assert (run.returncode, summary("out")["findings"]) == (0, [])
    assert "Interrupted" in said


@pytest.mark.parametrize(
    "command", [["fuzz", "--cases", 1, "--seed", 1, "--out", "mine"], ["merge", "--out", "mine", "1"]]
)
def test_a_page_of_the_users_is_not_replaced(command):
    dimfuzz(*shard(1), "--cases", 1, status=0)
    Path("mine").mkdir()
    Path("mine/report.html").write_text("<title>Coverage</title>")
    assert "move it, or use another folder" in dimfuzz(*command, status=2).stderr
    assert {file.name: file.read_text() for file in Path("mine").iterdir()} == {
        "report.html": "<title>Coverage</title>"
    }


@pytest.mark.parametrize(
    "command", [["replay", "good.case"], ["export", "--to", "gtest", "good.case"], ["ops"], ["--version"]]
)
def test_output_to_a_full_disk(command):
    with open("/dev/full", "w") as full:
        done = subprocess.run([DIMFUZZ, *command], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, "make room" in done.stderr) == (2, True)


def test_a_deleted_finding_is_a_warning_and_still_counts():
    target = example_library("library", DOUBLED_TANH)
    fuzz(target, status=1)
    shutil.rmtree("out/findings")
    for command, status in [
        (["report", "out", "--junit", "r.xml"], 0),
        (["accept", "--known", "known", "out"], 0),
        (["merge", "--out", "all", "out"], 1),
    ]:
        assert "warning: The case of 'tanh: wrong-value' is lost" in dimfuzz(*command, status=status).stderr
    assert not list(Path("known").iterdir())
    fuzz(target, status=1)
    assert Path("out/findings/tanh-wrong-value.case").exists()


@pytest.mark.slow
def test_an_accepted_hang_is_silent():
    command = ["fuzz", "--target", example_library("library", HANG), "--time", 1, "--seed", 1]
    dimfuzz(*command, "--out", "first", status=1)
    dimfuzz("accept", "--known", "known", "first", status=0)
    dimfuzz(*command, "--known", "known", "--out", "second", status=0)


def test_a_setup_that_cannot_be_had():
    target = example_library("library")
    broken = (
        '    setups = ("other",)\n\n    def set_up(self, setup):\n        assert not setup\n\n    def is_dim('
    )
    edit("library/adapter.py", "    def is_dim(", broken)
    assert (
        "with other: our adapter failed"
        in dimfuzz("replay", "--target", target, "tanh.case", status=3).stdout
    )
    assert "other steps could be checked" in fuzz(target, "--known", "tanh.case", cases=1024, status=3).stderr
    assert summary("out")["known"][0]["status"] == "skipped"
