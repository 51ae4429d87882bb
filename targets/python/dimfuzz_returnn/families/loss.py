from dimfuzz_worker import Refusal

from ..family import Family

FAMILY = Family(
    refusals=(
        Refusal("cross_entropy", "AssertionError", "Dims have to match", "cross_entropy that broadcasts"),
        Refusal("label_smoothing", "NotImplementedError", "for dynamic dims", "labels of a dynamic dim"),
    )
)
