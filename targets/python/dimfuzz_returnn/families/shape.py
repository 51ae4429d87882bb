from collections.abc import Callable
from typing import Any

import returnn.frontend as rf
from dimfuzz_worker import Call, Refusal
from returnn.tensor import Dim, Tensor

from ..family import Family, tensor_and_list
from ..marks import helper


def _has_no_elements(call: Call) -> bool:
    """Only then does the reference let a pad pass that is too wide."""
    return any(dim.get_dim_value() == 0 for dim in call.args[0].dims)


def _make_complex(function: Callable[..., Any], real: Tensor, imag: Tensor, **options: Any) -> Any:
    """A case has no complex dtype, so the parts come back as pairs."""
    return rf.complex_as_real(function(real, imag), **options)


def _real_as_complex(function: Callable[..., Any], x: Tensor, *, pair_dim: Dim) -> Any:
    return as_pairs(function(x, pair_dim=pair_dim), pair_dim)


@helper
def as_pairs(x: Tensor, pair_dim: Dim) -> Tensor:
    return rf.complex_as_real(x, out_dim=pair_dim)[0]


def _one_list(call: Call) -> list[Any]:
    return [call.results]


FAMILY = Family(
    wrappers={"make_complex": _make_complex, "real_as_complex": _real_as_complex},
    own_parameters={"make_complex": ("out_dim",)},
    nested_results={"pad": tensor_and_list, "split": _one_list, "unstack": _one_list},
    refusals=(
        Refusal("pad", "AssertionError", "needs masking, not supported", "pad with a ragged left amount"),
        Refusal(
            "pad", "NotImplementedError", "with dynamic dims", "pad of a ragged dim, not in constant mode"
        ),
        Refusal(
            "pad", "AssertionError", "not implemented otherwise", "pad of several axes with a tensor value"
        ),
        Refusal("pad", "AssertionError", "== ()  # scalar", "pad by ragged amounts, without handling them"),
        Refusal("concat", "AssertionError", "is not static, not yet", "concat after a ragged dim"),
        Refusal("merge_dims", "AssertionError", "assert dims", "merge_dims of no dims"),
        Refusal("split_dims", "AssertionError", "# not implemented", "split_dims with pad_to_multiples=True"),
    ),
    narrow_refusals=[
        (Refusal("pad", "RuntimeError", words, "pad by more than there is to repeat"), _has_no_elements)
        for words in ("size should be less than", "wrapping around more than")
    ],
)
