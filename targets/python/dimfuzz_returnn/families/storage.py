"""What RETURNN declines only for packed tensors or static shapes.

A plain refusal would not do for these, since one that plain storage lifts is a finding.
"""

from dimfuzz_worker import Call, Refusal

from .. import capacity
from ..family import Family


def _is_static(_: Call) -> bool:
    return capacity.is_on()


FAMILY = Family(
    narrow_refusals=[
        (
            Refusal("", "Exception", capacity.NO_CAPACITY, capacity.UNBOUNDED),
            _is_static,
        ),
    ]
)
