import torch
from dimfuzz_worker import Unsupported

from ..axes import with_last
from ..family import Family
from ..tensor import Dim, Tensor, listed

LAYER_NORM_REFUSALS = (
    ("RuntimeError", "layer_norm(): not supported", "`layer_norm` does not take this shape"),
)


def normalize(a: Tensor, *, axis: Dim | list[Dim], epsilon: float = 1e-6) -> Tensor:
    axes = [dim for dim in a.dims if dim in listed(axis)]
    if not axes:
        raise Unsupported("`layer_norm` needs an axis")
    x = with_last(a, axes)
    return Tensor(x.dims, torch.nn.functional.layer_norm(x.raw, x.raw.shape[-len(axes) :], eps=epsilon))


FAMILY = Family({"normalize": normalize}, LAYER_NORM_REFUSALS)
