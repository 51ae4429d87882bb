from dimfuzz_worker import Refusal

from ..family import Family

FAMILY = Family(
    refusals=(
        Refusal("cross_entropy", "AssertionError", "Dims have to match", "cross_entropy that broadcasts"),
        Refusal(
            "ctc_loss", "NotImplementedError", "not implemented for PyTorch", "a ctc_loss for other backends"
        ),
        Refusal("label_smoothing", "NotImplementedError", "for dynamic dims", "labels of a dynamic dim"),
    )
)
