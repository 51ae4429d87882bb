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


def test_window_short_sequence():
    """window with "valid" padding miscounts sequences shorter than the window

    rf.window computes length - window + 1, whose difference stops at 0 for a dynamic dim and does
    not for a static one. Such a sequence has no window, but gets one, or a count below 0.
    """
    batch = Dim(2, name="batch")
    lengths = Tensor("lengths", [batch], "int32", raw_tensor=torch.tensor([5, 2], dtype=torch.int32))
    time = Dim(lengths, name="time")
    width = Dim(3, name="width")
    x = Tensor("x", [batch, time], "float32", raw_tensor=torch.tensor([[1, 2, 3, 4, 5], [6, 7, 0, 0, 0]], dtype=torch.float32))
    y, windows = rf.window(x, padding="valid", spatial_dim=time, window_dim=width)
    assert windows.get_size_tensor().copy_compatible_to_dims_raw([batch]).expand([2]).tolist() == [3, 0]
    assert set(y.dims) == {batch, width, windows}
    assert dict(zip(y.dims, y.raw_tensor.shape)) == {batch: 2, width: 3, windows: 3}
    assert (y.dtype, y.raw_tensor.dtype) == ("float32", torch.float32)
    assert y.copy_transpose([batch, width, windows]).raw_tensor.tolist() == [[[1, 2, 3], [2, 3, 4], [3, 4, 5]], [[ANY, ANY, ANY], [ANY, ANY, ANY], [ANY, ANY, ANY]]]


# Exported by dimfuzz, checksum 20daad2d
