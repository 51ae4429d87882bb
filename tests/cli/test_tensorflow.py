"""RETURNN on TensorFlow. Each start imports it, which takes seconds, so each test starts it seldom."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import CORPUS, NEWEST, dimfuzz, installed, replay

pytestmark = pytest.mark.slow

TARGET = ["--target", NEWEST, "--backend", "tensorflow"]
PASSING = ("gradient/across_rows", "gradient/result_is_constant", "module/linear", "conv/conv_2d")

BOTH_INFINITE = 'x = tensor([], "float32", -inf)\ny = log_add_exp(x, x)\n'
#: TensorFlow's kernel rejects the index in the padding, which building the graph cannot show.
INDEX_IN_PADDING = """batch = dim(2)
sizes = tensor([batch], "int32", [2, 1])
time = dim(sizes)
vocab = dim(3)
x = tensor([vocab], "float32", [1, 2, 3])
indices = tensor([batch, time], "int32", [[0, 1], [2]], pad=99, sparse_dim=vocab)
y = gather(x, indices=indices)
z = tanh(y)
"""


def write_bugs():
    Path("nan.case").write_text(BOTH_INFINITE)
    Path("kernel.case").write_text(INDEX_IN_PADDING)
    return "nan.case", "kernel.case"


def test_right_cases_pass_and_bugs_are_blamed_on_their_steps():
    files = [CORPUS / f"{name}.case" for name in PASSING]
    verdicts = {Path(each["file"]).stem: each for each in replay(*TARGET, *files, *write_bugs(), status=1)}
    assert [verdicts[file.stem]["verdict"] for file in files] == ["pass"] * len(files)
    assert verdicts["nan"]["signature"] == "log_add_exp: wrong-value: nonfinite"
    assert verdicts["kernel"]["op"] == "gather"
    assert (
        verdicts["kernel"]["signature"]
        == "gather: raised: InvalidArgumentError in TFBackend.gather (is not in)"
    )


def test_exported_tests_fail_as_their_cases_do():
    files = [CORPUS / "module/linear.case", CORPUS / "gradient/across_rows.case", *write_bugs()]
    dimfuzz("export", "--to", "pytest", *TARGET, "--out", "tests", *files, status=0)
    folders = installed(NEWEST, *TARGET[2:])
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(folders), "COLUMNS": "200"}
    command = [sys.executable, "-m", "pytest", "--tb=no", "tests"]
    output = subprocess.run(command, env=environment, capture_output=True, text=True).stdout
    assert "2 failed, 2 passed" in output
    assert re.search("test_nan.* - .*assert nan == -inf", output)
    assert re.search("test_kernel.* - .*InvalidArgumentError", output)
