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


def test_scatter_mean_padding():
    """scatter_mean and its relatives count the padding if the indices lack the batch dim

    scatter_count, and scatter for its fill_value, count ones over the dims of the indices alone,
    which cannot be masked for each sequence. The sums leave the padding out, so the counts must
    too.
    """
    batch = Dim(2, name="batch")
    lengths = Tensor("lengths", [batch], "int32", raw_tensor=torch.tensor([4, 3], dtype=torch.int32))
    time = Dim(lengths, name="time")
    pairs = Dim(2, name="pairs")
    x = Tensor("x", [batch, time], "float32", raw_tensor=torch.tensor([[1, 2, 3, 4], [5, 6, 7, 0]], dtype=torch.float32))
    frames = rf.range_over_dim(time)
    assert frames.raw_tensor.tolist() == [0, 1, 2, 3]
    indices = rf.floor_divide(frames, 2)
    assert indices.raw_tensor.tolist() == [0, 0, 1, 1]
    y = rf.scatter_mean(x, indices=indices, indices_dim=time, out_dim=pairs)
    assert set(y.dims) == {batch, pairs}
    assert (y.dtype, y.raw_tensor.dtype) == ("float32", torch.float32)
    assert y.copy_transpose([batch, pairs]).raw_tensor.tolist() == near([[1.5, 3.5], [5.5, 7]], 1e-5)


# Exported by dimfuzz, checksum 42906dd3
