import torch

from ..family import Family
from ..tensor import Tensor

FAMILY = Family(
    {
        "zeros_like": lambda other: Tensor(other.dims, torch.zeros_like(other.raw)),
        "ones_like": lambda other: Tensor(other.dims, torch.ones_like(other.raw)),
    }
)
