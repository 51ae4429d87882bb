"""The calls whose meaning rightly depends on packed storage or on capacities. They are counted skips."""

import inspect
from collections.abc import Callable
from typing import Any

from dimfuzz_worker import Call, Unsupported
from dimfuzz_worker.interpreter import flatten
from returnn.tensor import Dim, Tensor

from . import capacity
from .packed import is_packed

MASKING_FLAGS = ("use_mask", "handle_dynamic_dims", "use_time_mask")


class StorageRules:
    """Follows one case."""

    def __init__(self) -> None:
        self._has_unbounded_dim = False

    def require_kept(self, call: Call, declared: Any, put: Callable[[Call], Any]) -> None:
        """Raises Unsupported for a call that breaks one. `declared` is RETURNN's function, or None."""
        if call.op == "dim" and isinstance(call.args[0], Tensor) and "capacity" not in call.kwargs:
            self._has_unbounded_dim = True
        # The reference knows only the padding up to the largest size.
        is_unmasked = any(call.kwargs.get(flag) is False for flag in MASKING_FLAGS)
        if (is_unmasked or call.op == "copy_masked") and _has_packed_operand(call):
            raise Unsupported("a call that sees or sets the padding, on a packed tensor")
        if not capacity.is_on():
            return
        if self._has_unbounded_dim:
            raise Unsupported(capacity.UNBOUNDED)
        if is_unmasked:
            raise Unsupported("a call without masking, which sees the spare capacity")
        if declared is not None:
            _require_fitting_out_dims(call, declared, put)


def _has_packed_operand(call: Call) -> bool:
    operands = flatten([call.args, list(call.kwargs.values())])
    return any(isinstance(operand, Tensor) and is_packed(operand) for operand in operands)


def _require_fitting_out_dims(call: Call, declared: Any, put: Callable[[Call], Any]) -> None:
    """A dim that is given for a result must have the capacity that the op would give it, like the sizes."""
    keys = [
        key for key, value in call.kwargs.items() if key.startswith("out_") and key.endswith(("dim", "dims"))
    ]
    parameters = inspect.signature(declared).parameters if keys else {}
    keys = [key for key in keys if key in parameters and parameters[key].default is None]
    given = [dim for dim in flatten([call.kwargs[key] for key in keys]) if isinstance(dim, Dim)]
    if not given:
        return
    try:
        results = flatten(put(call._replace(kwargs={k: v for k, v in call.kwargs.items() if k not in keys})))
        made = [result for result in results if isinstance(result, Dim)] or [
            dim for result in results if isinstance(result, Tensor) for dim in result.dims
        ]
        fits = {dim.get_dim_value() for dim in given} <= {dim.get_dim_value() for dim in made}
    except Exception:
        return  # the call itself will show that
    if not fits:
        raise Unsupported("a dim for a result that has another capacity than the op gives")
