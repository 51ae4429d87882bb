"""Shows how much a model's results hang on rounding, by running it with made-up rounding errors."""

from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from .results import is_plain

#: These give the same bits for any shape of batch. Masks and lengths are made with them, and must stay exact.
EXACT_OPS = frozenset(
    ("add", "sub", "rsub", "mul", "div", "neg", "reciprocal", "where", "masked_fill", "clamp", "_to_copy")
) | frozenset(("clone", "cat", "stack", "constant_pad_nd", "_unsafe_view", "full", "scalar_tensor", "arange"))


def is_half(dtype: torch.dtype) -> bool:
    return dtype.is_floating_point and torch.finfo(dtype).bits < 32


def epsilon(dtype: torch.dtype) -> float:
    return float(torch.finfo(dtype).eps) if dtype.is_floating_point else 0.0


class Jitter(TorchDispatchMode):  # type: ignore[misc]
    """Within it, each float that a kernel returns is off by a small random factor, in the backward pass too.

    Two with one seed and opposite `strength` push each value both ways, so one of them tips a close decision.
    """

    def __init__(self, seed: int, strength: float, shakes_input: bool) -> None:
        super().__init__()
        self._generator = torch.Generator().manual_seed(seed)
        self._strength = strength
        #: That stands in for the errors inside the first kernel's sums.
        self.shakes_input = shakes_input

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """PyTorch would import Dynamo for that, which takes seconds."""
        return False

    def shake(self, value: Any) -> Any:
        if isinstance(value, (tuple, list)):
            return type(value)(map(self.shake, value))
        # Whole numbers are counts or masks.
        if not is_plain(value) or not value.is_floating_point() or torch.equal(value, value.round()):
            return value
        # A sum in float32 gathers several roundings. One of half floats is made in float32, and rounded once.
        ulps = max(-1, min(1, self._strength)) if is_half(value.dtype) else 4 * self._strength
        errors = torch.rand(value.shape, generator=self._generator, dtype=torch.float32).to(value.device)
        exact = value.float() if is_half(value.dtype) else value
        shaken = (exact + exact * errors.sub_(0.5).mul_(2 * ulps * epsilon(value.dtype))).to(value.dtype)
        return torch.empty_like(value).copy_(torch.where(shaken.isfinite(), shaken, value))

    def __torch_dispatch__(self, op: Any, _types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = op(*args, **(kwargs or {}))
        is_fresh = all(returned.alias_info is None for returned in op._schema.returns)
        return self.shake(result) if is_fresh and op.overloadpacket.__name__ not in EXACT_OPS else result
