"""Shows how much a model's results hang on rounding, by running it with made-up rounding errors."""

import math
from collections.abc import Iterable
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from .results import is_plain

#: These give the same bits for any shape of batch. Masks and lengths are made with them, and must stay exact.
EXACT_OPS = {
    "add",
    "sub",
    "rsub",
    "mul",
    "div",
    "neg",
    "reciprocal",
    "where",
    "masked_fill",
    "clamp",
    "arange",
}
EXACT_OPS |= {"_to_copy", "clone", "cat", "stack", "constant_pad_nd", "_unsafe_view", "full", "scalar_tensor"}
#: These magnify the rounding of a large argument, such as a position that padding has shifted.
AMPLIFIERS = {"sin", "cos", "polar", "exp", "_softmax", "_safe_softmax", "_log_softmax"}
AMPLIFIERS |= {"_scaled_dot_product_flash_attention_for_cpu", "_scaled_dot_product_efficient_attention"}
PRODUCTS = {"mm", "bmm", "addmm", "baddbmm", "mv", "addmv", "dot"}
#: Lower values are masked scores. Shaken, a row of them would give any result, and so excuse any leak.
MASKED = -5000
#: The error of any kernel in float32 or float64.
LEAST_ULPS = 4


def is_half(dtype: torch.dtype) -> bool:
    return bool(dtype.is_floating_point and torch.finfo(dtype).bits < 32)


def has_doubles(tensors: Iterable[torch.Tensor]) -> bool:
    """A model in float64 may get its input in float32, and does not round that."""
    return any(tensor.dtype == torch.float64 for tensor in tensors)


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

    def shake(self, value: Any, terms: int = 1) -> Any:
        """`terms` is how many went into each element."""
        if isinstance(value, (tuple, list)):
            return type(value)(self.shake(each, terms) for each in value)
        if not is_plain(value) or not value.is_floating_point() or _is_whole(value):
            return value
        # A sum of half floats is made in float32, and rounded once.
        ulps = 1 if is_half(value.dtype) else abs(self._strength) * max(LEAST_ULPS, math.sqrt(terms) / 2)
        spread = math.copysign(2 * ulps * epsilon(value.dtype), self._strength)
        dtype = torch.promote_types(value.dtype, torch.float32)
        factors = (
            torch.rand(value.shape, generator=self._generator, dtype=dtype).sub_(0.5).mul_(spread).add_(1)
        )
        factors = factors.to(value.device).masked_fill_(value < MASKED, 1)
        return torch.empty_like(value).copy_(factors.mul_(value))

    def __torch_dispatch__(self, op: Any, _types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = op.overloadpacket.__name__
        kwargs = kwargs or {}
        if name in AMPLIFIERS:
            args, kwargs = self.shake(args), {key: self.shake(value) for key, value in kwargs.items()}
        result = op(*args, **kwargs)
        is_fresh = all(returned.alias_info is None for returned in op._schema.returns)
        return (
            self.shake(result, _terms(name, args, result)) if is_fresh and name not in EXACT_OPS else result
        )


def _is_whole(value: torch.Tensor) -> bool:
    """Such numbers are counts or masks."""
    first_row = value[(slice(1),) * (value.ndim - 1)]
    return all(torch.equal(part, part.round()) for part in (first_row, value))


def _terms(op: str, args: Any, result: Any) -> int:
    """The error of a long sum grows with the root of its length."""
    if op in PRODUCTS and is_plain(args[-2]):
        return int(args[-2].shape[-1])
    if op == "convolution":
        return int(math.prod(args[1].shape[1:]))
    return int(args[0].numel() // max(result.numel(), 1)) if op in ("sum", "mean") else 1
