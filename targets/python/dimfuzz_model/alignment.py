"""Finds a sequence in the tensors that pass between layers, whose axes are in any order."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import torch

from dimfuzz.models import Model

from .calls import Inputs, call_model
from .differences import relative_gap
from .layers import CallKey, Recording
from .regions import BOTH_SIDES, Region, fits, region_of, sides_of
from .rounding import Jitter, has_doubles

#: Which of a call's tensors.
Part = Literal["inputs", "outputs"]
#: Far from the seeds that the generator draws.
MATE_SEED = 77_777


def record(model: Model, inputs: Inputs, gradient: bool, jitter: Jitter | None = None) -> Recording:
    recording = Recording()
    with recording.watching():
        call_model(model, inputs, gradient, jitter)
    return recording


def with_mate(sequence: Inputs) -> Inputs:
    """Beside another of its length, with other values."""
    return [replace(one, lengths=one.lengths * 2, seeds=(*one.seeds, MATE_SEED)) for one in sequence]


def align(model: Model, sequence: Inputs, gradient: bool) -> "Alignment":
    """Records the sequence alone, and beside a mate. What doubles then is the batch axis."""
    alignment = Alignment(record(model, sequence, gradient), Recording(), sides_of(model))
    jitter = Jitter(0, 1, shakes_input=not has_doubles(itertools.chain(*alignment.alone.outputs.values())))
    alignment.shaken = functools.cache(lambda: record(model, sequence, gradient, jitter))
    with contextlib.suppress(Exception):
        alignment.pair = record(model, with_mate(sequence), gradient)
    return alignment


@dataclass
class Alignment:
    """Without a `pair`, the other run is the same call again."""

    alone: Recording
    pair: Recording | None = None
    sides: Collection[str] = BOTH_SIDES
    #: The lone run with jitter, made on first use.
    shaken: Callable[[], Recording] = Recording
    row: int = 0
    batch_size: int = 1
    #: The other run has further frames, on which a tensor without a time axis may well depend.
    is_extended: bool = False
    #: The model's result is too small in the other run, and the layer where that begins is sought.
    seeks_lost_frames: bool = False

    def has_lost_frames(self, key: CallKey, part: Part, tensors: list[torch.Tensor]) -> bool:
        pairs = zip(getattr(self.alone, part).get(key, []), tensors, strict=False)
        return self.seeks_lost_frames and not all(fits(lone, tensor) for lone, tensor in pairs)

    def match(
        self, key: CallKey, part: Part, tensors: list[torch.Tensor]
    ) -> Iterator[tuple[int, torch.Tensor, int | None]]:
        """For each tensor that holds the sequence: its index, the lone run's, and its batch axis."""
        lone_tensors = getattr(self.alone, part).get(key, [])
        pairs = lone_tensors if self.pair is None else getattr(self.pair, part).get(key, [])
        if not len(lone_tensors) == len(pairs) == len(tensors):
            return
        for index, (lone, pair, tensor) in enumerate(zip(lone_tensors, pairs, tensors, strict=True)):
            if not fits(lone, tensor) or (self.is_extended and lone.shape == tensor.shape):
                continue
            axis = _batch_axis(lone, pair)
            if self.pair is None or (axis is not None and self._holds_sequences(tensor, pair, axis)):
                yield index, lone, axis

    def _holds_sequences(self, tensor: torch.Tensor, pair: torch.Tensor, axis: int) -> bool:
        """A table of positions may be expanded over the batch, and be cut from its middle."""
        is_table = _has_equal_rows(pair, axis) and _has_equal_rows(tensor, axis)
        return tensor.shape[axis] == self.batch_size and not is_table

    def noise_at(self, key: CallKey, part: Part, index: int) -> float:
        """The share by which rounding moves this tensor, or 0 if the run with jitter went another way."""
        try:
            return relative_gap(
                getattr(self.shaken(), part)[key][index], getattr(self.alone, part)[key][index]
            )
        except Exception:
            return 0.0

    def region(self, lone: torch.Tensor, tensor: torch.Tensor, axis: int | None, noise: float) -> Region:
        """On the side that the inputs declare, unless it matches on the other, as for a reversed sequence."""
        declared = region_of(lone, tensor, self.row, self.sides, axis)
        if relative_gap(tensor[declared], lone) <= noise:
            return declared
        closest = region_of(lone, tensor, self.row, BOTH_SIDES, axis)
        return closest if relative_gap(tensor[closest], lone) <= noise else declared


def _batch_axis(lone: torch.Tensor, pair: torch.Tensor) -> int | None:
    if lone.ndim != pair.ndim:
        return None
    axes = [axis for axis in range(lone.ndim) if lone.shape[axis] != pair.shape[axis]]
    return axes[0] if len(axes) == 1 and (lone.shape[axes[0]], pair.shape[axes[0]]) == (1, 2) else None


def _has_equal_rows(tensor: torch.Tensor, axis: int) -> bool:
    return bool((tensor == tensor.narrow(axis, 0, 1)).all())
