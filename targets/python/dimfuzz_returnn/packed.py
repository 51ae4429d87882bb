"""Packed storage: the sequences of a batch lie one after the other in a buffer, without padding."""

import inspect
from typing import Any

import returnn.frontend as rf
import torch
from dimfuzz_worker import StorageOption, Unsupported
from returnn.tensor import Tensor

from .marks import helper

#: `gap` frames follow each sequence, each starts at a multiple of `align`, and with `spare` the buffer has a
#: fixed size, so many frames above what it needs.
LAYOUTS = (
    True,
    True,
    "gap=1",
    "gap=4",
    "align=2",
    "gap=2, align=2",
    "gap=6, align=3",
    "spare=0",
    "spare=3",
    "gap=4, align=2, spare=3",
)


def options() -> list[StorageOption]:
    """None for a release without packed storage."""
    if not hasattr(rf, "pack"):
        return []
    has_bounds = "total_bound" in inspect.signature(rf.pack).parameters
    layouts = [layout for layout in LAYOUTS if has_bounds or "spare" not in str(layout)]
    return [StorageOption("packed", "tensor", layouts, "ragged", one_case_in=3, without="is padded")]


def layout_of(option: Any) -> dict[str, int]:
    """The keywords of `packed` for the option's value."""
    if option is True:
        return {}
    parts = [part.strip().partition("=") for part in str(option).split(",")]
    if not all(key in ("gap", "align", "spare") and count.isdecimal() for key, _, count in parts):
        raise Unsupported('a packed= that is neither True nor like "gap=2, align=2, spare=3"')
    return {key: int(count) for key, _, count in parts}


def is_packed(tensor: Tensor) -> bool:
    return hasattr(tensor.raw_tensor, "packed_dim")


def unpacked(tensor: Tensor) -> Tensor:
    if not is_packed(tensor):
        return tensor
    padded = rf.unpack(tensor)
    if set(padded.dims) != set(tensor.dims):
        raise ValueError(f"a packed tensor over {tensor.dims} unpacks to {padded.dims}")
    return padded


@helper
def packed(x: Tensor, pad: float = 0, gap: int = 0, align: int = 1, spare: int | None = None) -> Tensor:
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


@helper
def is_batch_of(dims: Any, x: Tensor) -> bool:
    return all(dim in x.dims and not dim.get_size_tensor().dims for dim in dims)
