from unittest.mock import ANY

import pytest
import torch


def near(want, tolerance):
    if isinstance(want, list):
        return [near(each, tolerance) for each in want]
    return want if want is ANY else pytest.approx(want, rel=tolerance, abs=tolerance, nan_ok=True)


def test_nested_transposed_sum():
    """to_padded_tensor cuts the sequences of a transposed tensor short

    Without a cached largest length, to_padded_tensor_default pads to the size of the buffer's first
    axis, which is not the ragged one. A reduction over the ragged axis, forward or backward, then
    loses elements.
    """
    x = torch.nested.nested_tensor_from_jagged(torch.tensor([[1.0, 4.0], [2.0, 5.0], [3.0, 6.0], [7.0, 9.0], [8.0, 10.0]], dtype=torch.float32), torch.tensor([0, 3, 5], dtype=torch.int64), None).transpose(1, 2)
    y = torch.sum(x, [2])
    assert y.dtype == torch.float32
    assert y.tolist() == near([[6, 15], [15, 19]], 1e-5)


# Exported by dimfuzz, checksum b6285f73
