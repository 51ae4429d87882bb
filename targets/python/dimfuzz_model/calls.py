"""One call of a model."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace

import torch

from dimfuzz.inputs import Sequences
from dimfuzz.models import Model

from .batches import make_batch, with_strides
from .randomness import reseed
from .results import Results, results_in
from .rounding import Jitter

#: The sequences for each input of a model.
Inputs = Sequence[Sequences]


@dataclass
class Call:
    results: Results
    #: Words for the results that are no tensors.
    others: list[str]
    #: The data of each input. With gradients, that of floats requires one.
    data: list[torch.Tensor]


def call_model(
    model: Model, inputs: Inputs, gradient: bool = False, jitter: Jitter | None = None, seed: int = 0
) -> Call:
    batches = [make_batch(*pair, place) for place, pair in enumerate(zip(model.inputs, inputs, strict=True))]
    data = [jitter.shake(batch.data) if jitter and jitter.shakes_input else batch.data for batch in batches]
    with torch.set_grad_enabled(gradient):
        for each in data:
            each.requires_grad_(gradient and each.is_floating_point())
        arguments = [
            replace(batch, data=with_strides(each, drawn.strides))
            for batch, each, drawn in zip(batches, data, inputs, strict=True)
        ]
        reseed(seed)
        with jitter or nullcontext():
            returned = model(*arguments)
        return Call(*results_in(returned, len(inputs[0].lengths)), data)


def alone(inputs: Inputs, place: int) -> Inputs:
    return [drawn.alone(place) for drawn in inputs]


def only_rows(inputs: Inputs, rows: Sequence[int]) -> Inputs:
    """With the same padding."""
    return [
        replace(
            each,
            lengths=tuple(each.lengths[row] for row in rows),
            seeds=tuple(each.seeds[row] for row in rows),
        )
        for each in inputs
    ]
