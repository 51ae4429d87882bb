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


def assigned(target, method, **arguments):
    parameter = rf.Parameter(target.dims, dtype=target.dtype, initial=target)
    getattr(parameter, method)(**arguments)
    return parameter


def test_assign_key_axis():
    """Parameter.assign_key writes along the first axis, whichever is named

    strided_slice_raw_key skips the axes before the named one with None, which adds an axis, in
    place of a full slice. The docstring says that any axis may be named.
    """
    height = Dim(2, name="height")
    width = Dim(2, name="width")
    weight = Tensor("weight", [height, width], "float32", raw_tensor=torch.tensor([[1, 2], [3, 4]], dtype=torch.float32))
    column = Tensor("column", [height], "float32", raw_tensor=torch.tensor([5, 6], dtype=torch.float32))
    y = assigned(weight, "assign_key", axis=width, key=0, key_dim=None, value=column)
    assert set(y.dims) == {height, width}
    assert (y.dtype, y.raw_tensor.dtype) == ("float32", torch.float32)
    assert y.copy_transpose([height, width]).raw_tensor.tolist() == [[5, 2], [6, 4]]


# Exported by dimfuzz, checksum d8c182cc
