"""Finds the layer in which a batch's gradients go wrong."""

import functools
import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any

import torch

from dimfuzz.models import Model

from .alignment import Alignment, Part
from .blame import Blame, Suspect
from .differences import largest, largest_gap, magnitudes
from .layers import CallKey, LayerCall, LayerWatcher
from .places import Names
from .rounding import epsilon


@dataclass
class _Backward:
    """One call of a layer."""

    suspect: Suspect
    tensors: dict[Part, list[torch.Tensor]]


class _GradientRecording(LayerWatcher):
    def __init__(self, run: Callable[[], object]) -> None:
        super().__init__()
        #: In the order in which they ended.
        self.calls: dict[CallKey, _Backward] = {}
        self.gradients: dict[tuple[CallKey, Part, int], torch.Tensor] = {}
        self.follow(run)

    def entered(self, call: LayerCall) -> None:
        self._listen(call.key, "inputs", call.inputs)

    def left(self, call: LayerCall) -> None:
        self._listen(call.key, "outputs", call.outputs)
        self.calls[call.key] = _Backward(Suspect.of(call), {"inputs": call.inputs, "outputs": call.outputs})

    def _listen(self, key: CallKey, part: Part, tensors: list[torch.Tensor]) -> None:
        for index, tensor in enumerate(tensors):
            # A hook on a parameter would outlive the run.
            if tensor.grad_fn is not None:
                tensor.register_hook(functools.partial(self._keep, (key, part, index)))

    def _keep(self, place: tuple[CallKey, Part, int], gradient: torch.Tensor | None) -> None:
        if gradient is not None:
            self.gradients[place] = gradient.clone()


def blame_gradient(
    model: Model,
    alignment: Alignment,
    run_alone: Callable[[], object],
    run_batch: Callable[[], object],
    wrong_parameters: Collection[torch.Tensor],
) -> Blame:
    """The runs go forward and backward. The layer at fault gets a right gradient and gives a wrong one."""
    lone, batch = _GradientRecording(run_alone), _GradientRecording(run_batch)
    names = Names(model, batch.outermost)
    calls = list(batch.calls.items())

    def difference(key: CallKey, part: Part) -> float:
        return max(_differences(alignment, lone, batch, key, part), default=0.0)

    wrong = set(wrong_parameters)
    owners = [place for place, (_, call) in enumerate(calls) if wrong & _own_parameters(call.suspect.module)]
    # The fault lies at or after the last layer whose parameters it reaches.
    start = max(owners, default=0)
    faulty = [
        place
        for place, (key, _) in enumerate(calls)
        if place >= start
        and not difference(key, "outputs")
        and (place in owners or difference(key, "inputs"))
    ]
    # NaN in the padding does no harm going forward, and spoils the gradient of each later parameter.
    with_nan = [
        place
        for place, (_, call) in enumerate(calls)
        if any(each.isnan().any() for each in call.tensors["outputs"])
    ]
    by_layer = [(names.of(call.suspect.module), difference(key, "inputs")) for key, call in calls]
    hints = [f"the last layer with such a parameter is {by_layer[place][0]}" for place in owners[-1:]]
    if not with_nan and not faulty:
        return Blame([names.of_whole()], len(calls), by_layer, hints, is_in_layer=False)
    place = (with_nan or faulty)[0]
    layer = calls[place][1].suspect.as_place(names)
    return Blame([layer], place, by_layer, [f"the output of {layer.module} holds NaN"] if with_nan else hints)


def _own_parameters(module: Any) -> set[torch.Tensor]:
    return {getattr(each, "raw_tensor", each) for each in module.parameters(recurse=False)}


def _differences(
    alignment: Alignment, lone: _GradientRecording, batch: _GradientRecording, key: CallKey, part: Part
) -> Iterator[float]:
    """Relative ones, of those that are far above rounding. The padding is to get no gradient."""
    tensors = batch.calls[key].tensors[part]
    for index, lone_tensor, axis in alignment.match(key, part, tensors):
        got, own = batch.gradients.get((key, part, index)), lone.gradients.get((key, part, index))
        if got is None or own is None or axis is None:
            continue
        noise = math.sqrt(epsilon(got.dtype))
        want = torch.zeros_like(got)
        want[alignment.region(lone_tensor, tensors[index], axis, noise)] = own
        size = largest_gap(*(each.narrow(axis, alignment.row, 1) for each in (got, want)))
        scale = largest(magnitudes(own))
        if size > noise * scale:
            yield size / (scale or size) if math.isfinite(size) else size
