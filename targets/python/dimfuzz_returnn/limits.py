"""What RETURNN says that it does not offer. Such steps are skipped, not reported."""

from collections.abc import Callable
from typing import Any

from dimfuzz_worker import Call, Refusal, Unsupported
from returnn.tensor import Dim

# Masking in `matmul` and the reductions is not here, although some releases call it not implemented:
# their docstrings promise it.
REFUSALS = (
    Refusal("slice", "AssertionError", "step != 1", "slice with a step other than 1"),
    Refusal("pad", "AssertionError", "needs masking, not supported", "pad with a ragged left amount"),
    Refusal("pad", "NotImplementedError", "with dynamic dims", "pad of a ragged dim, not in constant mode"),
    Refusal("pad", "AssertionError", "not implemented otherwise", "pad of several axes with a tensor value"),
    Refusal("concat", "AssertionError", "is not static, not yet", "concat after a ragged dim"),
    Refusal("", "TypeError", "dimOrder is not supported for scalar", "dim_order with a number as operand"),
    Refusal("sequence_mask", "AssertionError", "len(dims) > 0", "sequence_mask of no dims"),
    Refusal("merge_dims", "AssertionError", "assert dims", "merge_dims of no dims"),
)


def check_forms(call: Call, declared: Callable[..., Any]) -> None:
    """Raises Unsupported for a form of the case language that RETURNN's annotations exclude."""
    if call.op == "slice" and any(isinstance(call.kwargs.get(bound), Dim) for bound in ("start", "end")):
        raise Unsupported("a dim as the start or end of a slice")
    # A number as `b` is annotated no better, but RETURNN's own code passes one.
    if call.args and isinstance(call.args[0], (int, float)) and declared.__annotations__.get("a") == "Tensor":
        raise Unsupported("a number as the first operand of a function that asks for a tensor")
