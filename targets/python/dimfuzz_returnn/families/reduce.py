from dimfuzz_worker import Refusal

from ..family import Family

FAMILY = Family(
    refusals=tuple(
        Refusal(op, "AssertionError", "issubset(self.dim_tags)", f"{op} along a ragged dim without its rows")
        for op in ("softmax", "log_softmax")
    )
)
