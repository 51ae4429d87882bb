"""What a model takes: the declaration of an input, a case's sequences, and the batch made of both."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, SupportsIndex

from .errors import BadInput

if TYPE_CHECKING:
    import torch

Side = Literal["right", "left"]
LONGEST = 2**31 - 1


@dataclass(frozen=True)
class Batch:
    """What the model's function gets for each input."""

    #: [B, T, *feature_shape], with padding.
    data: "torch.Tensor"
    #: [B], int64.
    lengths: "torch.Tensor"
    #: [B, T], True where valid.
    mask: "torch.Tensor"


@dataclass(frozen=True)
class Input:
    feature_shape: tuple[int, ...]
    #: None for floats.
    vocab_size: int | None
    min_length: int | None
    max_length: int | None
    pad: float
    side: Side
    is_causal: bool = False
    takes_nan: bool = False
    dtype: "torch.dtype | None" = None

    def __post_init__(self) -> None:
        if self.side not in ("right", "left"):
            raise BadInput(f'side is "right" or "left", not {self.side!r}')
        if self.max_length is not None and self.shortest > self.max_length:
            raise BadInput(f"min_length={self.min_length} is above max_length={self.max_length}")

    @property
    def shortest(self) -> int:
        return self.min_length or 1


def floats(
    *feature_shape: int,
    min_length: int | None = None,
    max_length: int | None = None,
    pad: float = 0.0,
    side: Side = "right",
    dtype: "torch.dtype | None" = None,
    causal: bool = False,
    nan_padding: bool = False,
) -> Input:
    """Frames of normally distributed numbers. Without a shape, it is a waveform."""
    shape = tuple(_whole("a feature size", size) for size in feature_shape)
    if not isinstance(pad, (int, float)):
        raise BadInput(f"pad takes a number, not {pad!r}")
    if dtype is not None and not getattr(dtype, "is_floating_point", False):
        raise BadInput(f"dtype takes a float dtype such as torch.bfloat16, not {dtype!r}")
    return Input(shape, None, *_range(min_length, max_length), pad, side, causal, nan_padding, dtype)


def tokens(
    vocab_size: int,
    *,
    min_length: int | None = None,
    max_length: int | None = None,
    pad: int = 0,
    side: Side = "right",
    causal: bool = False,
) -> Input:
    """Ids from 0 up to `vocab_size` - 1. No valid token is `pad`."""
    vocab_size = _whole("vocab_size", vocab_size, least=2)
    return Input((), vocab_size, *_range(min_length, max_length), _whole("pad", pad, -LONGEST), side, causal)


def _whole(name: str, value: object, least: int = 1) -> int:
    if not isinstance(value, SupportsIndex) or not least <= operator.index(value) <= LONGEST:
        raise BadInput(f"{name} takes an int from {least} to {LONGEST}, not {value!r}")
    return operator.index(value)


def _range(min_length: int | None, max_length: int | None) -> tuple[int | None, int | None]:
    return (
        None if min_length is None else _whole("min_length", min_length),
        None if max_length is None else _whole("max_length", max_length),
    )


@dataclass(frozen=True)
class Sequences:
    """One input of one case; docs/manual/case-format.md explains the fields."""

    lengths: tuple[int, ...]
    seeds: tuple[int, ...]
    width: int
    pad: str = "declared"
    strides: str = "contiguous"
    cut: int | None = None

    def alone(self, place: int) -> "Sequences":
        return sequences([self.lengths[place]], seeds=[self.seeds[place]])


def sequences(
    lengths: Iterable[int],
    *,
    width: int | None = None,
    pad: str = "declared",
    strides: str = "contiguous",
    cut: int | None = None,
    seeds: Iterable[int] | None = None,
) -> Sequences:
    """The statement of that name in a case."""
    lengths = tuple(lengths)
    own_seeds = tuple(range(len(lengths)) if seeds is None else seeds)
    if len(own_seeds) != len(lengths) or (width is not None and width < max(lengths)):
        raise BadInput("give one seed for each length, and no width below the greatest length")
    return Sequences(lengths, own_seeds, width or max(lengths), pad, strides, cut)
