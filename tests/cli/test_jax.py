"""RETURNN's JAX back end, eagerly and under jit."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BUGGY, CORPUS, NEWEST, copy_release, dimfuzz, installed, replay

pytestmark = pytest.mark.slow

SEQUENCES = """batch = dim(2)
lens = tensor([batch], "int32", [1, 3])
time = dim(lens)
x = tensor([batch, time], "float32", [[1], [2, 3, 4]], requires_grad=True)
"""
GRADIENT = """squares = mul(x, x)
y = reduce_sum(squares, axis=time)
g = gradient(y, x)
expect(g, [batch, time], [[2], [4, 6, 8]])
"""
#: Right when run eagerly. A trace keeps the `int`.
BAKED_IN_SIZE = """

def sin(a, _sin=sin):
    longest = a.dims[-1].get_size_tensor().raw_tensor.max()
    return _sin(a) * int(longest) / cast(convert_to_tensor(longest), a.dtype)
"""
SLICE_PAST_THE_END = 'd = dim(1)\nx = tensor([d], "float32", [0])\ny, rest = slice(x, axis=d, start=2)\n'


def verdicts_with_baked_in_size(backend, cases):
    """By name, for those cases and one called "baked", on a copy whose `sin` bakes in a size."""
    copy_release(NEWEST, "mine")
    with open("mine/returnn/frontend/__init__.py", "a") as frontend:
        frontend.write(BAKED_IN_SIZE)
    Path("cases").mkdir()
    for name, text in (cases | {"baked": SEQUENCES + "y = sin(x)\n"}).items():
        Path(f"cases/{name}.case").write_text(text)
    lines = replay("cases", "--target", "returnn@./mine", "--backend", backend, status=1)
    return {Path(line["file"]).stem: line for line in lines}


def exported_outcomes(backend, *names):
    """The output of pytest for those cases. One interpreter serves all, since it takes long to start."""
    flags = ["--target", "returnn@./mine", "--backend", backend, "--to", "pytest", "--out", "tests"]
    dimfuzz("export", *flags, *(f"cases/{name}.case" for name in names), status=0)
    folders = os.pathsep.join([os.path.abspath("mine"), *installed(NEWEST, "--backend", backend)[1:]])
    files = [f"tests/test_{name}.py" for name in names]
    command = [sys.executable, "-m", "pytest", "-rA", "--tb=line", *files]
    environment = os.environ | {"PYTHONPATH": folders, "IN_OWN_PROCESS": "1", "COLUMNS": "300"}
    return subprocess.run(command, env=environment, capture_output=True, text=True).stdout


def test_values_gradients_bugs_and_their_exports():
    corpus = {Path(name).name: (CORPUS / f"{name}.case").read_text() for name in ["module/linear"]}
    passing = corpus | {"gradient": SEQUENCES + GRADIENT}
    verdicts = verdicts_with_baked_in_size("jax", passing | {"slice": SLICE_PAST_THE_END})
    assert {name: verdicts[name]["verdict"] for name in passing} == dict.fromkeys(passing, "pass")
    assert verdicts["slice"]["signature"].startswith("slice: raised: TypeError in JaxBackend.slice")
    assert "ConcretizationTypeError" in verdicts["baked"]["signature"]

    output = exported_outcomes("jax", "gradient", "slice", "baked")
    assert "PASSED tests/test_gradient.py" in output
    assert "test_slice - TypeError: slice slice_sizes" in output
    assert "test_baked - jax.errors.ConcretizationTypeError" in output


def test_a_release_without_the_back_end_does_not_start():
    done = dimfuzz("replay", "--target", BUGGY, "--backend", "jax", "tanh.case", status=3)
    assert "has no JAX back end" in done.stderr
    assert "Traceback" not in done.stderr
