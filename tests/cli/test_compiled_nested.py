"""Nested tensors under `torch.compile`, and gradients taken as in training."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import dimfuzz, replay

pytestmark = pytest.mark.slow

START = """batch = dim(2)
lens = tensor([batch], "int32", [3, 1])
time = dim(lens)
x = tensor([batch, time], "float32", [[1, 2, 3], [4]], requires_grad=True{})
"""
SQUARE = START + "y = mul(x, x)\ng = gradient(y, x)\nexpect(g, [batch, time], [[2, 4, 6], [{}]])\n"
PACKING = (
    START + "p, n = pack_padded(x, dims=[batch, time])\ny = pad_packed(p, in_dim=n, dims=[batch, time])\n"
)
#: Its backward pass raises on PyTorch 2.14.1, and compiling traces that along with the forward pass.
SOFTMAX = """batch = dim(2)
lens = tensor([batch], "int32", [2, 1])
time = dim(lens)
feat = dim(2)
x = tensor([batch, time, feat], "float32", [[[1, 2], [3, 4]], [[5, 6]]], requires_grad=True)
y = softmax(x, axis=feat)
"""


def verdicts_and_tests(cases, *flags, status):
    """For each case, its verdict and whether its exported test passes."""
    Path("cases").mkdir()
    for name, text in cases.items():
        Path("cases", f"{name}.case").write_text(text)
    target = ["--target", "torch-nested", *flags]
    verdicts = {Path(each["file"]).stem: each["verdict"] for each in replay(*target, "cases", status=status)}
    dimfuzz("export", "--to", "pytest", *target, "--out", "tests", "cases", status=0)
    said = subprocess.run(
        [sys.executable, "-m", "pytest", "-rA", "tests"], capture_output=True, text=True
    ).stdout
    assert "ERROR" not in said
    return {name: (verdict, f"PASSED tests/test_{name}.py" in said) for name, verdict in verdicts.items()}


def test_compiled_cases_and_their_exported_tests_fare_alike():
    cases = {
        "right": SQUARE.format("", 8),
        "wrong": SQUARE.format("", 9),
        "packing": PACKING.format("").replace("=True", "=False"),
        "softmax": SOFTMAX,
    }
    assert verdicts_and_tests(cases, "--backend", "compile", status=1) == {
        "right": ("pass", True),
        "wrong": ("fail", False),
        "packing": ("pass", True),
        "softmax": ("fail", False),
    }
    assert 'compiled(mul_step, "aot_eager")' in Path("tests/test_right.py").read_text()
    dimfuzz("replay", "--target", "torch-nested", "cases/softmax.case", status=0)


def test_gradients_as_in_training():
    dense = 'w = tensor([], "float32", 2, requires_grad=True, backward="twice")\n'
    cases = {
        "graph": SQUARE.format(', backward="create_graph"', 8),
        "dense": START.format("") + dense + "y = mul(x, w)\ng = gradient(y, w)\nexpect(g, [], 10)\n",
        "twice": SQUARE.format(', backward="twice"', 8),  # PyTorch 2.14.1 cannot add to a jagged `grad`
    }
    assert verdicts_and_tests(cases, status=1) == {
        "graph": ("pass", True),
        "dense": ("pass", True),
        "twice": ("fail", False),
    }
    assert "create_graph=True" in Path("tests/test_graph.py").read_text()
    assert "g = backward_twice(" in Path("tests/test_dense.py").read_text()


def test_inductor_runs_a_case_and_keeps_its_cache_with_ours():
    Path("square.case").write_text(SQUARE.format("", 8))
    (verdict,) = replay("--target", "torch-nested", "--backend", "inductor", "square.case", status=0)
    assert verdict["verdict"] == "pass"
    assert any(Path(os.environ["DIMFUZZ_CACHE"], "inductor").rglob("*.so"))


@pytest.mark.parametrize(
    ("backend", "variable", "value", "words"),
    [
        ("inductor", "CXX", "no-such-compiler", "needs a C++ compiler"),
        ("compile", "TORCHDYNAMO_DISABLE", "1", "switched off"),
    ],
)
def test_says_why_nothing_can_be_compiled(monkeypatch, backend, variable, value, words):
    monkeypatch.setenv(variable, value)
    done = dimfuzz("replay", "--target", "torch-nested", "--backend", backend, "tanh.case", status=3)
    assert words in done.stderr
