"""The exceptions by which RETURNN declines a call only for packed tensors, or only with static shapes."""

from collections.abc import Sequence

from dimfuzz_worker import Refusal

from .capacity import NO_CAPACITY, UNBOUNDED

PACKED = (
    Refusal("", "NotImplementedError", "raise NotImplementedError", "an op that packed tensors lack"),
    Refusal("", "AssertionError", "the innermost packed dim", "cumsum or repeat across packed sequences"),
    Refusal(
        "", "AssertionError", "expects (batch, spatial) packing", "repeat with several packed batch dims"
    ),
)
STATIC_SHAPES = (
    Refusal("", "Exception", NO_CAPACITY, UNBOUNDED),
    *(Refusal("", kind, "static traceable needs", UNBOUNDED) for kind in ("AssertionError", "ValueError")),
    Refusal("", "AssertionError", "needs a declared capacity", UNBOUNDED),
    Refusal("", "AssertionError", "use the device-lens regime", "a stride over several packed batch dims"),
    Refusal("stft", "AssertionError", "under static tracing", "stft with static shapes and no whole frame"),
)


def storage_refusals(common: Sequence[Refusal]) -> dict[str, Sequence[Refusal]]:
    """A scalar-sized dim with a capacity needs masking, so it shares the refusals of ragged dims."""
    return {"packed": PACKED, "capacity": (*STATIC_SHAPES, *common)}
