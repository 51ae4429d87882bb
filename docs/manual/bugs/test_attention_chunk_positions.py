from unittest.mock import ANY

import pytest
import torch
import returnn.frontend as rf
from returnn.frontend import attention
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


def load(module, values):
    parameters = dict(module.named_parameters())
    for name, parameter in parameters.items():
        given = torch.tensor(values[name], dtype=torch.float32)
        parameter.raw_tensor.detach().copy_(given)


def test_attention_chunk_positions():
    """RelPosCausalSelfAttention ignores the history in the positions of a chunk

    RelPosCausalSelfAttention.__call__ passes no query_offset, so a chunk after earlier frames
    counts its positions from 0. It must give the same frames as the whole sequence does.
    """
    feature = Dim(2, name="feature")
    key = Dim(2, name="key")
    value = Dim(2, name="value")
    layer = rf.RelPosCausalSelfAttention(feature, None, key_dim_total=key, num_heads=1, value_dim_total=value)
    load(layer, {
        "qkv.weight": [[0.4375, -0.5, 0.1875, -0.3125, 0.25, -0.25], [-0.375, -0.25, -0.5, -0.4375, 0, -0.375]],
        "qkv.bias": [-0.25, 0.875, 0.875, 0.125, 0.25, 0],
        "linear_pos.weight": [[0.25, 0], [-0.25, 0.0625]],
        "pos_bias_u": [[-1, 0.125]],
        "pos_bias_v": [[0, -0.5]],
    })
    time = Dim(2, name="time")
    first = Tensor("first", [time, feature], "float32", raw_tensor=torch.tensor([[1, -1], [0.5, 2]], dtype=torch.float32))
    second = Tensor("second", [time, feature], "float32", raw_tensor=torch.tensor([[-2, 1.5], [0.25, -0.5]], dtype=torch.float32))
    y1, state1 = layer(first, axis=time)
    assert y1.copy_transpose([value, time]).raw_tensor.tolist() == near([[0.5, 0.39362225], [0.125, -0.7260221]], 1e-4)
    y2, state2 = layer(second, axis=time, state=state1)
    assert set(y2.dims) == {value, time}
    assert (y2.dtype, y2.raw_tensor.dtype) == ("float32", torch.float32)
    assert y2.copy_transpose([value, time]).raw_tensor.tolist() == near([[-0.11777404, 0.09535036], [-0.20594262, -0.15368487]], 1e-5)


# Exported by dimfuzz, checksum 3cd058d8
