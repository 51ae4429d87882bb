"""Where a sequence lies in a batched tensor. Its shape alone says so, so subsampling needs no declaration."""

import itertools
from collections.abc import Collection

import torch

from dimfuzz.models import Model

from .differences import largest_gap

Region = tuple[slice, ...]
BOTH_SIDES = ("right", "left")


def sides_of(model: Model) -> list[str]:
    return sorted({declared.side for declared in model.inputs})


def fits(alone: torch.Tensor, batched: torch.Tensor) -> bool:
    return alone.ndim == batched.ndim and all(a <= b for a, b in zip(alone.shape, batched.shape, strict=True))


def region_of(
    alone: torch.Tensor, batched: torch.Tensor, row: int, sides: Collection[str], batch_axis: int | None = 0
) -> Region:
    """A prefix on each axis, or a suffix for padding on the left. With both sides, the closest one."""
    choices = [
        [slice(row, row + 1)] if axis == batch_axis else _parts(size, width, sides)
        for axis, (size, width) in enumerate(zip(alone.shape, batched.shape, strict=True))
    ]
    regions = list(itertools.product(*choices))
    return (
        regions[0] if len(regions) == 1 else min(regions, key=lambda each: largest_gap(batched[each], alone))
    )


def _parts(size: int, width: int, sides: Collection[str]) -> list[slice]:
    if size == width:
        return [slice(None)]
    return [slice(width - size, None) if side == "left" else slice(size) for side in sides]
