from unittest.mock import ANY

import torch


def rows(x):
    """The sequences as lists. Reads the buffer, so that no further op of a nested tensor is involved."""
    lengths = x.offsets().diff() if x.lengths() is None else x.lengths()
    return [x._values.narrow(x._ragged_idx - 1, *span).tolist() for span in zip(x.offsets(), lengths)]


def test_nested_narrow():
    """nested.narrow takes a view with a hole for one without

    jagged_from_tensor_and_lengths does not check the start of the last sequence. It drops the
    lengths, and the sequence before the last grows by the hole.
    """
    x = torch.nested.narrow(torch.tensor([[1.0, 2.0, 3.0], [0.0, 4.0, 5.0]], dtype=torch.float32), 1, torch.tensor([0, 1], dtype=torch.int64), torch.tensor([3, 2], dtype=torch.int64), layout=torch.jagged)
    assert x.is_nested and x._ragged_idx == 1
    assert [2, ANY] == list(x.shape)
    assert x.dtype == torch.float32
    assert rows(x) == [[1, 2, 3], [4, 5]]


# Exported by dimfuzz, checksum 737e2e90
