"""The line at fault, the groups, and the severity of findings."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import (
    DOUBLED_TANH,
    before_tanh,
    dimfuzz,
    example_library,
    findings,
    fuzz,
    line_of,
    replay,
    summary,
)

#: In code that `reduce_sum` and `softmax` share, and that only ragged inputs reach.
WIDE_MASK = "places < dim.size", "places <= dim.size"
REVERSED_CUMSUM = "source.array.cumsum(", "(-source.array).cumsum("


def place(text, function):
    return {"file": "padded.py", "line": line_of("library/padded.py", text), "function": function}


def groups(folder):
    members = {}
    for finding in findings(folder, "regression"):
        members.setdefault(finding["group"], set()).add(finding["op"])
    return sorted(map(sorted, members.values()))


def test_an_exception_gives_the_traceback():
    target = example_library("library", ("array = self.array\n", "array = self.array[1, 2, 3]\n"))
    [verdict] = replay("--target", target, "good.case", status=1)
    assert verdict["where"] == [place("[1, 2, 3]", "Batch.masked"), place("total =", "reduce_sum")]


def test_a_crash_gives_the_stack():
    target = example_library("library", before_tanh("import os", "os.abort()"))
    assert replay("--target", target, "tanh.case", status=1)[0]["where"][0] == place("os.abort", "tanh")


def test_without_a_base_the_lines_of_ragged_cases_come_first():
    fuzz(example_library("library", WIDE_MASK), status=1)
    silent = [each for each in summary("out")["findings"] if each["kind"] == "wrong-value"]
    assert {each["op"] for each in silent} == {"reduce_sum", "softmax"}
    assert all("Batch.masked" in [each["function"] for each in finding["where"][:3]] for finding in silent)
    assert {each["severity"] for each in silent} == {"major"}


def test_each_edit_is_one_group_across_the_ops_that_call_it():
    base = example_library("base")
    said = fuzz(
        example_library("library", WIDE_MASK, DOUBLED_TANH, REVERSED_CUMSUM), "--base", base, status=1
    ).stdout
    assert groups("out") == [["cumsum"], ["reduce_sum", "softmax", "tensor"], ["tanh"]]
    assert "3 groups of" in said
    by_op = {finding["op"]: finding for finding in findings("out", "regression")}
    assert by_op["softmax"]["where"][0] == place(WIDE_MASK[1], "Batch.masked")
    assert by_op["softmax"]["where_evidence"] == "passes when this change is undone"
    dimfuzz("merge", "--out", "all", "out", status=1)
    assert summary("all")["findings"] == summary("out")["findings"]


def test_a_harmless_change_that_the_case_runs_is_cleared():
    harmless = "array = self.array\n", "array = self.array.copy()\n"
    fuzz(
        example_library("library", harmless, ("masked(dims, 0).sum(", "masked(dims, 0).prod(")),
        "--base",
        example_library("base"),
        status=1,
    )
    assert findings("out", "regression")[0]["where"][0] == place("total =", "reduce_sum")


def test_a_change_is_undone_behind_a_cache_and_beside_a_dead_proxy():
    helpers = "import functools, weakref\nGONE = weakref.proxy(Dim(0))\n"
    helpers += "@functools.cache\ndef gain():\n    return 1\n"
    edits = [("def tanh(", helpers + "def tanh("), ("np.tanh(a.array)", "gain() * np.tanh(a.array)")]
    target = example_library("library", *edits, ("return 1\n", "return 2\n"))
    [verdict] = replay("--target", target, "--base", example_library("base", *edits), "tanh.case", status=1)
    assert verdict["where"][0] == place("return 2", "gain")


def test_a_worker_that_breaks_down_under_inspection_loses_no_finding():
    target = example_library(
        "library", DOUBLED_TANH, ("import numpy as np\n", "import numpy as np, sys\ndel sys.settrace\n")
    )
    done = fuzz(target, cases=32, status=1)
    assert "cannot tell where 'tanh: wrong-value' points to" in done.stderr


def test_the_place_is_shown_everywhere(monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(Path.cwd()))
    target = example_library("library", DOUBLED_TANH)
    line = line_of("library/padded.py", DOUBLED_TANH[1])
    annotation = f"\n::error file=library/padded.py,line={line},title=dimfuzz%3A tanh%3A wrong-value::"
    shown = [
        fuzz(target, "--base", example_library("base"), status=1).stdout,
        dimfuzz("replay", "--target", target, "tanh.case", status=1).stdout,
    ]
    assert all(annotation in text for text in shown)
    shown += [
        dimfuzz("report", "out", "--junit", "r.xml", status=0).stdout,
        Path("out/report.html").read_text(),
        ElementTree.parse("r.xml").find("testcase/failure").text,
    ]
    assert all(f"padded.py:{line} in tanh" in text for text in shown)


@pytest.mark.parametrize(
    ("value", "fault", "severity"),
    [
        ("[1, 2]", "return a", "major"),
        ("[1, 2]", "a = Batch(a.dims, a.array * (1 + 1e-8))", "minor"),
        ("[nan, 2]", "a = Batch(a.dims, np.nan_to_num(a.array))", "minor"),
        ("[]", "a.array.max()", "minor"),
    ],
)
def test_severity(value, fault, severity):
    size = value.count(",") * 2
    Path("a.case").write_text(f'n = dim({size})\nx = tensor([n], "float64", {value})\ny = tanh(x)\n')
    target = example_library("library", before_tanh(fault))
    assert replay("--target", target, "a.case", status=1)[0]["severity"] == severity


def test_many_findings_fit_a_screen():
    lines = [f"if a.array.size == {size}: raise ValueError('{'x' * size}')" for size in range(1, 25)]
    said = fuzz(example_library("library", before_tanh(*lines)), "--ops", "tanh", cases=1000, status=1).stdout
    table = said[said.index("worst first") : said.index("To try next")]
    assert len({each["group"] for each in summary("out")["findings"]}) > 8
    assert table.count("\n") <= 20
    assert "The report has" in table
    assert said.count("replay: ") == 3
