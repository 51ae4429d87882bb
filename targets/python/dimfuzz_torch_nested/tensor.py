"""PyTorch's axes have no names, so the adapter keeps the names beside each tensor."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from dimfuzz_worker import Unsupported


@dataclass(eq=False)
class Dim:
    largest: int
    #: None for a static dim.
    sizes: Tensor | None = None
    #: How literals over this dim are built.
    jagged: str = "offsets"
    #: The offsets and lengths of the first literal, which later ones share.
    structure: tuple[torch.Tensor, torch.Tensor | None] | None = None

    @staticmethod
    def with_sizes(sizes: Tensor, jagged: str = "offsets") -> Dim:
        if sizes.ragged:
            raise Unsupported("sizes that are ragged themselves")
        return Dim(max(sizes.raw.flatten().tolist(), default=0), sizes, jagged)

    @property
    def rows(self) -> Sequence[Dim]:
        """The dims that the sizes depend on."""
        return self.sizes.dims if self.sizes else ()

    @property
    def lengths(self) -> list[int]:
        assert self.sizes
        return list(self.sizes.raw.tolist())


@dataclass(eq=False)
class Tensor:
    #: One for each axis of `raw`.
    dims: Sequence[Dim]
    raw: torch.Tensor
    #: Known only for a literal.
    sparse_dim: Dim | None = None
    #: A dense operand broadcasts as (1, 1, D), not as (D,).
    has_leading_ones: bool = False
    #: How gradients by this literal are taken, if not by `torch.autograd.grad` alone.
    backward: str | None = None
    #: `raw` is dense although a dim is ragged, as after `to_padded_tensor`. No op goes on from there.
    is_padded: bool = False

    @property
    def ragged(self) -> Dim | None:
        return next((dim for dim in self.dims if dim.rows), None)

    def without(self, *dims: Dim) -> list[Dim]:
        return [dim for dim in self.dims if dim not in dims]

    def replacing(self, dim: Dim, *others: Dim) -> list[Dim]:
        axis = self.dims.index(dim)
        return [*self.dims[:axis], *others, *self.dims[axis + 1 :]]


def tensors_in(arguments: list[Any]) -> Iterator[Tensor]:
    for argument in arguments:
        if isinstance(argument, Tensor):
            yield argument
        elif isinstance(argument, list):
            yield from tensors_in(argument)


def axis_order(dims: Iterable[Dim]) -> list[Dim]:
    """`dims` with the batch in front. Raises Unsupported if no jagged or dense tensor can have them."""
    order = list(dict.fromkeys(dims))
    ragged = [dim for dim in order if dim.rows]
    if not ragged:
        return order
    if len(ragged) > 1:
        raise Unsupported("more than one ragged dim in a tensor")
    batch, *others = ragged[0].rows
    if others:
        raise Unsupported("sizes over more than one dim")
    if batch not in order:
        raise Unsupported("a ragged dim without its batch")
    return [batch, *(dim for dim in order if dim is not batch)]


def listed(dims: Dim | Sequence[Dim]) -> list[Dim]:
    return [dims] if isinstance(dims, Dim) else list(dims)


def new_dim(size: int, out_dim: Dim | None) -> Dim:
    """The dim of a result. A given `out_dim` stands in for it, if it fits a regular axis."""
    if out_dim and out_dim.rows:
        raise Unsupported("a ragged dim in place of a regular one")
    return out_dim or Dim(size)
