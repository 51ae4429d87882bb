from collections.abc import Callable
from typing import Any

import returnn.frontend as rf
from dimfuzz_worker import Call, Refusal, Unsupported, own_work

from ..family import Family
from ..marks import is_bare


@own_work
def _check_forms(call: Call, declared: Any) -> None:
    # A number as `b` is annotated no better, but RETURNN's own code passes one.
    if call.args and isinstance(call.args[0], (int, float)) and declared.__annotations__.get("a") == "Tensor":
        raise Unsupported("a number as the first operand of a function that asks for a tensor")


def _with_tensor_result(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """A name in a case cannot stand for a bare bool or number."""
    result = function(*args, **kwargs)
    return rf.convert_to_tensor(result) if is_bare(result, (int, float)) else result


FAMILY = Family(
    wrappers=dict.fromkeys(("opt_logical_or", "opt_logical_and", "maximum", "minimum"), _with_tensor_result),
    refusals=(
        Refusal(
            "", "TypeError", "dimOrder is not supported for scalar", "dim_order with a number as operand"
        ),
    ),
    form_checks=(_check_forms,),
)
