from dimfuzz_worker import Unsupported

from ..family import Family
from ..tensor import Dim, Tensor


def copy_masked(source: Tensor, mask_value: Tensor | float, *, dims: list[Dim] | None = None) -> Tensor:
    if not source.ragged or isinstance(mask_value, Tensor):
        raise Unsupported("`to_padded_tensor` takes a jagged tensor and a number")
    shape = [dim.largest for dim in source.dims]
    return Tensor(source.dims, source.raw.to_padded_tensor(mask_value, shape), is_padded=True)


FAMILY = Family(
    {"copy_masked": copy_masked},
    refusals=(("RuntimeError", "nested tensors with holes", "the op takes no transposed tensor or holes"),),
)
