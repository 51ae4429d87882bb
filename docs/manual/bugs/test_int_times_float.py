import functools
import os
import subprocess
import sys
from unittest.mock import ANY

import pytest
import torch
import returnn.frontend as rf
from returnn.frontend import _native
from returnn.tensor import Dim, Tensor
from returnn.util.basic import BehaviorVersion


def in_own_process(test):
    """Runs the test in a fresh interpreter, without the project's conftest.py."""

    @functools.wraps(test)
    def run():
        if os.environ.get("IN_OWN_PROCESS"):
            return test()
        command = [sys.executable, "-m", "pytest", "-q", "--noconftest", "-o", "addopts="]
        command += ["-p", "no:cacheprovider", f"{__file__}::{test.__name__}"]
        own = {"IN_OWN_PROCESS": "1", "PYTHONPATH": os.pathsep.join(sys.path), "PYTEST_ADDOPTS": ""}
        done = subprocess.run(command, env=os.environ | own, capture_output=True, text=True, timeout=120)
        if done.returncode != 0:
            pytest.fail(f"exit status {done.returncode}\n{done.stdout}{done.stderr}", pytrace=False)

    return run


def near(want, tolerance):
    if isinstance(want, list):
        return [near(each, tolerance) for each in want]
    return want if want is ANY else pytest.approx(want, rel=tolerance, abs=tolerance, nan_ok=True)


@in_own_process  # the native extension cannot be unloaded
def test_int_times_float():
    """Without the native extension, binary ops cast the second operand to the dtype of the first

    bin_op_out_template casts it, so a float that meets an int tensor loses its fraction and its
    gradient, and float32 that meets a half float is rounded. The extension promotes the two dtypes.
    """
    BehaviorVersion.set(38)
    _native._is_set_up = _native._is_set_up_torch = True  # so the pure Python code runs
    rf.select_backend_torch()

    batch = Dim(2, name="batch")
    counts = Tensor("counts", [batch], "int32", raw_tensor=torch.tensor([3, 5], dtype=torch.int32))
    scale = Tensor("scale", [batch], "float32", raw_tensor=torch.tensor([0.5, 1.5], dtype=torch.float32))
    y = rf.mul(counts, scale)
    assert set(y.dims) == {batch}
    assert (y.dtype, y.raw_tensor.dtype) == ("float32", torch.float32)
    assert y.raw_tensor.tolist() == near([1.5, 7.5], 1e-5)


# Exported by dimfuzz, checksum e05a134d
