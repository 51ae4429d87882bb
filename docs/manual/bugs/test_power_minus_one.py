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
def test_power_minus_one():
    """Without the native extension, shortcuts in combine give x for 0 - x and -x for x ** -1

    rf.combine returns early for the numbers 0, 1, -1 and True, also where the identity does not
    hold: 0 - x, x ** -1, 1 ** x, x // 1 and x or True. The extension has no such shortcuts.
    """
    BehaviorVersion.set(38)
    _native._is_set_up = _native._is_set_up_torch = True  # so the pure Python code runs
    rf.select_backend_torch()

    feature = Dim(2, name="feature")
    x = Tensor("x", [feature], "float32", raw_tensor=torch.tensor([2, 4], dtype=torch.float32))
    y = rf.pow(x, -1)
    assert set(y.dims) == {feature}
    assert (y.dtype, y.raw_tensor.dtype) == ("float32", torch.float32)
    assert y.raw_tensor.tolist() == near([0.5, 0.25], 1e-5)


# Exported by dimfuzz, checksum aa45a84e
