from typing import Any

from dimfuzz_worker import Call, Refusal

from ..family import Family, tensor_and_list


def _has_no_elements(call: Call) -> bool:
    """Only then does the reference let a pad pass that is too wide."""
    return 0 in call.args[0].raw_tensor.shape


def _one_list(call: Call) -> list[Any]:
    return [call.results]


FAMILY = Family(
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
