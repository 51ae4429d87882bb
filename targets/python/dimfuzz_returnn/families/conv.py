from collections.abc import Callable
from typing import Any

import returnn.frontend as rf
from dimfuzz_worker import Call, Refusal, Unsupported, own_work
from returnn.tensor import Dim, Tensor

from ..family import Family, tensor_and_list
from ..marks import helper, is_bare, named, worker_only

POOLS = ("pool", "pool1d", "pool2d", "pool3d")


def _convolve(convolve: Callable[..., Any], source: Tensor, **kwargs: Any) -> Any:
    """In a case, the filter's input channels may be any dim of the right size. RETURNN finds them as
    `in_dim // groups`, and by priority if that is also `out_dim`. So they are named as its modules do."""
    weights, in_dim, out_dim = kwargs["filter"], kwargs["in_dim"], kwargs["out_dim"]
    groups = kwargs.get("groups") or 1
    others = [dim for dim in weights.dims if dim != out_dim and dim not in kwargs["filter_size"]]
    if len(others) != 1 or (groups == 1 and in_dim != out_dim):
        return convolve(source, **kwargs)
    if groups == 1:
        channels = kwargs["in_dim"] = named("in_channels", rf.dim_match_priority_when_needed(in_dim, out_dim))
    else:
        channels = in_dim // groups
    _require_one_role(channels, [*kwargs["filter_size"], *([out_dim] if groups > 1 else [])])
    kwargs["filter"] = relabelled(weights, others[0], channels)
    return convolve(source, **kwargs)


@worker_only
def _require_one_role(channels: Dim, other_roles: list[Dim]) -> None:
    if channels in other_roles:
        raise Unsupported("a filter with the dim of its input channels in a second role")


@helper
def relabelled(x: Tensor, old: Dim, new: Dim) -> Tensor:
    if new.dimension != old.dimension:
        return x
    return Tensor(x.name, [new if dim == old else dim for dim in x.dims], x.dtype, raw_tensor=x.raw_tensor)


def _length(calculate: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """A case has no int results, so it binds a tensor without dims."""
    length = calculate(*args, **kwargs)
    return rf.convert_to_tensor(length, dtype="int64") if is_bare(length, int) else length


def _as_list(value: Any, count: int = 3) -> list[Any]:
    return value if isinstance(value, list) else [value] * count


def _removes_padding(call: Call) -> bool:
    """A list of zeros asks for nothing."""
    return any(_as_list(call.kwargs.get("remove_padding", 0)))


@own_work
def _check_forms(call: Call, _: Any) -> None:
    given = call.kwargs
    if call.op == "transposed_conv" and isinstance(given.get("strides"), int) and given["padding"] == "same":
        raise Unsupported("an int as the strides of transposed_conv")
    if call.op == "pool" and not isinstance(given.get("padding", "valid"), str):
        sizes = zip(_as_list(given["padding"]), _as_list(given["pool_size"]), strict=False)
        if any(2 * padding > size for padding, size in sizes):
            raise Unsupported("padding above half the pool size, which PyTorch documents as its limit")


FAMILY = Family(
    wrappers={
        "conv": _convolve,
        "transposed_conv": _convolve,
        "calc_conv_out_length": _length,
        "calc_transposed_conv_out_length": _length,
    },
    nested_results=dict.fromkeys(
        ("conv", "transposed_conv", "pool", "max_pool", "pool2d", "pool3d"), tensor_and_list
    ),
    refusals=(
        Refusal("transposed_conv", "NotImplementedError", "same", 'transposed_conv with "same" padding'),
        *(
            Refusal(op, "AssertionError", "only supported for max_pool", "average pooling with dilation")
            for op in POOLS
        ),
    ),
    form_checks=(_check_forms,),
    narrow_refusals=(
        (
            Refusal(
                "transposed_conv",
                "AssertionError",
                "remove_padding == 0",
                "remove_padding without out_spatial_dims",
            ),
            _removes_padding,
        ),
    ),
)
