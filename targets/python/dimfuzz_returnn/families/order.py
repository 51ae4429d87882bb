from dimfuzz_worker import Refusal

from ..family import Family

FAMILY = Family(
    refusals=tuple(
        Refusal(op, "NotImplementedError", "dynamic axis", f"{op} along a ragged dim")
        for op in ("sort", "search_sorted", "top_p_mask")
    )
)
