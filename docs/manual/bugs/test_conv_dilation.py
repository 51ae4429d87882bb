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


def test_conv_dilation():
    """conv with "same" padding and an odd filter ignores dilation_rate

    TorchBackend.conv pads by half of the undilated filter at stride 1. The docstring says that the
    output is as long as the input.
    """
    batch = Dim(2, name="batch")
    lengths = Tensor("lengths", [batch], "int32", raw_tensor=torch.tensor([6, 4], dtype=torch.int32))
    time = Dim(lengths, name="time")
    channel = Dim(1, name="channel")
    out = Dim(1, name="out")
    width = Dim(3, name="width")
    x = Tensor("x", [batch, channel, time], "float32", raw_tensor=torch.tensor([[[1, 2, 3, 4, 5, 6]], [[7, 8, 9, 10, 0, 0]]], dtype=torch.float32))
    weight = Tensor("weight", [out, channel, width], "float32", raw_tensor=torch.tensor([[[100, 20, 30]]], dtype=torch.float32))
    y, [out_time] = rf.conv(x, dilation_rate=[2], filter=weight, filter_size=[width], in_dim=channel, in_spatial_dims=[time], out_dim=out, padding="same")
    assert out_time == time
    assert set(y.dims) == {batch, out, time}
    assert dict(zip(y.dims, y.raw_tensor.shape)) == {batch: 2, out: 1, time: 6}
    assert (y.dtype, y.raw_tensor.dtype) == ("float32", torch.float32)
    assert y.copy_transpose([batch, out, time]).raw_tensor.tolist() == near([[[110, 160, 310, 460, 400, 520]], [[410, 460, 880, 1000, ANY, ANY]]], 1e-5)


# Exported by dimfuzz, checksum 69120ab1
