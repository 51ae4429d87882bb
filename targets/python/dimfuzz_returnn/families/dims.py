"""Dim arithmetic, which RETURNN offers as methods."""

from dimfuzz_worker import Unsupported
from returnn.tensor import Dim, Tensor

from ..family import Family
from ..marks import worker_only


@worker_only
def _apart_from_dim(sizes: Tensor) -> Tensor:
    return Tensor(sizes.name, sizes.dims, sizes.dtype, raw_tensor=sizes.raw_tensor)


@worker_only
def _left(operand: Dim | int) -> Dim:
    if isinstance(operand, int):
        raise Unsupported("an int on the left of a dim's subtraction or division")
    return operand


FAMILY = Family(
    statements={
        "size_of": lambda dim: _apart_from_dim(dim.get_size_tensor()),
        "feature_dim_of": lambda x: x.feature_dim,
        "dim_add": lambda a, b: a + b,
        "dim_sub": lambda a, b: _left(a) - b,
        "dim_mul": lambda a, b: a * b,
        "dim_floordiv": lambda a, b: _left(a) // b,
        "dim_ceildiv": lambda a, b: _left(a).ceildiv_right(b),
        "dim_sub_left": lambda a, b: a.sub_left(b),
        "dim_div_left": lambda a, b: a.div_left(b),
        "dim_div_right": lambda a, b: a / b,
        "dim_ceildiv_left": lambda a, b: a.ceildiv_left(b),
    }
)
