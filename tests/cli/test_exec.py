"""`--target exec:COMMAND`, with the example adapter and with workers that misbehave."""

import shutil
from pathlib import Path

import pytest
from conftest import ROOT, dimfuzz, edit, summary

FUZZ = [
    "fuzz",
    "--target",
    "exec:python3 'my library/adapter.py'",
    "--cases",
    1000,
    "--seed",
    1,
    "--out",
    "out",
]


@pytest.fixture
def library():
    shutil.copytree(ROOT / "examples/numpy-adapter", "my library", ignore=shutil.ignore_patterns("*.pyc"))
    return Path("my library/padded.py")


def test_the_example_library_has_no_finding(library):
    dimfuzz(*FUZZ, status=0)
    assert all(summary("out")["ops"][op]["steps_checked"] > 100 for op in ("reduce_sum", "softmax"))


def test_a_skipped_mask_in_it_is_found(library):
    library.write_text(library.read_text().replace("source.masked(dims, 0)", "source.array"))
    dimfuzz(*FUZZ, status=1)
    assert {(each["op"], each["kind"]) for each in summary("out")["findings"]} == {
        ("reduce_sum", "wrong-value")
    }


@pytest.mark.parametrize(
    ("worker", "fault"),
    [
        ("echo garbage", 'not JSON, in the line "garbage"'),
        ("printf '{\"welcome'", "exit status 0 after half a line"),
        ("yes '{\"step\": 0}'", "the answer to hello is not a welcome"),
        ("cat /dev/zero", "a line of over 256 MiB"),
        ("true", "did not start: exit status 0"),
        ("no-such-program", "no-such-program: not found"),
    ],
)
def test_a_faulty_worker_gets_a_message_that_names_the_fault(worker, fault):
    assert fault in dimfuzz("replay", "--target", f"exec:{worker}", "good.case", status=3).stderr


def test_a_silent_worker(monkeypatch):
    monkeypatch.setenv("DIMFUZZ_START_SECONDS", "1")
    assert (
        "no answer within 1 s"
        in dimfuzz("replay", "--target", "exec:sleep 600", "good.case", status=3).stderr
    )


def test_replay_starts_one_process_a_setup_for_many_cases(library):
    set_up = "    setups = ('other',)\n\n"
    set_up += "    def set_up(self, setup):\n        print(repr(setup), file=open('starts', 'a'))\n\n"
    edit("my library/adapter.py", "    def is_dim", set_up + "    def is_dim")
    assert "10 passed" in dimfuzz("replay", *FUZZ[1:3], *["tanh.case"] * 10, status=0).stdout
    assert Path("starts").read_text().split() == ["''", "'other'"]
