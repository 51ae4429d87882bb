"""A batch's gradients are those of its sequences alone: their sum for a parameter, and 0 for the padding."""

import statistics
from dataclasses import replace
from typing import NamedTuple

import torch

from .breach import Breach, difference_in_words, frame_profile, setting_in_words
from .calls import Call, alone
from .differences import largest, typical_magnitude
from .gradient_blame import blame_gradient
from .gradients import Gradients, backward, batched_weights, weights_for
from .regions import region_of
from .rounding import Jitter
from .tolerance import Comparison
from .trial import Trial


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
        comparison = Comparison(want, got, lambda jitter: got_from(self._run_batch(jitter)), typical)
        if not comparison.measure(pairs=1):
            return None
        if all(key.check == "padding-gradient" for key in comparison.wrong) and self._depends_on_padding():
            return None
        return self._describe(comparison, parameters, got) if comparison.measure() else None

    def _backward(self, batch: Call, jitter: Jitter | None = None) -> Gradients:
        return backward(batch, batched_weights(batch.results, self._weights, self._trial.regions), jitter)

    def _run_batch(self, jitter: Jitter | None = None) -> Gradients:
        return self._backward(self._trial.call(self._trial.inputs, jitter), jitter)

    def _parts(self, parameters: list[torch.Tensor], gradients: Gradients) -> dict[_Key, torch.Tensor]:
        parts = {
            _Key("parameter-gradient", place): gradients.of_parameters.get(
                each, each.new_zeros(()).expand_as(each)
            )
            for place, each in enumerate(parameters)
        }
        paddings = {}
        for place, gradient in enumerate(gradients.of_data):
            for row in self._trial.rows if gradient is not None else ():
                region = region_of(
                    self._of_data[row][place], gradient, row, [self._trial.model.inputs[place].side]
                )
                parts[_Key("input-gradient", place, row)] = gradient[region]
                padding = paddings[_Key("padding-gradient", place, row)] = gradient[row : row + 1].clone()
                padding[0][region[1:]] = 0
        return parts | paddings

    def _wanted(self, parameters: list[torch.Tensor], batched: Gradients) -> dict[_Key, torch.Tensor]:
        def wanted(key: _Key, like: torch.Tensor) -> torch.Tensor:
            if key.check == "input-gradient":
                return self._of_data[key.row][key.place]
            total = self._sums.get(parameters[key.place]) if key.check == "parameter-gradient" else None
            return torch.zeros_like(like) if total is None else total

        return {key: wanted(key, like) for key, like in self._parts(parameters, batched).items()}

    def _depends_on_padding(self) -> bool:
        """The padding's gradient is then right. The fault is that junk changes results, which other cases show."""
        trial = self._trial
        inputs = [replace(drawn, pad="junk") for drawn in trial.inputs]
        junky = trial.with_inputs(inputs)
        return junky.check_batch(junky.call(inputs)) is not None

    def _describe(
        self, comparison: Comparison[_Key], parameters: list[torch.Tensor], got: dict[_Key, torch.Tensor]
    ) -> Breach:
        trial = self._trial
        # An input's gradient belongs to one sequence, and so says more than a parameter's.
        key = min(
            comparison.wrong, key=lambda key: (key.check != "input-gradient", key.check == "padding-gradient")
        )
        is_of_parameter = key.check == "parameter-gradient"
        row = trial.shortest if is_of_parameter else key.row
        wrong = [parameters[each.place] for each in comparison.wrong if each.check == "parameter-gradient"]

        def run_alone() -> None:
            backward(trial.call(alone(trial.inputs, row)), self._weights[row])

        blame = blame_gradient(trial.model, trial.alignment(row), run_alone, self._run_batch, wrong)
        gaps, axis = comparison.gaps(key), None if is_of_parameter else 1
        setting = setting_in_words(trial.inputs, row)
        if key.check == "padding-gradient":
            words = f"the padding gets a gradient of up to {largest(gaps):.2g}"
        else:
            subject = "the gradient of the input"
            if is_of_parameter:
                setting = f"the sum over {len(trial.rows)} lone runs, and their batch"
                subject = f"the gradient of {len(wrong)} parameter{'s' * (len(wrong) > 1)}"
            words = difference_in_words(subject, gaps, axis, comparison.noise(key), got[key].dtype)
        return Breach(key.check, f"{setting}: {words}", blame, frame_profile(gaps, axis))


def _like_where_not_finite(got: torch.Tensor, want: torch.Tensor) -> torch.Tensor:
    return got if want.sum().isfinite() else torch.where(want.isfinite(), got, want.to(got.dtype))
