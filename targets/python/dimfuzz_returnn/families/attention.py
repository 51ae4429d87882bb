from dimfuzz_worker import Refusal

from ..family import Family

FAMILY = Family(refusals=(Refusal("", "ValueError", "keep_prob must be", "a dropout of 1"),))
