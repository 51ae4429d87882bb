"""RETURNN's packed storage, static shapes and behavior versions, and the flags that choose a mode."""

from pathlib import Path

import pytest
from conftest import BUGGY, NEWEST, checkout_of, dimfuzz, edit, fuzz, replay, summary
from test_export import export, failing, run_tests

SEQUENCES = """batch = dim(2)
lens = tensor([batch], "int32", [1, 3])
time = dim(lens{dim})
x = tensor([batch, time], "float32", [[1], [2, 3, 4]], pad=99, requires_grad=True{tensor})
"""
SUM_OF_SQUARES = """squares = mul(x, x)
y = reduce_sum(squares, axis=time)
expect(y, [batch], [1, 29])
g = gradient(y, x)
expect(g, [batch, time], [[2], [4, 6, 8]])
"""
STORAGES = {
    "dense": ("", ", packed=True"),
    "gaps": ("", ', packed="gap=2, align=2"'),
    "bounded": ("", ', packed="gap=1, spare=3"'),
    "capacity": (', capacity="+2"', ""),
    "both": (', capacity="+2"', ', packed="gap=1"'),
}
PACKED_SOFTMAX = """batch = dim(1)
lens = tensor([batch], "int32", [2])
time = dim(lens)
x = tensor([batch, time], "float32", [[-1e9, -1e9]], packed=True)
y = softmax(x, axis=time)
"""
STATIC_MERGE = """a = dim(2)
size = tensor([], "int32", 1)
b = dim(size, capacity="+2")
x = tensor([a, b], "float32", [[1], [2]])
y, merged = merge_dims(x, dims=[a, b])
"""


def write_cases(cases):
    Path("cases").mkdir()
    for name, text in cases.items():
        Path(f"cases/{name}.case").write_text(text)


def stored_as(storage):
    dim, tensor = STORAGES[storage]
    return SEQUENCES.format(dim=dim, tensor=tensor)


@pytest.mark.slow
def test_values_and_gradients_are_checked_and_exported_in_each_storage():
    passing = {name: stored_as(name) + SUM_OF_SQUARES for name in STORAGES}
    write_cases(passing | {"softmax": PACKED_SOFTMAX, "merge": STATIC_MERGE})
    verdicts = {Path(line["file"]).stem: line for line in replay("cases", "--target", NEWEST, status=1)}
    assert [verdicts[name]["verdict"] for name in passing] == ["pass"] * len(passing)
    assert verdicts["softmax"]["signature"] == "softmax: wrong-value: packed, ragged"
    assert verdicts["merge"]["signature"] == "merge_dims: wrong-size: capacity, dynamic"

    export("pytest", NEWEST, "cases")
    outcomes = run_tests("tests", NEWEST)
    assert len(outcomes) == len(verdicts)
    assert failing(outcomes) == {"softmax", "merge"}
    assert all(outcomes[name].startswith(("assert", "AssertionError")) for name in failing(outcomes))


def test_the_need_says_what_makes_the_case_pass():
    Path("a.case").write_text(PACKED_SOFTMAX)
    assert (
        "needs: packed (passes when x is padded)"
        in dimfuzz("replay", "--target", NEWEST, "a.case", status=1).stdout
    )


@pytest.mark.slow
def test_a_plain_run_draws_both_and_dims_without_names():
    fuzz(NEWEST, "--ops", "softmax,merge_dims,relative_positional_encoding", status=1, cases=700)
    needs = {(finding["op"], need) for finding in summary("out")["findings"] for need in finding["needs"]}
    assert {
        ("softmax", "packed"),
        ("merge_dims", "capacity"),
        ("relative_positional_encoding", "name"),
    } <= needs


def test_what_depends_on_the_storage_by_design_is_a_skip():
    unmasked = "y = reduce_sum(x, axis=time, use_mask=False)\n"
    write_cases(
        {
            "gaps": stored_as("gaps") + unmasked,
            "capacity": stored_as("capacity") + unmasked,
            "out_dim": stored_as("capacity")
            + 'other = dim(lens, capacity="+1")\ny, _ = replace_dim(x, in_dim=time, out_dim=other)\n',
            "declined": stored_as("dense") + "y = cumsum(x, spatial_dim=batch)\n",
        }
    )
    assert [line["verdict"] for line in replay("cases", "--target", NEWEST, status=3)] == ["skip"] * 4


def test_a_capacity_below_the_largest_size_is_a_finding():
    target = checkout_of(NEWEST, "mine")
    Path("a.case").write_text(
        'size = tensor([], "int32", 2)\na = dim(size, capacity="+0")\nb = dim_add(a, a)\n'
    )
    replay("a.case", "--target", target, status=0)
    edit(
        "mine/returnn/tensor/_dim_extra.py",
        "        self.capacity = res\n        return res",
        "        self.capacity = res - 1\n        return res - 1",
    )
    assert (
        "got capacity 3, want at least 4" in dimfuzz("replay", "--target", target, "a.case", status=1).stdout
    )


@pytest.mark.slow
def test_the_behavior_version_is_the_newest_unless_one_is_chosen():
    exporting = ["export", "--to", "pytest", "--target", NEWEST, "tanh.case"]
    assert "BehaviorVersion.set(38)" in dimfuzz(*exporting, status=0).stdout
    assert "BehaviorVersion.set(21)" in dimfuzz(*exporting, "--behavior-version", 21, status=0).stdout
    error = dimfuzz("replay", "--target", BUGGY, "--behavior-version", 30, "tanh.case", status=3).stderr
    assert "--behavior-version 30: the newest in RETURNN" in error


@pytest.mark.slow
def test_a_folder_keeps_to_one_mode():
    flags = ["--ops", "merge_dims", "--behavior-version", 30]
    done = fuzz(NEWEST, *flags, status=1, cases=64)
    assert summary("out")["mode"] == {"backend": "", "behavior_version": 30}
    assert "--behavior-version 30" in done.stdout
    assert "at behavior version 30" in fuzz(NEWEST, "--ops", "merge_dims", status=2, cases=64).stderr


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--backend", "jax"], "--backend jax is for --target returnn"),
        (["--target", "returnn", "--backend", "compile"], "--backend compile is for --target torch-nested"),
        (["--target", "torch-nested", "--behavior-version", "30"], "is for --target returnn"),
        (["--target", "returnn", "--backend", "numpy"], "numpy not in"),
    ],
)
def test_a_mode_that_the_target_lacks_is_bad_usage(flags, words):
    assert words in dimfuzz("replay", *flags, "tanh.case", status=2).stderr
