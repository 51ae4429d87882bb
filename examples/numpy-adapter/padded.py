"""A small library of padded batches on NumPy. It knows nothing of dimfuzz."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(eq=False)
class Dim:
    #: One size, or one for each entry of other dims.
    size: int | Batch

    @property
    def extent(self) -> int:
        if isinstance(self.size, int):
            return self.size
        return int(self.size.masked(self.size.dims, 0).max(initial=0))


@dataclass(eq=False)
class Batch:
    dims: list[Dim]
    array: NDArray[Any]

    def along(self, dims: list[Dim]) -> NDArray[Any]:
        """A view that broadcasts against an array with those dims."""
        widened = self.array.reshape(self.array.shape + (1,) * (len(dims) - len(self.dims)))
        return np.moveaxis(widened, range(len(self.dims)), [dims.index(dim) for dim in self.dims])

    def masked(self, dims: list[Dim], filler: float) -> NDArray[Any]:
        """The array, with `filler` in the padding of those dims."""
        array = self.array
        for dim in dims:
            if isinstance(dim.size, Batch) and set(dim.size.dims) <= set(self.dims):
                places = Batch([dim], np.arange(dim.extent)).along(self.dims)
                array = np.where(places < dim.size.along(self.dims), array, array.dtype.type(filler))
        return array


def tanh(a: Batch) -> Batch:
    return Batch(a.dims, np.asarray(np.tanh(a.array)))


def cumsum(source: Batch, *, spatial_dim: Dim) -> Batch:
    return Batch(source.dims, source.array.cumsum(source.dims.index(spatial_dim), source.array.dtype))


def reduce_sum(source: Batch, *, axis: Dim | list[Dim]) -> Batch:
    dims = axis if isinstance(axis, list) else [axis]
    total = source.masked(dims, 0).sum(tuple(map(source.dims.index, dims)))
    return Batch([dim for dim in source.dims if dim not in dims], np.asarray(total))


def softmax(a: Batch, *, axis: Dim) -> Batch:
    logits, place = a.masked([axis], -np.inf), a.dims.index(axis)
    weights = np.exp(logits - logits.max(place, keepdims=True, initial=-np.inf))
    return Batch(a.dims, weights / weights.sum(place, keepdims=True))
