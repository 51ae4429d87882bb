from dimfuzz_worker import Refusal

from ..family import Family

FAMILY = Family(
    refusals=(
        Refusal("pad", "AssertionError", "needs masking, not supported", "pad with a ragged left amount"),
        Refusal(
            "pad", "NotImplementedError", "with dynamic dims", "pad of a ragged dim, not in constant mode"
        ),
        Refusal(
            "pad", "AssertionError", "not implemented otherwise", "pad of several axes with a tensor value"
        ),
        Refusal("pad", "AssertionError", "== ()  # scalar", "pad by ragged amounts, without handling them"),
        # The reference lets these pass only where the tensor has no rows.
        Refusal("pad", "RuntimeError", "size should be less than", "pad by more than there is to repeat"),
        Refusal("pad", "RuntimeError", "wrapping around more than", "pad by more than there is to repeat"),
        Refusal("concat", "AssertionError", "is not static, not yet", "concat after a ragged dim"),
        Refusal("merge_dims", "AssertionError", "assert dims", "merge_dims of no dims"),
        Refusal("split_dims", "AssertionError", "# not implemented", "split_dims with pad_to_multiples=True"),
    )
)
