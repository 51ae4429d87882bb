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
    applies_to: Literal["any", "ragged", "dense"] = "any"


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
