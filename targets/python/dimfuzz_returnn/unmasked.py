"""Calls that are told to ignore the sizes. They see all that is stored, so the storage decides."""

from dimfuzz_worker import Call, Unsupported
from dimfuzz_worker.interpreter import flatten
from returnn.tensor import Tensor

from . import capacity
from .packed import is_packed

MASKING_FLAGS = ("use_mask", "handle_dynamic_dims", "use_time_mask")


def require_storage_unseen(call: Call) -> None:
    """The reference knows only the padding up to the largest size."""
    is_unmasked = any(call.kwargs.get(flag) is False for flag in MASKING_FLAGS)
    if is_unmasked and capacity.is_on():
        raise Unsupported("a call without masking, which sees the spare capacity")
    if (is_unmasked or call.op == "copy_masked") and _has_packed_operand(call):
        raise Unsupported("a call that sees or sets the padding, on a packed tensor")


def _has_packed_operand(call: Call) -> bool:
    operands = flatten([call.args, list(call.kwargs.values())])
    return any(isinstance(operand, Tensor) and is_packed(operand) for operand in operands)
