"""How a step is compiled and called. Exported tests hold the source of these functions."""

import contextlib
from collections.abc import Callable
from typing import Any

import torch


def compiled(function: Callable[..., Any], backend: str) -> Callable[..., Any]:
    """As one graph, so that no part runs eagerly, and with nothing kept from earlier graphs."""
    torch.compiler.reset()
    torch._dynamo.config.suppress_errors = False
    torch._inductor.config.fx_graph_cache = False
    torch._functorch.config.enable_autograd_cache = False
    torch._functorch.config.donated_buffer = False  # PyTorch asks for this with `retain_graph`
    return torch.compile(function, backend=backend, fullgraph=True)  # type: ignore[no-any-return]


def call_after(function: Callable[..., Any], others: list[Any], operands: list[Any]) -> Any:
    """Has the function traced with other operands first. Whether it works on those is beside the point."""
    with contextlib.suppress(Exception):
        function(*others)
    return function(*operands)


def other_lengths(lengths: list[int]) -> list[int]:
    """With another maximum and sum. Sizes of 0 and 1 get graphs of their own, so they stay if they can."""
    longest = max(lengths, default=0)
    change = -1 if longest > 2 else 2
    return [each if each < 2 <= longest else max(each + change, 2) for each in reversed(lengths)]


def resized(buffer: torch.Tensor, axis: int, extent: int) -> torch.Tensor:
    """Repeats or cuts the buffer, whose values so stay valid as indices. Keeps the order of its strides."""
    shape = [extent if each == axis else size for each, size in enumerate(buffer.shape)]
    order = sorted(range(buffer.dim()), key=buffer.stride, reverse=True)
    other = torch.empty_permuted(shape, order, dtype=buffer.dtype, device=buffer.device).zero_()
    if buffer.numel():
        other.copy_(buffer.detach().index_select(axis, torch.arange(extent) % buffer.shape[axis]))
    return other


def at_other_lengths(operands: list[torch.Tensor]) -> list[torch.Tensor]:
    """Jagged tensors that are stored alike, and share offsets where these do. Dense tensors stay."""
    structures: dict[str, Any] = {}

    def other(x: torch.Tensor) -> torch.Tensor:
        hole, axis = int(x.lengths() is not None), x._ragged_idx
        lengths = other_lengths((x.lengths() if hole else x.offsets().diff()).tolist())
        offsets = torch.tensor([0, *(length + hole for length in lengths)]).cumsum(0)
        structure = offsets, torch.tensor(lengths, dtype=torch.int64) if hole else None
        nested = torch.nested.nested_tensor_from_jagged(
            resized(x._values, axis - 1, int(offsets[-1])).requires_grad_(x._values.requires_grad),
            *structures.setdefault(str(x.shape[axis]), structure),
            jagged_dim=axis,
            min_seqlen=None if x._maybe_min_seqlen is None else min(lengths, default=0),
            max_seqlen=None if x._maybe_max_seqlen is None else max(lengths, default=0),
        )
        # A graph that was traced with a view of a buffer is used for no other kind of tensor.
        if x._base is None or x._base.is_nested or x._base.shape != x._values.shape:
            nested = nested.detach()
        return nested if nested.requires_grad else nested.requires_grad_(x.requires_grad)

    others = {id(x): other(x) for x in operands if x.is_nested}
    return [others.get(id(x), x) for x in operands]


def packed_at_other_lengths(operands: list[torch.Tensor], axis: int) -> list[torch.Tensor]:
    """For a buffer and its offsets, which are yet to become a jagged tensor."""
    buffer, offsets = operands
    offsets = torch.tensor([0, *other_lengths(offsets.diff().tolist())]).cumsum(0)
    other = resized(buffer, axis, int(offsets[-1])).requires_grad_(buffer.requires_grad)
    torch._dynamo.maybe_mark_dynamic(other, axis)
    return [other, offsets]
