import functools
import os
import subprocess
import sys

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
def test_jax_gather_clip():
    """On JAX, gather with an int index and clip_to_valid reads the padding

    For an int, JaxBackend.gather clips to the padded width and not to each sequence's length.
    clip_to_valid is documented to heed the lengths, as it does for a tensor of indices.
    """
    BehaviorVersion.set(38)
    jax.config.update("jax_disable_most_optimizations", True)
    rf.select_backend("jax")

    batch = Dim(2, name="batch")
    lengths = Tensor("lengths", [batch], "int32", raw_tensor=jax_array([3, 2], "int32", [batch], 0))
    time = Dim(lengths, name="time")
    x = Tensor("x", [batch, time], "float32", raw_tensor=jax_array([[4, 5, 6], [7, 8, 0]], "float32", [batch, time], 0))
    y = rf.gather(x, axis=time, clip_to_valid=True, indices=2)
    assert set(y.dims) == {batch}
    assert y.dtype == y._raw_backend.get_dtype_name_raw(y.raw_tensor) == "float32"
    assert cells(y, [batch], [2]) == [6, 8]


# Exported by dimfuzz, checksum ea548c73
