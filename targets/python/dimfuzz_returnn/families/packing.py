from dimfuzz_worker import Refusal

from ..family import Family

FAMILY = Family(
    refusals=(
        Refusal("pack_padded", "AssertionError", "not enforce_sorted", "pack_padded with enforce_sorted"),
    )
)
