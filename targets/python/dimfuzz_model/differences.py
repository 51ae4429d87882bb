"""How far two tensors of one shape are apart."""

import math

import torch

#: The typical magnitude is taken from at most about so many elements.
SAMPLE = 4096


def gaps(got: torch.Tensor, want: torch.Tensor) -> torch.Tensor:
    """0 where both hold the same NaN or inf, and inf where only one does. Ints and bools differ by 0 or 1."""
    got, want = got.detach(), want.detach()
    if not (got.is_floating_point() or want.is_floating_point()):
        return (got != want).float()
    apart = (_widened(got) - _widened(want)).abs_()
    if math.isfinite(apart.sum()):
        return apart
    are_same = (got == want) | (got.isnan() & want.isnan())
    return apart.nan_to_num(math.inf, math.inf).masked_fill(are_same, 0)


def largest(values: torch.Tensor) -> float:
    return float(values.max()) if values.numel() > 0 else 0.0


def largest_gap(got: torch.Tensor, want: torch.Tensor) -> float:
    return largest(gaps(got, want))


def magnitudes(values: torch.Tensor) -> torch.Tensor:
    """With 0 for NaN and inf."""
    return _widened(values.detach()).abs().nan_to_num_(0, 0)


def relative_gap(got: torch.Tensor, want: torch.Tensor) -> float:
    """Over the largest of the values that differ. The others may be constants, such as -1e9 for a mask."""
    apart = gaps(got, want)
    size = largest(apart)
    if size == 0 or not want.is_floating_point():
        return size
    return size / max(largest(magnitudes(want) * (apart > 0)), size if math.isfinite(size) else 1)


def typical_magnitude(values: torch.Tensor, among: torch.Tensor | None = None) -> float:
    step = values.numel() // SAMPLE | 1
    sample = magnitudes(values.flatten()[::step])
    sample = sample[sample > 0 if among is None else among.flatten()[::step]]
    return float(sample.median()) if sample.numel() > 0 else 0.0


def _widened(values: torch.Tensor) -> torch.Tensor:
    return values if values.dtype == torch.float64 else values.float()
