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


def test_cross_entropy_padding():
    """cross_entropy of logits takes in the padding of a ragged class axis

    TorchBackend.softmax_cross_entropy_with_logits applies no mask, though softmax and log_softmax
    do. The loss of a sequence then depends on its padding.
    """
    batch = Dim(2, name="batch")
    lengths = Tensor("lengths", [batch], "int32", raw_tensor=torch.tensor([3, 2], dtype=torch.int32))
    time = Dim(lengths, name="time")
    logits = Tensor("logits", [batch, time], "float32", raw_tensor=torch.tensor([[1, 2, 3], [-1, -2, 0]], dtype=torch.float32))
    target = Tensor("target", [batch], "int32", sparse_dim=time, raw_tensor=torch.tensor([2, 0], dtype=torch.int32))
    loss = rf.cross_entropy(axis=time, estimated=logits, estimated_type="logits", target=target)
    assert set(loss.dims) == {batch}
    assert (loss.dtype, loss.raw_tensor.dtype) == ("float32", torch.float32)
    assert loss.raw_tensor.tolist() == near([0.40760598, 0.3132617], 1e-5)


# Exported by dimfuzz, checksum 63cc4a08
