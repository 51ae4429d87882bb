from typing import Any

from dimfuzz_worker import Call, Refusal, Unsupported

from ..family import Family


def _check_forms(call: Call, declared: Any) -> None:
    # A number as `b` is annotated no better, but RETURNN's own code passes one.
    if call.args and isinstance(call.args[0], (int, float)) and declared.__annotations__.get("a") == "Tensor":
        raise Unsupported("a number as the first operand of a function that asks for a tensor")


FAMILY = Family(
    refusals=(
        Refusal(
            "", "TypeError", "dimOrder is not supported for scalar", "dim_order with a number as operand"
        ),
    ),
    check_forms=_check_forms,
)
