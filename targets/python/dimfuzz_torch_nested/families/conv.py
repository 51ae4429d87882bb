"""PyTorch convolves each frame of a jagged tensor: (batch, time, channel, spatial dims ...)."""

from collections.abc import Sequence

import torch
from dimfuzz_worker import Unsupported

from ..axes import arranged, with_last
from ..family import Family
from ..tensor import Dim, Tensor, new_dim

Ints = int | list[int]


def _each(ints: Ints, count: int) -> list[int]:
    return ints if isinstance(ints, list) else [ints] * count


def _frames(source: Tensor, in_dim: Dim, spatial_dims: list[Dim]) -> Tensor:
    x = with_last(source, [in_dim, *spatial_dims])
    if len(x.dims) != 3 + len(spatial_dims) or not x.dims[1].rows:
        raise Unsupported("a convolution over anything but the frames of a jagged tensor")
    return x


def _channels(filter: Tensor, out_dim: Dim, filter_size: list[Dim]) -> Dim:
    return filter.without(out_dim, *filter_size)[0]


def _results(
    x: Tensor, raw: torch.Tensor, out_dim: Dim, given: Sequence[Dim | None]
) -> tuple[Tensor, list[Dim]]:
    spatial_dims = [new_dim(size, dim) for size, dim in zip(raw.shape[3:], given, strict=True)]
    return Tensor([*x.dims[:2], out_dim, *spatial_dims], raw), spatial_dims


def conv(
    source: Tensor,
    *,
    in_dim: Dim,
    out_dim: Dim,
    in_spatial_dims: list[Dim],
    out_spatial_dims: list[Dim] | None = None,
    filter: Tensor,
    filter_size: list[Dim],
    padding: str | Ints,
    strides: Ints | None = None,
    dilation_rate: Ints | None = None,
    groups: int | None = None,
    bias: Tensor | None = None,
    use_mask: bool | None = None,
) -> tuple[Tensor, list[Dim]]:
    x, count = _frames(source, in_dim, in_spatial_dims), len(in_spatial_dims)
    weight = arranged(filter, [out_dim, _channels(filter, out_dim, filter_size), *filter_size])
    raw = getattr(torch.nn.functional, f"conv{count}d")(
        x.raw, weight, bias and bias.raw, strides or 1, padding, dilation_rate or 1, groups or 1
    )
    kept = [dim if padding == "same" else None for dim in in_spatial_dims]
    return _results(x, raw, out_dim, out_spatial_dims or kept)


def transposed_conv(
    source: Tensor,
    *,
    in_dim: Dim,
    out_dim: Dim,
    in_spatial_dims: list[Dim],
    out_spatial_dims: list[Dim] | None = None,
    filter: Tensor,
    filter_size: list[Dim],
    padding: str,
    remove_padding: Ints = 0,
    output_padding: int | list[int | None] | None = None,
    strides: Ints | None = None,
    bias: Tensor | None = None,
    use_mask: bool | None = None,
) -> tuple[Tensor, list[Dim]]:
    if padding != "valid":
        raise Unsupported('`conv_transpose` has no "same" padding')
    x, count = _frames(source, in_dim, in_spatial_dims), len(in_spatial_dims)
    sizes = [dim.largest for dim in filter_size]
    steps = _each(strides or sizes, count)
    given = output_padding if isinstance(output_padding, list) else [output_padding] * count
    extra = [max(s - k, 0) if q is None else q for q, s, k in zip(given, steps, sizes, strict=True)]
    weight = arranged(filter, [_channels(filter, out_dim, filter_size), out_dim, *filter_size])
    raw = getattr(torch.nn.functional, f"conv_transpose{count}d")(
        x.raw, weight, bias and bias.raw, steps, remove_padding, extra
    )
    return _results(x, raw, out_dim, out_spatial_dims or [None] * count)


FAMILY = Family(
    {"conv": conv, "transposed_conv": transposed_conv},
    refusals=(
        ("RuntimeError", "Kernel size can't be greater", "an input shorter than the filter"),
        ("RuntimeError", "not supported for strided convolutions", '"same" padding with a stride'),
        ("RuntimeError", "expected weight to be at least", "a convolution without channels"),
        ("RuntimeError", "weight tensor expected", "a convolution without channels"),
        ("RuntimeError", "Only zero batch or zero channel", "a convolution over no frames"),
        ("RuntimeError", "Output size is too small", "a convolution over no frames"),
    ),
)
