"""Copies that RETURNN offers as methods, or that Python makes. They use only RETURNN's frontend."""

from typing import Any

import returnn.frontend as rf
from dimfuzz_worker import Refusal
from returnn.tensor import Dim, Tensor

from ..family import Family, tensor_and_list
from ..marks import helper
from .language import on_cpu


def _copy_squeeze_axes(source: Tensor, axes: list[Dim]) -> Tensor:
    return source.copy_squeeze_axes([source.get_axis_from_description(axis) for axis in axes])


@helper
def same_as(source: Tensor, axis: Dim, is_known: bool = True) -> Tensor:
    """On a new dim that is declared the same as `axis`, either after or before it has sizes of its own."""
    if is_known:
        result, twin = rf.replace_dim(source, in_dim=axis)
        twin.declare_same_as(axis)
        return result
    twin = Dim(None, name="twin")
    twin.declare_same_as(axis)
    return rf.replace_dim(source, in_dim=axis, out_dim=twin)[0]


@helper
def deep_copied(source: Tensor) -> Tensor:
    import copy

    return copy.deepcopy(rf.stop_gradient(source))


def _pickle(source: Tensor, *, dims: list[Dim]) -> Any:
    # RETURNN leaves the values of a GPU out of a pickle.
    return pickled([rf.stop_gradient(on_cpu(source)), dims])


@helper
def pickled(values: list[Any]) -> Any:
    import pickle

    return pickle.loads(pickle.dumps(values))


FAMILY = Family(
    statements={
        "copy_transpose": lambda source, perm: source.copy_transpose(perm),
        "copy_move_axis": lambda source, old, new: source.copy_move_axis(old, new),
        "copy_swap_axes": lambda source, one, other: source.copy_swap_axes(one, other),
        "copy_with_feature_last": lambda source: source.copy_with_feature_last(),
        "copy_compatible_to_dims": lambda source, dims: source.copy_compatible_to_dims(
            dims, unbroadcast=True
        ),
        "copy_compatible_to": lambda source, data: source.copy_compatible_to(data, unbroadcast=True),
        "copy_add_dim_by_tag": lambda source, dim, **place: source.copy_add_dim_by_tag(
            dim, unbroadcast=True, **place
        ),
        "copy_squeeze_axes": _copy_squeeze_axes,
        "declare_same_as": same_as,
        "deepcopy": deep_copied,
        "pickle": _pickle,
    },
    nested_results={"pickle": tensor_and_list},
    refusals=[
        Refusal("copy_compatible_to_dims", "TypeError", words, "this release has no unbroadcast")
        for words in ("argument 'unbroadcast'", "takes no keyword arguments")
    ],
)
