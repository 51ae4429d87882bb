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
    rf._packed_backend.set_allowed_fallbacks(None)
    rf._packed_backend._layout_cache._lru_cache.cache_clear()
    global_backend.__class__ = backend
    BehaviorVersion._reset(behavior)
    BehaviorVersion._handle_new_min_version()


def is_batch_of(dims, x):
    return all(dim in x.dims and not dim.get_size_tensor().dims for dim in dims)


def packed(x, pad=0, gap=0, align=1, spare=None):
    """Packs the first ragged dim whose batch `x` has. The frames between the sequences hold `pad`."""
    ragged = [dim for dim in x.dims if dim.dyn_size_ext is not None and dim.dyn_size_ext.dims]
    time = next((dim for dim in ragged if is_batch_of(dim.dyn_size_ext.dims, x)), None)
    if time is None or x.feature_dim in (time, *time.dyn_size_ext.dims):
        return x
    layout = {"dims": [*time.dyn_size_ext.dims, time], "gap": gap, "align": align}
    if spare is not None or time.capacity is not None:
        lengths = time.dyn_size_ext.raw_tensor.flatten().tolist()
        frames = sum(-(-(length + gap) // align) * align for length in lengths)
        # RETURNN asks that a bound leave room for at least one frame.
        layout["total_bound"] = max(frames, gap * len(lengths) + 1) + (spare or 0)
    if hasattr(rf._packed_backend, "set_allowed_fallbacks"):
        rf._packed_backend.set_allowed_fallbacks(True)  # an op that has no packed form may unpack
    result = rf.pack(x, **layout)
    inner = result.raw_tensor.inner
    buffer = inner.raw_tensor.detach()
    if pad:
        ones = Tensor("ones", x.dims, "int32", raw_tensor=torch.ones_like(x.raw_tensor, dtype=torch.int32))
        buffer = buffer.masked_fill(rf.pack(ones, **layout).raw_tensor.inner.raw_tensor == 0, pad)
    inner.raw_tensor = buffer.requires_grad_(x.raw_tensor.requires_grad)
    return result


def cells(x, dims, shape):
    """Nested in the order of `dims`, without any spare capacity. It repeats along a dim that `x` lacks."""
    own, array = stored(x)

    def below(at):
        if len(at) < len(dims):
            return [below([*at, index]) for index in range(shape[len(at)])]
        return array[tuple(at[dims.index(dim)] if dim in dims else 0 for dim in own)].item()

    return below([])


def stored(x):
    x = rf.unpack(x) if hasattr(rf, "unpack") else x
    return x.dims, x.raw_tensor.detach()


def test_packed_short_sequence():
    """Packed conv and pool misplace the sequences after one that is shorter than the window

    At stride 1, PackedBackend.conv and pool assume that each length shrinks by the same amount, but
    a length stops at 0. The sequences after it are then read at the wrong offsets.
    """
    batch = Dim(3, name="batch")
    lengths = Tensor("lengths", [batch], "int32", raw_tensor=torch.tensor([1, 4, 3], dtype=torch.int32))
    time = Dim(lengths, name="time")
    channel = Dim(1, name="channel")
    x = packed(Tensor("x", [batch, time, channel], "float32", raw_tensor=torch.tensor([[[1], [0], [0], [0]], [[2], [3], [4], [5]], [[6], [7], [8], [0]]], dtype=torch.float32)), spare=2)
    y, out_time = rf.max_pool1d(x, in_spatial_dim=time, pool_size=3, strides=1)
    assert cells(out_time.get_size_tensor(), [batch], [3]) == [0, 2, 1]
    assert set(y.dims) == {batch, channel, out_time}
    assert y.dtype == y._raw_backend.get_dtype_name_raw(y.raw_tensor) == "float32"
    assert cells(y, [batch, channel, out_time], [3, 1, 2]) == [[[ANY, ANY]], [[4, 5]], [[8, ANY]]]


# Exported by dimfuzz, checksum 82df7cbe
