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


def load(module, values):
    parameters = dict(module.named_parameters())
    for name, parameter in parameters.items():
        given = torch.tensor(values[name], dtype=torch.float32)
        parameter.raw_tensor.detach().copy_(given)


def aligned(raw, dims, y):
    """A view that broadcasts against the storage of `y`."""
    axes = [y.dims.index(dim) for dim in dims]
    raw = raw.to(y.raw_tensor.device)[(..., *[None] * (len(y.dims) - len(dims)))]
    return raw.movedim(list(range(len(dims))), axes)


def weights_of(y, seed):
    """The seed at each valid element of `y`, and 0 in its padding."""
    weights = torch.ones_like(y.raw_tensor)
    if seed is not None:
        weights = weights * (aligned(seed.raw_tensor, seed.dims, y) if isinstance(seed, Tensor) else seed)
    for axis, dim in enumerate(y.dims):
        sizes = dim.get_size_tensor()
        if dim.size is None and all(row in y.dims for row in sizes.dims):
            places = aligned(torch.arange(y.raw_tensor.shape[axis]), [dim], y)
            weights = weights.where(places < aligned(sizes.raw_tensor, sizes.dims, y), 0)
    return weights


def gradient(y, x, *, seed=None):
    """Of the sum of `y * seed`, without the padding of `y`."""
    raw = None
    if y.raw_tensor.requires_grad:
        weights = weights_of(y, seed).detach()
        [raw] = torch.autograd.grad(y.raw_tensor, x.raw_tensor, weights, retain_graph=True, allow_unused=True)
    raw = torch.zeros_like(x.raw_tensor) if raw is None else raw
    return Tensor("gradient", x.dims, x.dtype, raw_tensor=raw)


def test_attention_nan_gradient():
    """CausalSelfAttention gives NaN gradients on a ragged chunk after a ragged one

    Dim.get_mask masks all keys of a padded query, and TorchBackend.softmax guards such rows only
    under static tracing. All inputs are finite, and so is the gradient of each sequence alone.
    """
    batch = Dim(2, name="batch")
    lengths = Tensor("lengths", [batch], "int32", raw_tensor=torch.tensor([2, 1], dtype=torch.int32))
    time = Dim(lengths, name="time")
    feature = Dim(1, name="feature")
    key = Dim(1, name="key")
    value = Dim(1, name="value")
    layer = rf.CausalSelfAttention(feature, None, key_dim_total=key, num_heads=1, value_dim_total=value)
    load(layer, {
        "qkv.weight": [[0.875, -1, 0.375]],
        "qkv.bias": [-0.25, 0.875, 0.875],
    })
    first = Tensor("first", [batch, time, feature], "float32", raw_tensor=torch.tensor([[[1], [2]], [[3], [0]]], dtype=torch.float32))
    second = Tensor("second", [batch, time, feature], "float32", raw_tensor=torch.tensor([[[-1], [0.5]], [[-2], [0]]], dtype=torch.float32).requires_grad_())
    y1, state1 = layer(first, axis=time)
    assert y1.copy_transpose([batch, value, time]).raw_tensor.tolist() == near([[[1.25, 1.3184096]], [[2, ANY]]], 1e-4)
    y2, state2 = layer(second, axis=time, state=state1)
    assert y2.copy_transpose([batch, value, time]).raw_tensor.tolist() == near([[[1.5070785, 1.024939]], [[1.9999149, ANY]]], 1e-4)
    grad = gradient(y2, second)
    assert set(grad.dims) == {batch, time, feature}
    assert (grad.dtype, grad.raw_tensor.dtype) == ("float32", torch.float32)
    assert grad.copy_transpose([batch, time, feature]).raw_tensor.tolist() == near([[[0.017787216], [-0.30799598]], [[-0.00052559754], [ANY]]], 1e-3)


# Exported by dimfuzz, checksum 15284a1e
