"""A batch's gradients are those of its sequences alone: their sum for a parameter, and 0 for the padding."""

import statistics
from dataclasses import replace
from typing import NamedTuple

import torch

from .blame import Blame
from .breach import Breach, difference_in_words, frame_profile, setting_in_words
from .calls import Call, alone
from .differences import largest, typical_magnitude
from .gradient_blame import blame_gradient
from .gradients import Gradients, backward, batched_weights, weights_for
from .regions import region_of
from .rounding import Jitter
from .tolerance import Comparison
from .trial import Trial

#: In the order in which they are reported. An input's gradient is that of one sequence, and so says most.
CHECKS = OF_INPUT, OF_PARAMETER, OF_PADDING = "input-gradient", "parameter-gradient", "padding-gradient"


class _Key(NamedTuple):
    check: str
    #: The place of a parameter, or of an input.
    place: int
    row: int = 0


class GradientCheck:
    def __init__(self, trial: Trial) -> None:
        """Runs the backward passes of the lone calls."""
        self._trial = trial
        self._weights = [
            weights_for(trial.lone[row].results, trial.inputs[0].seeds[row]) for row in trial.rows
        ]
        self._of_data: list[list[torch.Tensor | None]] = []
        self._sums: dict[torch.Tensor, torch.Tensor] = {}
        for row in trial.rows:
            gradients = backward(trial.lone[row], self._weights[row])
            self._of_data.append(gradients.of_data)
            for parameter, gradient in gradients.of_parameters.items():
                total = self._sums.get(parameter, 0)
                self._sums[parameter] = (
                    gradient.to(torch.promote_types(gradient.dtype, torch.float32)) + total
                )

    def check(self, batch: Call) -> Breach | None:
        gradients = self._backward(batch)
        # Any other leaf may be made anew by each call.
        parameters = [
            leaf
            for leaf in self._sums | gradients.of_parameters
            if isinstance(leaf, torch.nn.Parameter)
            or (leaf in self._sums and leaf in gradients.of_parameters)
        ]
        want = self._wanted(parameters, gradients)

        def got_from(gradients: Gradients) -> dict[_Key, torch.Tensor]:
            # What is not finite alone says nothing about the batch.
            got = self._parts(parameters, gradients)
            return {key: _like_where_not_finite(got[key], want[key]) for key in want}

        # Some gradients are 0 but for rounding, as that of a bias before a norm is.
        typical = statistics.median([typical_magnitude(each) for each in want.values()] or [0.0])
        got = got_from(gradients)
        # A kernel may round a parameter's gradient after each frame, as LayerNorm's does for half floats.
        frames = sum(sum(drawn.lengths) for drawn in self._trial.inputs)
        comparison = Comparison(
            want,
            got,
            lambda jitter: got_from(self._run_batch(jitter)),
            typical,
            terms=lambda key: frames if key.check == OF_PARAMETER else 0,
        )
        while comparison.measure(pairs=1):
            key = min(comparison.wrong, key=lambda key: CHECKS.index(key.check))
            if key.check == OF_PADDING and self._depends_on_padding():
                return None
            wrong = [parameters[each.place] for each in comparison.wrong if each.check == OF_PARAMETER]
            blame = self._blame(self._trial.shortest if key.check == OF_PARAMETER else key.row, wrong)
            if comparison.confirm(key, (key.check, blame.layers[0].module), self._trial.memory.proven):
                return self._describe(key, comparison, blame)
        return None

    def _backward(self, batch: Call, jitter: Jitter | None = None) -> Gradients:
        return backward(batch, batched_weights(batch.results, self._weights, self._trial.regions), jitter)

    def _run_batch(self, jitter: Jitter | None = None) -> Gradients:
        return self._backward(self._trial.call(self._trial.inputs, jitter), jitter)

    def _parts(self, parameters: list[torch.Tensor], gradients: Gradients) -> dict[_Key, torch.Tensor]:
        parts = {
            _Key(OF_PARAMETER, place): gradients.of_parameters.get(each, each.new_zeros(()).expand_as(each))
            for place, each in enumerate(parameters)
        }
        paddings = {}
        for place, gradient in enumerate(gradients.of_data):
            if gradient is None:
                continue
            for row in self._trial.rows:
                region = region_of(
                    self._of_data[row][place], gradient, row, [self._trial.model.inputs[place].side]
                )
                parts[_Key(OF_INPUT, place, row)] = gradient[region]
                padding = paddings[_Key(OF_PADDING, place, row)] = gradient[row : row + 1].clone()
                padding[0][region[1:]] = 0
        return parts | paddings

    def _wanted(self, parameters: list[torch.Tensor], batched: Gradients) -> dict[_Key, torch.Tensor]:
        def wanted(key: _Key, like: torch.Tensor) -> torch.Tensor:
            if key.check == OF_INPUT:
                return self._of_data[key.row][key.place]
            total = self._sums.get(parameters[key.place]) if key.check == OF_PARAMETER else None
            return torch.zeros_like(like) if total is None else total

        return {key: wanted(key, like) for key, like in self._parts(parameters, batched).items()}

    def _depends_on_padding(self) -> bool:
        """Its gradient is then right. The fault is that junk changes results, which other cases show."""
        trial = self._trial
        inputs = [replace(drawn, pad="junk") for drawn in trial.inputs]
        junky = trial.with_inputs(inputs)
        return junky.check_batch(junky.call(inputs)) is not None

    def _blame(self, row: int, wrong_parameters: list[torch.Tensor]) -> Blame:
        trial = self._trial

        def run_alone() -> None:
            backward(trial.call(alone(trial.inputs, row)), self._weights[row])

        return blame_gradient(trial.model, trial.alignment(row), run_alone, self._run_batch, wrong_parameters)

    def _describe(self, key: _Key, comparison: Comparison[_Key], blame: Blame) -> Breach:
        inputs = self._trial.inputs
        gaps, noise = comparison.gaps(key), comparison.noise(key)
        if key.check == OF_PARAMETER:
            setting = f"the sum of lengths {list(inputs[0].lengths)} alone, and their batch"
            words = difference_in_words("a parameter's gradient", gaps, None, noise)
            return Breach(key.check, f"{setting}: {words}", blame)
        if key.check == OF_PADDING:
            words = f"the padding gets a gradient of up to {largest(gaps):.2g}"
        else:
            words = difference_in_words("the input's gradient", gaps, 1, noise)
        return Breach(
            key.check, f"{setting_in_words(inputs, key.row)}: {words}", blame, frame_profile(gaps, 1)
        )


def _like_where_not_finite(got: torch.Tensor, want: torch.Tensor) -> torch.Tensor:
    return got if want.sum().isfinite() else torch.where(want.isfinite(), got, want.to(got.dtype))
