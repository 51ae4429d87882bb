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
#: The ops that take or give one index into several dims, each with the parameter that lists them.
FLAT_INDEX = {
    **dict.fromkeys(("reduce", "reduce_argmax", "reduce_argmin"), "axis"),
    **dict.fromkeys(
        (
            "scatter",
            "scatter_mean",
            "scatter_logsumexp",
            "scatter_logmeanexp",
            "scatter_argmax",
            "scatter_count",
        ),
        "out_dim",
    ),
}
#: The ops whose meaning hangs on the capacity of some of their dims: the reason for the skip, and those dims.
GOING_BY_CAPACITY: dict[str, tuple[str, Callable[[Call], Any]]] = {
    "split_dims": (
        "split_dims, whose dims must multiply to the capacity",
        lambda call: [call.kwargs["axis"], call.kwargs["dims"]],
    ),
    "reshape": (
        "reshape, whose dims must multiply to the capacity",
        lambda call: [call.args[1:], list(call.kwargs.values())],
    ),
    "top_k": (
        "top_k, which takes as many elements as the capacity of k_dim",
        lambda call: call.kwargs.get("k_dim"),
    ),
    "masked_fraction_of_shape": (
        "the share of the padding, which includes the spare capacity",
        lambda call: call.args,
    ),
    "expand_make_non_empty": (
        "whether an axis is empty, which goes by its capacity",
        lambda call: call.kwargs["axis"],
    ),
    "tensor_array_stack": (
        "stacking an array that has fewer items than the capacity",
        lambda call: call.kwargs["axis"],
    ),
}


class StorageRules:
    """Follows one case."""

    def __init__(self) -> None:
        self._has_unbounded_dim = False
        #: Some ops, such as `window` with a tensor as its stride, give a capacity without static shapes.
        self._has_bounded_dim = False

    def require_kept(self, call: Call, declared: Any, put: Callable[[Call], Any]) -> None:
        """Raises Unsupported for a call that breaks one. `declared` is RETURNN's function, or None."""
        if self._has_unbounded_dim and (capacity.is_on() or (call.op == "dim" and "capacity" in call.kwargs)):
            raise Unsupported(capacity.UNBOUNDED)
        # The reference knows only the padding up to the largest size.
        options = vars(call.args[0]) if call.op == "call" else call.kwargs  # a module keeps its flag
        is_unmasked = any(options.get(flag) is False for flag in MASKING_FLAGS)
        if (is_unmasked or call.op == "copy_masked") and _has_packed_operand(call):
            raise Unsupported("a call that sees or sets the padding, on a packed tensor")
        if capacity.is_on():
            if call.op == "dim" and isinstance(call.args[0], Tensor) and "capacity" not in call.kwargs:
                raise Unsupported(capacity.UNBOUNDED)
        elif not self._has_bounded_dim:
            return
        if is_unmasked and _involves_spare_capacity(call):
            raise Unsupported("a call without masking, which sees the spare capacity")
        _require_fitting_capacities(call)
        if declared is not None and FLAT_INDEX.get(call.op) != "out_dim":  # a scatter goes by its out_dim
            _require_fitting_out_dims(call, declared, put)

    def require_bounded(self, results: Any, extent_of: Callable[[Dim], int | None]) -> None:
        """RETURNN declines a dim without a capacity only when the dim is next used."""
        for result in flatten(results):
            dims = result.dims if isinstance(result, Tensor) else [result] if isinstance(result, Dim) else ()
            if not capacity.is_on():
                for dim in (dim for dim in dims if dim.size is None):
                    self._has_unbounded_dim = True
                    self._has_bounded_dim |= dim.capacity is not None
            elif isinstance(result, Tensor) and any(extent_of(dim) is None for dim in dims):
                raise Unsupported(capacity.UNBOUNDED)


def _require_fitting_capacities(call: Call) -> None:
    op, args, kwargs, _ = call
    if op == "sequence_mask" and any(map(_is_scalar_sized, flatten(args))):
        raise Unsupported("the mask of a scalar-sized dim, which has that dim only with a capacity")
    flattened = args[0] if op == "range_over_merged_dims" else kwargs.get(FLAT_INDEX.get(op, ""))
    if op == "reduce" and not kwargs["mode"].startswith("arg"):
        flattened = None
    if isinstance(flattened, list) and any(map(_has_spare_capacity, flattened)) and len(flattened) > 1:
        raise Unsupported("a flat index over dims with spare capacity")
    if op != "tensor" and any(map(_has_spare_capacity, _axes_without_rows(call))):
        raise Unsupported("an axis with spare capacity in tensors that lack its batch, so nothing masks it")
    if op in GOING_BY_CAPACITY:
        reason, dims_of = GOING_BY_CAPACITY[op]
        if any(map(_has_spare_capacity, flatten(dims_of(call)))):
            raise Unsupported(reason)
    if op == "replace_dim" and _differ_in_capacity(kwargs["in_dim"], kwargs.get("out_dim")):
        raise Unsupported("replace_dim by a dim with another capacity")
    forbids_change = False in (kwargs.get("allow_expand"), kwargs.get("allow_shrink"))
    if forbids_change and any(map(_has_spare_capacity, [kwargs["in_dim"], kwargs["out_dim"]])):
        raise Unsupported("whether replace_dim_v2 changes the size, which goes by the capacities")
    if op == "call" and any(map(_is_full, _dims_in(kwargs.get("state")))):
        raise Unsupported("a step past the capacity of a module's state")


def _arguments(call: Call) -> list[Any]:
    return flatten([call.args, list(call.kwargs.values())])


def _operand_dims(call: Call) -> list[Dim]:
    return [dim for each in _arguments(call) if isinstance(each, Tensor) for dim in each.dims]


def _involves_spare_capacity(call: Call) -> bool:
    return any(map(_has_spare_capacity, [*_arguments(call), *_operand_dims(call)]))


def _axes_without_rows(call: Call) -> list[Dim]:
    held = _operand_dims(call)
    axes = [each for each in _arguments(call) if isinstance(each, Dim) and each.size is None and each in held]
    return [axis for axis in axes if any(row not in held for row in axis.get_size_tensor().dims)]


def _differ_in_capacity(first: Dim, second: Dim | None) -> bool:
    if second is None or not (_has_spare_capacity(first) or _has_spare_capacity(second)):
        return False
    return bool(first.get_dim_value() != second.get_dim_value())


def _is_scalar_sized(dim: Any) -> bool:
    return isinstance(dim, Dim) and dim.size is None and not dim.get_size_tensor().dims


def _has_spare_capacity(dim: Any) -> bool:
    if not isinstance(dim, Dim) or dim.size is not None:
        return False
    # Sizes with padding of their own may fill the capacity only there.
    return not _is_full(dim) or any(row.size is None for row in dim.get_size_tensor().dims)


def _is_full(dim: Dim) -> bool:
    sizes = dim.get_size_tensor().raw_tensor
    return dim.size is None and bool(max(sizes.flatten().tolist(), default=0) >= dim.get_dim_value())


def _dims_in(state: Any) -> list[Dim]:
    if isinstance(state, dict):
        return [dim for part in state.values() for dim in _dims_in(part)]
    return [state] if isinstance(state, Dim) else []


def _has_packed_operand(call: Call) -> bool:
    return any(isinstance(operand, Tensor) and is_packed(operand) for operand in _arguments(call))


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
    operand_dims = _operand_dims(call)
    try:
        results = flatten(put(call._replace(kwargs={k: v for k, v in call.kwargs.items() if k not in keys})))
        made = [result for result in results if isinstance(result, Dim)] or [
            dim
            for result in results
            if isinstance(result, Tensor)
            for dim in result.dims
            if dim not in operand_dims
        ]
        wanted, got = ([dim.get_dim_value() for dim in dims] for dims in (given, made))
        fits = wanted == got if len(wanted) == len(got) else set(wanted) <= set(got)
    except Exception as error:
        # Where the op knows no bound, the given dims are to supply one.
        supplies_bound = "capacity" in str(error) and all(dim.size is None for dim in given)
        fits = supplies_bound or not _involves_spare_capacity(call)
    if not fits:
        raise Unsupported("a dim for a result that has another capacity than the op gives")
