from dimfuzz_worker import Refusal

from ..family import Family

FAMILY = Family(
    refusals=(
        Refusal("", "ValueError", "keep_prob must be", "a dropout of 1"),
        Refusal(
            "dot_attention", "ValueError", "Cannot infer v_feat_dim", "values without one clear feature dim"
        ),
    )
)
