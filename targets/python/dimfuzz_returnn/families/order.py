from typing import Any

from dimfuzz_worker import Call, Refusal

from ..family import Family, nested_like


def _indices_like_axis(call: Call) -> list[Any]:
    names = iter(call.results)
    return [next(names), nested_like(call.kwargs["axis"], names), *names]


FAMILY = Family(
    nested_results={"top_k": _indices_like_axis},
    refusals=tuple(
        Refusal(op, "NotImplementedError", "dynamic axis", f"{op} along a ragged dim")
        for op in ("sort", "search_sorted", "top_p_mask")
    ),
)
