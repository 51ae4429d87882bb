"""PyTorch lacks some kernels for float16 and bfloat16, and says so."""

from dimfuzz_worker import Refusal

from ..family import Family

FAMILY = Family(
    refusals=tuple(
        Refusal("", error, f"not implemented for '{dtype}'", "PyTorch has no half kernel for this")
        for error in ("NotImplementedError", "RuntimeError")
        for dtype in ("Half", "BFloat16")
    )
)
