"""The calls that one case makes, and the checks on their results."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import replace

import torch
from dimfuzz.models import Model

from .alignment import Alignment, record, record_with_mate, with_mate
from .blame import Blame, blame_layers
from .breach import Breach, difference_in_words, frame_profile, lengths_in_words, setting_in_words
from .calls import Call, Inputs, alone, call_model
from .differences import largest, magnitudes
from .layers import Recording
from .memory import Memory
from .regions import Region, fits, region_of
from .results import Results, shapes_of
from .rounding import Jitter
from .tolerance import MARGIN, Comparison

#: A sequence's place in the batch, and the path of a result.
ResultKey = tuple[int, str]


class Trial:
    def __init__(self, model: Model, inputs: Inputs, gradient: bool, memory: Memory) -> None:
        self.model, self.inputs, self.gradient = model, inputs, gradient
        self.rows = range(len(inputs[0].lengths))
        #: A cache that grows with longer sequences shows most in this one, which runs first and last.
        self.shortest = min(self.rows, key=lambda row: sum(drawn.lengths[row] for drawn in inputs))
        self.lone: dict[int, Call] = {}
        self.regions: dict[ResultKey, Region] = {}
        self._first_run = Recording()
        self._memory = memory

    def with_inputs(self, inputs: Inputs) -> "Trial":
        """For the same sequences in another batch."""
        other = Trial(self.model, inputs, self.gradient, self._memory)
        other.lone = self.lone
        return other

    def call(self, inputs: Inputs, jitter: Jitter | None = None) -> Call:
        return call_model(self.model, inputs, self.gradient, jitter)

    def run_alone(self) -> None:
        with self._first_run.watching():
            self.lone[self.shortest] = self.call(alone(self.inputs, self.shortest))
        for row in self.rows:
            if row != self.shortest:
                self.lone[row] = self._lone_call(alone(self.inputs, row))

    def _lone_call(self, sequence: Inputs) -> Call:
        """A model whose results change over time fails the repeated call of the shortest, which is never kept."""
        if self.gradient:
            return self.call(sequence)
        if (call := self._memory.lone_call(sequence)) is None:
            self._memory.keep(sequence, call := self.call(sequence))
        return call

    def alignment(self, row: int) -> Alignment:
        return self._align(alone(self.inputs, row), row=row, batch_size=len(self.rows))

    def check_repeat(self) -> Breach | None:
        row = self.shortest
        sequence = alone(self.inputs, row)
        first, again = self.lone[row].results, self.call(sequence).results
        setting = f"{lengths_in_words(self.inputs, row)} alone, before and after other calls"
        alignment = functools.partial(Alignment, self._first_run)
        if shapes_of(first) != shapes_of(again):
            return Breach("repeat", f"{setting}: the shapes differ", self._blame(alignment(), sequence, 0))
        regions = {(row, path): (slice(None),) for path in first}
        return self._compare(
            "repeat", {row: first}, sequence, again, regions, lambda _: (setting, alignment())
        )

    def check_batch(self, batch: Call) -> Breach | None:
        lone = {
            row: self.lone[row].results for row in sorted(self.rows, key=lambda row: row != self.shortest)
        }
        sides = sorted({declared.side for declared in self.model.inputs})
        for row, results in lone.items():
            if misfit := _misfit(results, batch.results, len(self.rows)):
                blame = self._blame(replace(self.alignment(row), seeks_lost_frames=True), self.inputs, 0)
                return Breach("shape", f"{setting_in_words(self.inputs, row)}: {misfit}", blame)
            for path, result in results.items():
                self.regions[row, path] = region_of(result, batch.results[path], row, sides)

        def explain(row: int) -> tuple[str, Alignment]:
            return setting_in_words(self.inputs, row), self.alignment(row)

        return self._compare("result", lone, self.inputs, batch.results, self.regions, explain)

    def beginning(self) -> Inputs:
        """The first sequence, up to the `cut` of each input that has one."""
        return [
            replace(one, lengths=(drawn.cut,), width=drawn.cut) if drawn.cut else one
            for one, drawn in zip(alone(self.inputs, 0), self.inputs, strict=True)
        ]

    def check_causal(self, beginning: Results) -> Breach | None:
        whole = self.lone[0].results
        # A result without a time axis is of the whole sequence.
        frames = {
            path: result
            for path, result in beginning.items()
            if path in whole and fits(result, whole[path]) and result.shape != whole[path].shape
        }
        regions = {(0, path): region_of(result, whole[path], 0, ["right"]) for path, result in frames.items()}

        def explain(_row: int) -> tuple[str, Alignment]:
            setting = f"{lengths_in_words(self.beginning(), 0)}, and continued to {lengths_in_words(self.inputs, 0)}"
            return setting, self._align(self.beginning(), is_extended=True)

        return self._compare("causal", {0: frames}, alone(self.inputs, 0), whole, regions, explain)

    def _align(
        self, sequence: Inputs, row: int = 0, batch_size: int = 1, is_extended: bool = False
    ) -> Alignment:
        lone, pair = (
            record(self.model, sequence, self.gradient),
            record_with_mate(self.model, sequence, self.gradient),
        )
        return Alignment(lone, pair, row, batch_size, is_extended)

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
        explain: Callable[[int], tuple[str, Alignment]],
    ) -> Breach | None:
        """`results` are those of a call with `inputs`."""

        def own_parts(results: Results) -> dict[ResultKey, torch.Tensor]:
            return {(row, path): results[path][region] for (row, path), region in regions.items()}

        want = {(row, path): lone[row][path] for row, path in regions}
        comparison = Comparison(
            want, own_parts(results), lambda jitter: own_parts(self.call(inputs, jitter).results)
        )
        while comparison.measure(pairs=1):
            row, path = key = comparison.wrong[0]
            gaps, scale = comparison.gaps(key), largest(magnitudes(want[key]) * (comparison.gaps(key) > 0))
            setting, alignment = explain(row)
            noise = min(MARGIN * comparison.noise(key), largest(gaps) / MARGIN) / (scale or 1)
            blame = self._blame(alignment, inputs, noise if want[key].is_floating_point() else 0)
            proof = check, blame.layers[0].module
            if proof not in self._memory.proven or not comparison.is_clear(key):
                comparison.measure()
            if key in comparison.wrong:
                self._memory.proven.add(proof)
                axis = _time_axis(want[key], results[path], self.inputs, row)
                words = difference_in_words(path, gaps, axis, comparison.noise(key), want[key].dtype)
                return Breach(check, f"{setting}: {words}", blame, frame_profile(gaps, axis))
        return None


def _misfit(lone: Results, batched: Results, batch_size: int) -> str | None:
    if lone.keys() != batched.keys():
        return f"only one of them gives {min(lone.keys() ^ batched.keys())}"
    for path, result in lone.items():
        if not fits(result, batched[path]) or (result.shape[:1], batched[path].shape[:1]) != (
            (1,),
            (batch_size,),
        ):
            return f"{path} has the shape {list(result.shape)} alone, and {list(batched[path].shape)} in the batch"
    return None


def _time_axis(lone: torch.Tensor, batched: torch.Tensor, inputs: Inputs, row: int) -> int | None:
    axes = [axis for axis in range(1, lone.ndim) if lone.shape[axis] != batched.shape[axis]]
    if axes:
        return axes[0]
    lengths = [drawn.lengths[row] for drawn in inputs]
    return 1 if lone.ndim > 2 or (lone.ndim == 2 and lone.shape[1] in lengths) else None
