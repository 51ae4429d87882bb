from dimfuzz_worker import Refusal

from ..family import Family

FAMILY = Family(
    refusals=(Refusal("sequence_mask", "AssertionError", "len(dims) > 0", "sequence_mask of no dims"),)
)
