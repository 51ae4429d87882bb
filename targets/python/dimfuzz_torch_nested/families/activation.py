import torch

from ..family import Family
from ..tensor import Tensor
from .elementwise import unary

IN_TORCH = "exp expm1 log log1p sqrt rsqrt sin cos tanh sigmoid ceil floor round square abs"
IN_FUNCTIONAL = "relu elu selu silu gelu"


def identity(x: Tensor) -> Tensor:
    """What `contiguous()` does unless it returns its operand. It closes holes, which gives new offsets."""
    return Tensor(x.dims, x.raw.clone(memory_format=torch.contiguous_format))


FAMILY = Family(
    {
        **{op: unary(getattr(torch, op)) for op in IN_TORCH.split()},
        **{op: unary(getattr(torch.nn.functional, op)) for op in IN_FUNCTIONAL.split()},
        "swish": unary(torch.nn.functional.silu),
        "identity": identity,
    },
    refusals=(
        ("AssertionError", "not supported for contiguous clone", "closing holes of a transposed tensor"),
    ),
)
