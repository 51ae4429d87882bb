import functools
import operator
from collections.abc import Callable
from typing import Any

import torch
from dimfuzz_worker import Unsupported

from ..axes import broadcast
from ..family import Family
from ..tensor import Dim, Tensor

Operand = Tensor | float


def pointwise(function: Callable[..., torch.Tensor], *operands: Operand | None) -> Tensor:
    if not any(isinstance(x, Tensor) for x in operands):
        raise Unsupported("only numbers as operands")
    dims, raws = broadcast(operands)
    return Tensor(dims, function(*raws))


def unary(function: Callable[[torch.Tensor], torch.Tensor]) -> Callable[[Tensor], Tensor]:
    return lambda a: Tensor(a.dims, function(a.raw))


def _binary(function: Callable[..., torch.Tensor]) -> Callable[[Operand, Operand], Tensor]:
    return lambda a, b: pointwise(function, a, b)


def _folding(function: Callable[..., torch.Tensor]) -> Callable[..., Tensor]:
    return lambda a, b, *other_tensors: functools.reduce(
        _binary(function), other_tensors, pointwise(function, a, b)
    )


def _of_tensors(function: Callable[..., torch.Tensor]) -> Callable[..., torch.Tensor]:
    """For a function that takes no numbers where it takes tensors."""

    def run(*operands: Any) -> torch.Tensor:
        dtype = next(x.dtype for x in operands if isinstance(x, torch.Tensor))
        return function(
            *(torch.tensor(x, dtype=dtype) if isinstance(x, (int, float)) else x for x in operands)
        )

    return run


BINARY: dict[str, Callable[..., torch.Tensor]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "true_divide": operator.truediv,
    "floor_divide": _of_tensors(functools.partial(torch.div, rounding_mode="floor")),
    "mod": operator.mod,
    "pow": operator.pow,
    "maximum": _of_tensors(torch.maximum),
    "minimum": _of_tensors(torch.minimum),
    "log_add_exp": _of_tensors(torch.logaddexp),
    "logical_and": _of_tensors(torch.logical_and),
    "logical_or": _of_tensors(torch.logical_or),
    "equal": operator.eq,
    "not_equal": operator.ne,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
}

#: The other names that `combine` and `compare` know.
KINDS = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "true_divide",
    "truediv": "true_divide",
    "//": "floor_divide",
    "floordiv": "floor_divide",
    "%": "mod",
    "**": "pow",
    "max": "maximum",
    "min": "minimum",
    "logaddexp": "log_add_exp",
    "==": "equal",
    "!=": "not_equal",
    "<": "less",
    "<=": "less_equal",
    ">": "greater",
    ">=": "greater_equal",
}


def by_kind(
    a: Operand,
    kind: str,
    b: Operand,
    *,
    allow_broadcast_all_sources: bool | None = None,
    dim_order: list[Dim] | None = None,
) -> Tensor:
    function = BINARY.get(KINDS.get(kind, kind))
    if not function:
        raise Unsupported(f"PyTorch has no {kind}")
    return pointwise(function, a, b)


def where(
    cond: Tensor, true_: Operand, false_: Operand, *, allow_broadcast_all_sources: bool = False
) -> Tensor:
    if isinstance(true_, Tensor) or isinstance(false_, Tensor):
        return pointwise(
            lambda c, *both: _of_tensors(functools.partial(torch.where, c))(*both), cond, true_, false_
        )
    dtype = {bool: torch.bool, int: torch.int32, float: torch.float32}[type(true_)]
    both = [torch.tensor(number, dtype=dtype) for number in (true_, false_)]
    return Tensor(cond.dims, torch.where(cond.raw, *both))


def clip_by_value(
    x: Tensor,
    clip_value_min: Operand | None = None,
    clip_value_max: Operand | None = None,
    *,
    allow_broadcast_all_sources: bool = False,
) -> Tensor:
    bounds = (clip_value_min, clip_value_max)
    if bounds == (None, None):
        raise Unsupported("`clamp` needs a bound")
    has_tensor = any(isinstance(bound, Tensor) for bound in bounds)
    return pointwise(_of_tensors(torch.clamp) if has_tensor else torch.clamp, x, *bounds)


def lerp(start: Tensor, end: Tensor, weight: Operand, *, allow_broadcast_all_sources: bool = False) -> Tensor:
    return pointwise(torch.lerp, start, end, weight)


def cast(tensor: Tensor, dtype: str) -> Tensor:
    return Tensor(tensor.dims, tensor.raw.to(getattr(torch, dtype), copy=True))


FAMILY = Family(
    {
        **{op: _binary(function) for op, function in BINARY.items()},
        **{op: _folding(BINARY[op]) for op in ("maximum", "minimum")},
        **dict.fromkeys(("combine", "combine_bc", "compare", "compare_bc"), by_kind),
        "neg": unary(torch.neg),
        "reciprocal": unary(torch.reciprocal),
        "logical_not": unary(torch.logical_not),
        "is_finite": unary(torch.isfinite),
        "is_infinite": unary(torch.isinf),
        "is_neg_infinite": unary(torch.isneginf),
        "where": where,
        "clip_by_value": clip_by_value,
        "lerp": lerp,
        "cast": cast,
    },
    refusals=(
        ("ValueError", "expected condition to be a jagged", "`where` needs a jagged condition"),
        ("ValueError", "dense tensors of equal or higher dim", "`where` takes no dense operand of full rank"),
    ),
)
