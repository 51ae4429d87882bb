import functools
import os
import subprocess
import sys
from unittest.mock import ANY

import pytest
import jax
import numpy as np
import returnn.frontend as rf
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


def jax_array(cells, dtype, dims, pad):
    """Widened to the capacity of each dim."""
    given, wide = np.array(cells, dtype), np.full([int(dim.get_dim_value()) for dim in dims], pad, dtype)
    if given.size:
        wide[tuple(map(slice, given.shape))] = given
    return jax.device_put(wide)


def cells(x, dims, shape):
    """Nested in the order of `dims`, without any spare capacity. It repeats along a dim that `x` lacks."""
    own, array = stored(x)

    def below(at):
        if len(at) < len(dims):
            return [below([*at, index]) for index in range(shape[len(at)])]
        return array[tuple(at[dims.index(dim)] if dim in dims else 0 for dim in own)].item()

    return below([])


def stored(x):
    return x.dims, np.asarray(x.raw_tensor)


@in_own_process  # JAX's settings hold for the whole process
def test_jax_cum_concat_step():
    """On JAX, pad and cum_concat_step put zeros in place of a non-scalar value after shorter sequences

    JaxBackend.pad fills the frames after each sequence from a variable that is None for a value
    with dims, and so with 0. They should hold the value, which for cum_concat_step is the new
    frame.
    """
    BehaviorVersion.set(38)
    jax.config.update("jax_disable_most_optimizations", True)
    rf.select_backend("jax")

    batch = Dim(2, name="batch")
    lengths = Tensor("lengths", [batch], "int32", raw_tensor=jax_array([2, 1], "int32", [batch], 0))
    time = Dim(lengths, name="time")
    history = Tensor("history", [batch, time], "float32", raw_tensor=jax_array([[1, 2], [3, 0]], "float32", [batch, time], 0))
    frame = Tensor("frame", [batch], "float32", raw_tensor=jax_array([4, 5], "float32", [batch], 0))
    y, out_time = rf.cum_concat_step(frame, axis=time, prev_accum=history)
    assert cells(out_time.get_size_tensor(), [batch], [2]) == [3, 2]
    assert set(y.dims) == {batch, out_time}
    assert y.dtype == y._raw_backend.get_dtype_name_raw(y.raw_tensor) == "float32"
    assert cells(y, [batch, out_time], [2, 3]) == [[1, 2, 4], [3, 5, ANY]]


# Exported by dimfuzz, checksum 52b3e6a7
