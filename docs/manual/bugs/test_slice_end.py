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


def test_slice_end():
    """slice does not clamp its bounds to the sequence

    rf.slice and TorchBackend.slice take end - start as the size, so padding becomes data, a size is
    negative or the call raises. The docstring promises x[start:end:step], which stops at the ends.
    """
    batch = Dim(2, name="batch")
    lengths = Tensor("lengths", [batch], "int32", raw_tensor=torch.tensor([4, 2], dtype=torch.int32))
    time = Dim(lengths, name="time")
    x = Tensor("x", [batch, time], "float32", raw_tensor=torch.tensor([[1, 2, 3, 4], [5, 6, 0, 0]], dtype=torch.float32))
    y, out_time = rf.slice(x, axis=time, end=3)
    assert out_time.get_size_tensor().copy_compatible_to_dims_raw([batch]).expand([2]).tolist() == [3, 2]
    assert set(y.dims) == {batch, out_time}
    assert dict(zip(y.dims, y.raw_tensor.shape)) == {batch: 2, out_time: 3}
    assert (y.dtype, y.raw_tensor.dtype) == ("float32", torch.float32)
    assert y.copy_transpose([batch, out_time]).raw_tensor.tolist() == [[1, 2, 3], [5, 6, ANY]]


# Exported by dimfuzz, checksum 851f3960
