"""How a library can store tensors. The generator draws from this, and the search for needs flips it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class StorageOption:
    """A keyword of `dim` or `tensor` that picks another way to store the same values."""

    name: str
    statement: Literal["dim", "tensor"]
    #: Drawn with equal chances. Leaving the option out must be valid too.
    values: Sequence[bool | int | str]
    #: "dynamic" is ragged or scalar-sized.
    applies_to: Literal["any", "ragged", "dense", "dynamic"] = "any"
    #: It is for one case in so many. With 0, it is for most.
    one_case_in: int = 0
    #: A case gives it wherever it applies, or nowhere.
    is_all_or_none: bool = False
    #: What holds of a dim or tensor without it, such as "is padded".
    without: str = ""


@dataclass(frozen=True)
class Storage:
    options: Sequence[StorageOption] = ()
    #: The traits that no case may have, such as "nested".
    lacks: Sequence[str] = ()
    #: Of one tensor.
    max_ragged_dims: int | None = None
    #: Calls on dense tensors alone are not the library's own code, so they are not drawn.
    is_ragged_only: bool = False
    #: Without `order=`, a ragged tensor is stored as (batch, ragged dim, other dims).
    is_batch_first: bool = False
    #: Without names, a library cannot tell that a call is invalid, or cache anything by dim.
    has_named_dims: bool = True
    #: It takes the dtypes "float16" and "bfloat16".
    has_half: bool = False
    #: Where a reduction gives int64 by PyTorch's rules, as `reduce_argmax` does, it may give int32.
    keeps_int32: bool = False
