"""Finds the layers in which a sequence's values first differ from those of its lone run."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch

from dimfuzz.models import Model

from .alignment import Alignment, Part
from .differences import relative_gap
from .layers import LayerCall, LayerWatcher
from .places import Line, Names, Place, calling_line, first_line
from .rounding import epsilon, is_half

#: A layer's values may be off by so many ulps of the largest, whatever the noise of the model's result.
LAYER_ULPS = 16
HALF_LAYER_ULPS = 2


@dataclass
class Blame:
    layers: list[Place]
    calls_before: int = 0
    by_layer: list[tuple[str, float]] = field(default_factory=list)
    #: Lines to add to the description.
    hints: list[str] = field(default_factory=list)
    #: False if no layer differs, which leaves the model's function.
    is_in_layer: bool = True


class Suspect(NamedTuple):
    #: None for the model's function.
    module: Any
    line: Line | None
    #: The line calls the module. Else it lies inside it.
    is_call: bool

    @staticmethod
    def of(call: LayerCall) -> "Suspect":
        line = calling_line(call)
        return Suspect(call.module, line or first_line(call.module), line is not None)

    @staticmethod
    def around(call: LayerCall) -> "Suspect":
        """The caller's own code, up to this call."""
        return Suspect(call.parent and call.parent.module, calling_line(call), False)

    def as_place(self, names: Names) -> Place:
        if self.line is None:
            return names.of_whole()
        name = names.of_whole().module if self.module is None else names.of(self.module)
        return self.line.as_place(name, type(self.module).__name__ if self.is_call else "")


def blame_layers(model: Model, alignment: Alignment, run: Callable[[], object], noise: float) -> Blame:
    """`run` repeats the call that differs, and `noise` is the share of a value that rounding can change."""
    plain, mending = _Follower(alignment, noise, mends=False), _Follower(alignment, noise, mends=True)
    plain.follow(run)
    names = Names(model, plain.outermost)
    by_layer = [(names.of(module), size) for module, size in plain.differences]
    if plain.first is None:
        return Blame([names.of_whole()], len(by_layer), by_layer, is_in_layer=False)
    mending.follow(run)
    first = plain.causes[0].module
    later = [cause for cause in mending.causes if cause.module is not first]
    by_name: dict[str, Place] = {}
    for suspect in (plain.first, *later):
        place = suspect.as_place(names)
        by_name.setdefault(place.module, place)
    layers = list(by_name.values())
    return Blame(layers, plain.calls_before, by_layer, _hints(plain, layers[0].module, names))


def _beyond_rounding(dtype: torch.dtype) -> float:
    """A share of a layer's values that counts whatever its noise. Only such later leaks are listed."""
    return 2 * math.sqrt(epsilon(dtype))


def _hints(follower: "_Follower", name: str, names: Names) -> list[str]:
    assert follower.first is not None
    module = follower.first.module
    if follower.caller:
        caller = follower.caller.as_place(names).module
        return [f"the input of {name} differs already, so look at what {caller} does before that call"]
    if getattr(module, "training", False) and getattr(module, "running_mean", None) is not None:
        return [
            f"{name} is in training mode, where it takes statistics over the batch; eval() may be missing"
        ]
    return []


class _Follower(LayerWatcher):
    """Compares each call with the lone run's. If it `mends`, it overwrites what differs, to see past it."""

    def __init__(self, alignment: Alignment, noise: float, mends: bool) -> None:
        super().__init__()
        self.differences: list[tuple[Any, float]] = []
        #: The first module whose output differs, unless that only passes its input on.
        self.first: Suspect | None = None
        #: If the input of that one differs too, where that was made.
        self.caller: Suspect | None = None
        self.calls_before = 0
        #: For each output that differs, the innermost module around it whose input did not.
        self.causes: list[Suspect] = []
        self._alignment = alignment
        self._noise = noise
        self._mends = mends
        self._with_wrong_input: set[LayerCall] = set()

    def entered(self, call: LayerCall) -> None:
        if (self._mends or self.first is None) and self._compare(call, "inputs", call.inputs)[1]:
            self._with_wrong_input.add(call)

    def left(self, call: LayerCall) -> None:
        size, is_wrong = self._compare(call, "outputs", call.outputs)
        if is_wrong and (self._mends or self.first is None):
            self.causes.append(self._cause_of(call))
        if is_wrong and self.first is None:
            self._note_first(call)
        if size is not None:
            self.differences.append((call.module, size))

    def _note_first(self, call: LayerCall) -> None:
        has_wrong_input = call in self._with_wrong_input
        passes_on = has_wrong_input and any(
            output is given or (output.shape == given.shape and torch.equal(output, given))
            for output in call.outputs
            for given in call.inputs
        )
        self.first = Suspect.around(call) if passes_on else Suspect.of(call)
        self.caller = self.causes[0] if has_wrong_input and not passes_on else None
        self.calls_before = len(self.differences)

    def _cause_of(self, call: LayerCall) -> Suspect:
        if call not in self._with_wrong_input:
            return Suspect.of(call)
        while call.parent in self._with_wrong_input:
            call = call.parent
        return Suspect.around(call)

    def _compare(self, call: LayerCall, part: Part, tensors: list[torch.Tensor]) -> tuple[float | None, bool]:
        """The largest relative difference, and whether it is above rounding."""
        if self._alignment.has_lost_frames(call.key, part, tensors):
            return math.inf, True
        sizes, is_wrong = [], False
        for index, lone, axis in self._alignment.match(call.key, part, tensors):
            tensor = tensors[index].detach()
            ulps = HALF_LAYER_ULPS if is_half(lone.dtype) else LAYER_ULPS
            noise = max(self._noise, ulps * epsilon(lone.dtype))
            own = tensor[self._alignment.region(lone, tensor, axis, noise)]
            sizes.append(relative_gap(own, lone))
            if sizes[-1] > max(noise, _beyond_rounding(lone.dtype)):
                is_wrong = True
            elif sizes[-1] > noise and not self._mends:
                # A layer can be noisier than the model's result.
                is_wrong |= sizes[-1] > self._alignment.noise_at(call.key, part, index)
            # Rounding errors are mended too, or they would add up to look like a leak.
            if self._mends and part == "outputs" and sizes[-1] > 0:
                own.copy_(lone)
        return max(sizes, default=None), is_wrong
