from unittest.mock import ANY

import pytest
import torch
import returnn.frontend as rf
from returnn.frontend import attention
from returnn.frontend._backend import global_backend
from returnn.tensor import Dim, single_step_dim
from returnn.util.basic import BehaviorVersion


@pytest.fixture(autouse=True)
def torch_backend():
    backend, behavior = global_backend.__class__, BehaviorVersion._get_state()
    BehaviorVersion._reset()
    BehaviorVersion.set(38)
    rf.select_backend_torch()
    yield
    global_backend.__class__ = backend
    BehaviorVersion._reset(behavior)
    BehaviorVersion._handle_new_min_version()


@pytest.fixture(autouse=True)
def empty_caches(monkeypatch):
    """Positional encodings would otherwise carry over from one test to the next."""
    for name, value in vars(attention).items():
        if type(value).__name__ == "Cache":
            monkeypatch.setattr(attention, name, type(value)(128))


def near(want, tolerance):
    if isinstance(want, list):
        return [near(each, tolerance) for each in want]
    return want if want is ANY else pytest.approx(want, rel=tolerance, abs=tolerance, nan_ok=True)


def test_positional_encoding_cache():
    """The cache of positional encodings confuses a dim of size 1 with single_step_dim

    _dim_value_for_key keys a dim by its size, and that of single_step_dim is 1. A call then raises
    or gets the wrong encoding only because of an earlier call.
    """
    feature = Dim(4, name="feature")
    time = Dim(1, name="time")
    step = rf.sinusoidal_positional_encoding(feat_dim=feature, offset=5, spatial_dim=single_step_dim)
    assert step.raw_tensor.tolist() == near([-0.9589243, 0.00049999997, 0.2836622, 0.9999999], 1e-5)
    sequence = rf.sinusoidal_positional_encoding(feat_dim=feature, offset=5, spatial_dim=time)
    assert set(sequence.dims) == {time, feature}
    assert (sequence.dtype, sequence.raw_tensor.dtype) == ("float32", torch.float32)
    assert sequence.copy_transpose([time, feature]).raw_tensor.tolist() == near([[-0.9589243, 0.00049999997, 0.2836622, 0.9999999]], 1e-5)


# Exported by dimfuzz, checksum 5c604a6a
