from collections.abc import Callable
from typing import Any

import returnn.frontend as rf
from dimfuzz_worker import Refusal
from returnn.tensor import Tensor

from ..family import Family


def copy_masked(source: Tensor, mask_value: Any, **options: Any) -> Tensor:
    return source.copy_masked(mask_value, **options)


def num_elements_of_shape(function: Callable[..., Any], *args: Any, **options: Any) -> Any:
    """A case has no name for an int, so one becomes a tensor without dims."""
    count = function(*args, **options)
    return rf.convert_to_tensor(count) if isinstance(count, int) else count


FAMILY = Family(
    statements={"copy_masked": copy_masked},
    wrappers={"num_elements_of_shape": num_elements_of_shape},
    refusals=(Refusal("sequence_mask", "AssertionError", "len(dims) > 0", "sequence_mask of no dims"),),
)
