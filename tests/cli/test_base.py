"""`--base`, `--base-python` and `--since`."""

import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import (
    BUGGY,
    DOUBLED_TANH,
    TANH,
    UNMASKED_SUM,
    checkout_of,
    dimfuzz,
    edit,
    example_library,
    findings,
    fuzz,
    git,
    line_of,
    replay,
    summary,
)


def ops(folder, status):
    return {finding["op"] for finding in findings(folder, status)}


def test_only_a_regression_is_red_and_an_old_bug_is_counted():
    base = example_library("base", UNMASKED_SUM)
    target = example_library("target", UNMASKED_SUM, DOUBLED_TANH)
    said = fuzz(target, "--base", base, status=1).stdout
    assert (ops("out", "regression"), ops("out", "changed"), ops("out", "old")) == (
        {"tanh"},
        set(),
        {"reduce_sum"},
    )
    assert "= tanh(" in said
    assert summary("out")["old_failures"]["reduce_sum: wrong-value"] > 1
    assert (
        f"Changed lines that were run (1):\n  padded.py: {line_of('target/padded.py', 'np.tanh')}\n" in said
    )

    report = dimfuzz("report", "out", "--junit", "r.xml", status=0).stdout
    assert "tanh" in report.partition("### Regressions")[2].partition("### Old")[0]
    assert "reduce_sum" in report.partition("### Old")[2]
    failed = [
        case.get("name") for case in ElementTree.parse("r.xml").iter("testcase") if case.findall("failure")
    ]
    assert failed == [finding["signature"] for finding in findings("out", "regression")]

    assert "No regressions." in fuzz(base, "--base", base, out="same", status=0).stdout
    assert "cannot take those on" in fuzz(target, "--base", target, status=2).stderr
    fuzz(target, out="alone", cases=32, status=1)
    assert "cannot be merged" in dimfuzz("merge", "--out", "all", "out", "alone", status=2).stderr


def test_a_merge_with_an_unshrunk_failure_is_not_green():
    target = example_library("target")
    fuzz(target, "--base", target, cases=32, status=0)
    note = '# unshrunk: {"op":"tanh","kind":"wrong-value","step":1,"detail":"","setup":"","seconds":0}\n'
    Path("out/unshrunk/left.case").write_text(note + TANH)
    dimfuzz("merge", "--out", "all", "out", status=3)


def test_a_bug_that_is_wrong_in_another_way_is_listed_and_green():
    base = example_library("base", ("np.tanh(a.array)", "3 * np.tanh(a.array)"))
    target = example_library("target", DOUBLED_TANH)
    said = fuzz(target, "--base", base, status=0).stdout
    assert "tanh: wrong-value" in said.partition("in another way:\n")[2]
    assert "= tanh(" not in said, "only a regression is printed in full"
    assert ops("out", "changed") == {"tanh"}
    dimfuzz("merge", "--out", "all", "out", status=0)
    assert summary("all")["findings"] == summary("out")["findings"]


def test_replay_gives_the_worst_status_of_a_case():
    Path("both.case").write_text(
        TANH + "n = dim(2)\nw = tensor([n], 'int32', [1, 2])\ncumsum(w, spatial_dim=n)"
    )
    base = example_library("base", DOUBLED_TANH)
    target = example_library("target", DOUBLED_TANH, ("source.array.cumsum", "(-source.array).cumsum"))
    assert replay("--target", target, "--base", base, "tanh.case", status=0)[0]["status"] == "old"
    (both,) = replay("--target", target, "--base", base, "both.case", status=1)
    assert (both["op"], both["status"]) == ("cumsum", "regression")


def test_an_op_that_is_gone_is_a_regression_and_a_new_one_is_not():
    whole, lacking = example_library("whole"), example_library("lacking")
    edit("lacking/adapter.py", '"tanh", ', "")
    fuzz(lacking, "--base", whole, cases=32, status=1)
    (finding,) = findings("out", "regression")
    assert finding["signature"] == "tanh: missing"
    for case in (Path("out", finding["case"]), "tanh.case"):
        assert replay("--target", lacking, "--base", whole, case, status=1)[0]["status"] == "regression"
    fuzz(whole, "--base", lacking, cases=32, out="new", status=0)


def test_the_run_is_aimed_and_says_which_lines_it_did_not_reach():
    unreached = "def cumsum(", "def unused() -> int:\n    return 1\n\n\ndef cumsum("
    target = example_library("target", ("np.tanh(a.array)", "+np.tanh(a.array)"), unreached)
    said = fuzz(target, "--base", example_library("base"), cases=1500, status=0).stdout
    assert "Changed lines that were not run" in said
    change = summary("out")["change"]
    assert [each["line"] for each in change["run"]] == [line_of("target/padded.py", "np.tanh")]
    assert line_of("target/padded.py", "return 1") in [each["line"] for each in change["not_run"]]
    steps = {op: counts["steps"] for op, counts in summary("out")["ops"].items()}
    assert steps["tanh"] > sum(steps.values()) / 2
    assert all(steps[op] > 100 for op in ("cumsum", "reduce_sum", "softmax"))


@pytest.mark.parametrize("engine", ["random", "libfuzzer"])
@pytest.mark.slow
def test_any_target_can_be_the_base_and_an_unaimed_run_says_so(engine):
    target = example_library("target", DOUBLED_TANH)
    base = {"random": "impl", "libfuzzer": example_library("base")}[engine]
    said = fuzz(target, "--base", base, "--engine", engine, cases=64, status=1).stdout
    assert "The run was not aimed" in said
    assert "tanh: wrong-value" in [finding["signature"] for finding in findings("out", "regression")]


@pytest.mark.parametrize("command", [["fuzz", "--cases", 1], ["replay", "good.case"]])
def test_a_base_that_does_not_start(command):
    assert "the base cannot be run" in dimfuzz(*command, "--base", "exec:false", status=3).stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--since", "HEAD"], "returnn@PATH"),
        (["--since", "HEAD", "--base", "impl"], "excludes"),
        (["--base-python", "python3"], "--base exec:COMMAND"),
        (["--base", "retrunn"], "did you mean 'returnn'?"),
    ],
)
def test_bad_usage_names_its_cause(flags, cause):
    assert cause in dimfuzz("fuzz", *flags, status=2).stderr


@pytest.mark.slow
def test_since_counts_uncommitted_edits_and_leaves_the_tree_alone():
    target = checkout_of(BUGGY, "checkout")
    with open("checkout/returnn/frontend/math_.py", "a") as source:
        source.write("\n\ndef tanh(a):\n    return a\n")
    before = git("checkout", "status", "--porcelain", "--ignored")
    fuzz(target, "--since", "HEAD", "--ops", "tanh,slice", cases=64, status=1)
    assert (ops("out", "regression"), "slice" in ops("out", "old")) == ({"tanh"}, True)
    assert git("checkout", "status", "--porcelain", "--ignored") == before
    assert summary("out")["change"]["other_files"] == []
    git("checkout", "commit", "-qam", "Break tanh")
    fuzz(target, "--since", "HEAD", "--ops", "tanh,slice", cases=64, out="later", status=0)


def test_base_python_compares_two_installations():
    Path("other").mkdir()
    patch = "import sys\nif 'worker' in sys.orig_argv[1]:\n    import torch\n    torch.tanh = torch.sin\n"
    Path("other/sitecustomize.py").write_text(patch)
    python = Path("other/python").absolute()
    python.write_text(f'#!/bin/sh\nPYTHONPATH="{python.parent}" exec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    flags = ["--target", BUGGY, "--python", python, "tanh.case"]
    assert replay(*flags, "--base-python", sys.executable, status=1)[0]["status"] == "regression"
    assert replay(*flags, "--base", BUGGY, status=0)[0]["status"] == "old"
