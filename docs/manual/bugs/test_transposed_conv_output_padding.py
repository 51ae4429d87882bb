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


def test_transposed_conv_output_padding():
    """transposed_conv ignores output_padding in its out dims

    make_transposed_conv_out_spatial_dims does not pass output_padding on to
    calc_transposed_conv_out_length. The sizes then do not match the frames that were computed.
    """
    batch = Dim(2, name="batch")
    lengths = Tensor("lengths", [batch], "int32", raw_tensor=torch.tensor([3, 2], dtype=torch.int32))
    time = Dim(lengths, name="time")
    channel = Dim(1, name="channel")
    out = Dim(1, name="out")
    width = Dim(3, name="width")
    x = Tensor("x", [batch, channel, time], "float32", raw_tensor=torch.tensor([[[1, 2, 3]], [[4, 5, 0]]], dtype=torch.float32))
    weight = Tensor("weight", [channel, out, width], "float32", raw_tensor=torch.tensor([[[10, 20, 30]]], dtype=torch.float32))
    y, [out_time] = rf.transposed_conv(x, filter=weight, filter_size=[width], in_dim=channel, in_spatial_dims=[time], out_dim=out, output_padding=[1], padding="valid", strides=[2])
    assert out_time.get_size_tensor().copy_compatible_to_dims_raw([batch]).expand([2]).tolist() == [8, 6]
    assert set(y.dims) == {batch, out, out_time}
    assert dict(zip(y.dims, y.raw_tensor.shape)) == {batch: 2, out: 1, out_time: 8}
    assert (y.dtype, y.raw_tensor.dtype) == ("float32", torch.float32)
    assert y.copy_transpose([batch, out, out_time]).raw_tensor.tolist() == near([[[10, 20, 50, 40, 90, 60, 90, 0]], [[40, 80, 170, 100, 150, 0, ANY, ANY]]], 1e-5)


# Exported by dimfuzz, checksum 0124da06
