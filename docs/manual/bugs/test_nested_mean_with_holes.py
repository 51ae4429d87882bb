from unittest.mock import ANY

import pytest
import torch


def near(want, tolerance):
    if isinstance(want, list):
        return [near(each, tolerance) for each in want]
    return want if want is ANY else pytest.approx(want, rel=tolerance, abs=tolerance, nan_ok=True)


def test_nested_mean_with_holes():
    """Reductions of a whole tensor take in its holes

    sum_default, _apply_reduction and their relatives reduce the buffer as it is. Elements that
    belong to no sequence enter the result, or a gradient that is summed that way.
    """
    x = torch.nested.narrow(torch.tensor([[0.0, 1.0, 2.0, 3.0, 0.0], [0.0, 4.0, 5.0, 0.0, 0.0]], dtype=torch.float32), 1, torch.tensor([1, 1], dtype=torch.int64), torch.tensor([3, 2], dtype=torch.int64), layout=torch.jagged)
    y = torch.mean(x)
    assert y.dtype == torch.float32
    assert y.tolist() == near(3, 1e-5)


# Exported by dimfuzz, checksum 25a41642
