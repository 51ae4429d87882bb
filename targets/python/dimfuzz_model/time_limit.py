"""Ends the process if one call of a model takes too long. The supervisor reports that as a hang."""

import faulthandler
import signal
from dataclasses import dataclass
from typing import Any

from dimfuzz.inputs import Batch
from dimfuzz.models import Model

LEAST_SECONDS = 20
#: A batch with jitter, on a busy machine, can take so many times as long as the longest sequence alone.
SLOWDOWN = 200


@dataclass(eq=False)
class _TimedModel(Model):
    seconds: int = 0

    def __call__(self, *batches: Batch) -> Any:
        # The clock runs on, through the backward pass.
        signal.alarm(self.seconds)
        return super().__call__(*batches)


def with_time_limit(model: Model, slowest_call: float) -> Model:
    faulthandler.register(signal.SIGALRM, chain=True)
    return _TimedModel(**vars(model), seconds=LEAST_SECONDS + round(SLOWDOWN * slowest_call))


def stop_clock() -> None:
    signal.alarm(0)
