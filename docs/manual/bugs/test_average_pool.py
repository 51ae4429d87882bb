from unittest.mock import ANY

import pytest
import torch
import returnn.frontend as rf
from returnn.frontend._backend import global_backend
from returnn.tensor import Dim, Tensor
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


def near(want, tolerance):
    if isinstance(want, list):
        return [near(each, tolerance) for each in want]
    return want if want is ANY else pytest.approx(want, rel=tolerance, abs=tolerance, nan_ok=True)


def test_average_pool():
    """Average pool counts padding in its divisor, so a mean can depend on the batch mates

    rf.pool fills the padding of shorter sequences, and the "same" padding of an even size, with
    zeros that PyTorch then counts. The back end otherwise leaves padding out of the divisor, as it
    does for a sequence alone.
    """
    batch = Dim(2, name="batch")
    lengths = Tensor("lengths", [batch], "int32", raw_tensor=torch.tensor([4, 2], dtype=torch.int32))
    time = Dim(lengths, name="time")
    x = Tensor("x", [batch, time], "float32", raw_tensor=torch.tensor([[1, 2, 3, 4], [5, 7, 0, 0]], dtype=torch.float32))
    y, out_time = rf.pool1d(x, in_spatial_dim=time, mode="avg", padding="same", pool_size=3, strides=1)
    assert out_time == time
    assert set(y.dims) == {batch, time}
    assert (y.dtype, y.raw_tensor.dtype) == ("float32", torch.float32)
    assert y.copy_transpose([batch, time]).raw_tensor.tolist() == near([[1.5, 2, 3, 3.5], [6, 6, ANY, ANY]], 1e-5)


# Exported by dimfuzz, checksum 42037caa
