from unittest.mock import ANY

import pytest
import torch


def near(want, tolerance):
    if isinstance(want, list):
        return [near(each, tolerance) for each in want]
    return want if want is ANY else pytest.approx(want, rel=tolerance, abs=tolerance, nan_ok=True)


def rows(x):
    """The sequences as lists. Reads the buffer, so that no further op of a nested tensor is involved."""
    lengths = x.offsets().diff() if x.lengths() is None else x.lengths()
    return [x._values.narrow(x._ragged_idx - 1, *span).tolist() for span in zip(x.offsets(), lengths)]


def test_nested_softmax_gradient():
    """The backward pass of softmax uses the wrong axis unless it is given as a negative number

    _softmax_backward applies the axis unchanged to the buffer, which has one axis less, so the
    gradient is wrong or the axis is out of range. The ragged axis also needs a sum for each
    sequence, which it lacks.
    """
    shared_1 = torch.tensor([0, 2, 3], dtype=torch.int64)
    x = torch.nested.nested_tensor_from_jagged(torch.tensor([[[0.5, 1.0], [2.0, 1.5]], [[-1.0, 3.0], [0.25, 2.5]], [[-2.0, 4.0], [-1.5, 3.5]]], dtype=torch.float32), shared_1, None).detach().requires_grad_()
    y = torch.softmax(x, 2)
    assert rows(y) == near([[[[0.18242553, 0.37754068], [0.8175745, 0.62245935]], [[0.22270013, 0.62245935], [0.7772999, 0.37754068]]], [[[0.37754068, 0.62245935], [0.62245935, 0.37754068]]]], 1e-5)
    grad = torch.autograd.grad(y, x, torch.nested.nested_tensor_from_jagged(torch.tensor([[[5.0, 6.0], [7.0, 8.0]], [[9.0, 10.0], [11.0, 12.0]], [[13.0, 14.0], [15.0, 16.0]]], dtype=torch.float32), shared_1, None, 1, None, None))[0]
    assert grad.is_nested and grad._ragged_idx == 1
    assert grad.dtype == torch.float32
    assert rows(grad) == near([[[[-0.2982929, -0.47000742], [0.2982929, 0.47000742]], [[-0.3462096, -0.47000742], [0.3462096, 0.47000742]]], [[[-0.47000742, -0.47000742], [0.47000742, 0.47000742]]]], 1e-4)


# Exported by dimfuzz, checksum 3afb8445
