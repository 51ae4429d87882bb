"""The calls that one case makes, and the checks on their results."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import torch

from dimfuzz.models import Model

from .alignment import Alignment, align, with_mate
from .blame import Blame, blame_layers
from .breach import (
    Breach,
    difference_in_words,
    frame_profile,
    lengths_in_words,
    mismatch_in_words,
    setting_in_words,
)
from .calls import Call, Inputs, alone, call_model, only_rows
from .differences import largest, magnitudes
from .layers import Recording
from .memory import Memory
from .regions import Region, fits, region_of, sides_of
from .results import Results, shapes_of
from .rounding import Jitter
from .tolerance import MARGIN, Comparison

#: A sequence's place in the batch, and the path of a result.
ResultKey = tuple[int, str]


class Trial:
    def __init__(self, model: Model, inputs: Inputs, gradient: bool, memory: Memory) -> None:
        self.model, self.inputs, self.gradient = model, inputs, gradient
        self.rows = range(len(inputs[0].lengths))
        self.shortest = min(self.rows, key=lambda row: sum(drawn.lengths[row] for drawn in inputs))
        self.lone: dict[int, Call] = {}
        self.regions: dict[ResultKey, Region] = {}
        self._first_run = Recording()
        self.memory = memory

    def with_inputs(self, inputs: Inputs) -> "Trial":
        """For the same sequences in another batch."""
        other = Trial(self.model, inputs, self.gradient, self.memory)
        other.lone = self.lone
        return other

    def call(self, inputs: Inputs, jitter: Jitter | None = None) -> Call:
        return call_model(self.model, inputs, self.gradient, jitter)

    def run_alone(self) -> None:
        """The first sequence never comes from memory, since `check_repeat` is to run it again."""
        with self._first_run.watching():
            self.lone[0] = self.call(alone(self.inputs, 0))
        for row in self.rows[1:]:
            self.lone[row] = self._lone_call(alone(self.inputs, row))

    def _lone_call(self, sequence: Inputs) -> Call:
        if self.gradient:
            return self.call(sequence)
        if (call := self.memory.lone_call(sequence)) is None:
            self.memory.keep(sequence, call := self.call(sequence))
        return call

    def alignment(self, row: int) -> Alignment:
        alignment = align(self.model, alone(self.inputs, row), self.gradient)
        return replace(alignment, row=row, batch_size=len(self.rows))

    def check_repeat(self) -> Breach | None:
        sequence = alone(self.inputs, 0)
        first, again = self.lone[0].results, self.call(sequence).results

        def explain(_row: int, noise: float) -> tuple[str, Blame]:
            setting = f"{lengths_in_words(self.inputs, 0)} alone, before and after other calls"
            return setting, self._blame(Alignment(self._first_run), sequence, noise)

        if shapes_of(first) != shapes_of(again):
            setting, blame = explain(0, 0)
            return Breach("repeat", f"{setting}: the shapes differ", blame)
        regions: dict[ResultKey, Region] = {(0, path): (slice(None),) for path in first}
        return self._compare("repeat", {0: first}, sequence, again, regions, explain)

    def check_batch(self, batch: Call) -> Breach | None:
        shortest_first = sorted(self.rows, key=lambda row: row != self.shortest)
        lone = {row: self.lone[row].results for row in shortest_first}
        for row, results in lone.items():
            if misfit := _misfit(results, batch.results, len(self.rows)):
                blame = self._blame(replace(self.alignment(row), seeks_lost_frames=True), self.inputs, 0)
                return Breach("shape", f"{setting_in_words(self.inputs, row)}: {misfit}", blame)
            for path, result in results.items():
                self.regions[row, path] = region_of(result, batch.results[path], row, sides_of(self.model))
        return self._compare("result", lone, self.inputs, batch.results, self.regions, self._explain_row)

    def _explain_row(self, row: int, noise: float) -> tuple[str, Blame]:
        """Looks for the layer in a batch of only the longest and this sequence, and else in the whole batch.

        The small batch is quick, and being sorted keeps its rows in place in a model that sorts by length.
        """
        alignment = self.alignment(row)
        longest = {drawn.lengths.index(max(drawn.lengths)) for drawn in self.inputs}
        few = sorted({row, *longest}, key=lambda each: -self.inputs[0].lengths[each])
        blame = self._blame(
            replace(alignment, row=few.index(row), batch_size=len(few)), only_rows(self.inputs, few), noise
        )
        if not blame.is_in_layer and few != list(self.rows):
            blame = self._blame(alignment, self.inputs, noise)
        return setting_in_words(self.inputs, row), blame

    def beginning(self) -> Inputs:
        """The first sequence, up to the `cut` of each input that has one."""
        return [
            replace(one, lengths=(drawn.cut,), width=drawn.cut) if drawn.cut else one
            for one, drawn in zip(alone(self.inputs, 0), self.inputs, strict=True)
        ]

    def check_causal(self, beginning: Results) -> Breach | None:
        sequence, whole = alone(self.inputs, 0), self.lone[0].results
        # A result without a time axis is of the whole sequence.
        frames = {
            path: result
            for path, result in beginning.items()
            if path in whole and fits(result, whole[path]) and result.shape != whole[path].shape
        }
        regions = {(0, path): region_of(result, whole[path], 0, ["right"]) for path, result in frames.items()}

        def explain(_row: int, noise: float) -> tuple[str, Blame]:
            short, long = (lengths_in_words(inputs, 0) for inputs in (self.beginning(), self.inputs))
            alignment = replace(align(self.model, self.beginning(), self.gradient), is_extended=True)
            return f"{short}, and continued to {long}", self._blame(alignment, sequence, noise)

        return self._compare("causal", {0: frames}, sequence, whole, regions, explain)

    def _blame(self, alignment: Alignment, inputs: Inputs, noise: float) -> Blame:
        # It takes two rows to tell a table that is expanded over the batch.
        if alignment.pair and alignment.batch_size == 1:
            alignment, inputs = replace(alignment, batch_size=2), with_mate(inputs)
        return blame_layers(self.model, alignment, lambda: self.call(inputs), noise)

    def _compare(
        self,
        check: str,
        lone: Mapping[int, Results],
        inputs: Inputs,
        results: Results,
        regions: Mapping[ResultKey, Region],
        explain: Callable[[int, float], tuple[str, Blame]],
    ) -> Breach | None:
        """`results` are those of a call with `inputs`. `explain` takes a row and the relative noise."""

        def own_parts(results: Results) -> dict[ResultKey, torch.Tensor]:
            return {(row, path): results[path][region] for (row, path), region in regions.items()}

        want, got = {(row, path): lone[row][path] for row, path in regions}, own_parts(results)
        comparison = Comparison(want, got, lambda jitter: own_parts(self.call(inputs, jitter).results))
        while comparison.measure(pairs=1):
            row, path = key = comparison.wrong[0]
            gaps = comparison.gaps(key)
            noise = min(MARGIN * comparison.noise(key), largest(gaps) / MARGIN)
            setting, blame = explain(row, noise / (largest(magnitudes(want[key]) * (gaps > 0)) or 1))
            if comparison.confirm(key, (check, blame.layers[0].module), self.memory.proven):
                axis = _time_axis(want[key], results[path], self.inputs, row)
                words = difference_in_words(path, gaps, axis, comparison.noise(key))
                if not want[key].is_floating_point():
                    words = mismatch_in_words(path, got[key], want[key], axis)
                return Breach(check, f"{setting}: {words}", blame, frame_profile(gaps, axis))
        return None


def _misfit(lone: Results, batched: Results, batch_size: int) -> str | None:
    if lone.keys() != batched.keys():
        return f"only one of them gives {min(lone.keys() ^ batched.keys())}"
    for path, result in lone.items():
        has_batch_first = result.shape[:1] == (1,) and batched[path].shape[:1] == (batch_size,)
        if not has_batch_first or not fits(result, batched[path]):
            shapes = f"{list(result.shape)} alone, and {list(batched[path].shape)} in the batch"
            return f"{path} has the shape {shapes}"
    return None


def _time_axis(lone: torch.Tensor, batched: torch.Tensor, inputs: Inputs, row: int) -> int | None:
    axes = [axis for axis in range(1, lone.ndim) if lone.shape[axis] != batched.shape[axis]]
    if axes:
        return axes[0]
    lengths = [drawn.lengths[row] for drawn in inputs]
    return 1 if lone.ndim > 2 or (lone.ndim == 2 and lone.shape[1] in lengths) else None
