"""Static shapes: a dynamic dim is stored at a fixed capacity, as CUDA graphs and `jit` need."""

from typing import Any

import returnn.frontend as rf
from dimfuzz_worker import StorageOption, Unsupported
from returnn.tensor import Dim, Tensor

from .marks import helper

#: Part of the message by which RETURNN declines a dim that it knows no bound for.
NO_CAPACITY = "no (derivable) capacity"
UNBOUNDED = "static shapes with a dim that has no capacity"
IS_OFFERED = hasattr(rf, "set_static_traceable")


def options() -> list[StorageOption]:
    """None for a release without static shapes."""
    option = StorageOption(
        "capacity",
        "dim",
        ("+2", "+1", "+0"),
        "dynamic",
        one_case_in=5,
        is_all_or_none=True,
        without="is stored at its largest size",
    )
    return [option] if IS_OFFERED else []


def spare_of(option: Any) -> int:
    if not isinstance(option, str) or not option.startswith("+") or not option[1:].isdecimal():
        raise Unsupported('a capacity= that is not like "+2"')
    return int(option)


@helper
def bounded_dim(sizes: Tensor | int, spare: int, **options: Any) -> Dim:
    """Its capacity is `spare` above its largest size. From here on RETURNN keeps all shapes static."""
    rf.set_static_traceable(True)
    if isinstance(sizes, int):
        return Dim(sizes, **options)
    largest = max(sizes.raw_tensor.flatten().tolist(), default=0)
    return Dim(sizes, capacity=max(largest, 0) + spare, **options)


def is_on() -> bool:
    return IS_OFFERED and bool(rf.is_static_traceable())


def switch_off() -> None:
    if IS_OFFERED:
        rf.set_static_traceable(False)
