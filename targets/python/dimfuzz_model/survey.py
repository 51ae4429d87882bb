"""What is learnt of a model before it is fuzzed: whether it can be checked at all, and in which ways."""

import contextlib
from dataclasses import dataclass, field, replace

from dimfuzz.errors import BadInput
from dimfuzz.inputs import sequences
from dimfuzz.models import Model

from .alignment import record
from .calls import Inputs, call_model
from .differences import relative_gap
from .gradients import backward, weights_for
from .isolation import Failed, can_fork, in_isolation
from .lengths import LengthSearch
from .places import lines_of
from .results import Results, shapes_of
from .rounding import epsilon

#: A model may be random only now and then, as when it drops a layer.
SEEDS = 12
#: The experiments use a length this far above the shortest, where a model has several frames.
SOME_FRAMES = 24
#: What the layers may return for a large batch. Unlike a time, it gives each machine the same cases.
ELEMENTS_PER_BATCH = 1 << 24


@dataclass
class Survey:
    #: With the lengths that work. None if it cannot be checked.
    model: Model | None
    #: These complete "The model NAME ...".
    complaints: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    has_gradient: bool = False
    takes_spare_width: bool = True
    #: It takes a batch as wide as its longest sequence, and raises on a wider one.
    refuses_spare_width: bool = False
    raises_after_others: bool = False
    frames_per_batch: int = 0
    #: That of its slowest call.
    seconds: float = 0.0


def survey(model: Model) -> Survey:
    try:
        return _Surveyor(model).run()
    except (BadInput, TimeoutError) as error:
        return Survey(None, [str(error)])
    except Failed as failure:
        return Survey(None, [f"raises on an input that it took before: {failure}"])


class _Surveyor:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._search = search = LengthSearch(model)
        inputs = [
            replace(declared, min_length=shortest, max_length=longest)
            for declared, shortest, longest in zip(model.inputs, search.shortest, search.longest, strict=True)
        ]
        bounded = replace(model, inputs=tuple(inputs))
        self._survey = Survey(bounded, search.complaints, search.notes, seconds=search.seconds)
        self._short = _single(search.shortest)
        self._usual = self._usual_inputs()

    def run(self) -> Survey:
        self._require_batch_axis()
        for place, declared in enumerate(self._model.inputs):
            if declared.is_causal:
                self._require_time_axis(place)
        self._require_no_chance()
        self._survey.frames_per_batch = in_isolation(self._frames_per_batch)
        self._try_gradient()
        self._try_spare_width()
        self._try_in_turn()
        return self._survey

    def _shapes(self, inputs: Inputs) -> dict[str, list[int]]:
        return shapes_of(call_model(self._model, inputs).results)

    def _works(self, inputs: Inputs) -> bool:
        try:
            in_isolation(lambda: self._shapes(inputs))
        except Failed:
            return False
        return True

    def _usual_inputs(self) -> Inputs:
        bounds = list(zip(self._search.shortest, self._search.longest, strict=True))
        usual = _single([min(3 * shortest + SOME_FRAMES, longest) for shortest, longest in bounds])
        return usual if self._works(usual) else _single(self._search.longest)

    def _require_batch_axis(self) -> None:
        def first_call() -> tuple[dict[str, list[int]], list[str]]:
            call = call_model(self._model, self._usual)
            return shapes_of(call.results), call.others

        shapes, others = in_isolation(first_call)
        if not shapes:
            raise BadInput(f"returns no tensor{', only ' + ', '.join(others) if others else ''}")
        if others:
            self._survey.notes.append(f"also returns what is not compared: {', '.join(others)}")
        # Two sizes, since another axis may have either by chance.
        batched = {size: self._batch_shapes(size) for size in (2, 3)}
        for path, shape in shapes.items():
            sizes = {size: each[path][:1] for size, each in batched.items() if path in each}
            if shape[:1] != [1] or (sizes and all(first != [size] for size, first in sizes.items())):
                in_batch = "".join(f", and {batched[size][path]} for {size} sequences" for size in sizes)
                raise BadInput(
                    f"returns a result with no batch axis in front: {path} has the shape {shape} alone"
                    f"{in_batch}. {'Put the batch first' if shape else 'Return one value for each sequence'}"
                )

    def _require_time_axis(self, place: int) -> None:
        """For an input that is `causal`. Only the results that shorten with it can be compared."""

        def shapes(inputs: Inputs) -> dict[str, list[int]]:
            results = call_model(self._model, inputs).results
            return shapes_of(
                {path: each for path, each in results.items() if each.is_floating_point()} or results
            )

        shortened = [*self._usual[:place], self._short[place], *self._usual[place + 1 :]]
        with contextlib.suppress(Failed):
            if in_isolation(lambda: shapes(shortened) == shapes(self._usual)):
                self._survey.complaints.append(
                    "has no result that shortens with its causal input, so causal=True checks nothing"
                )

    def _batch_shapes(self, size: int) -> dict[str, list[int]]:
        """Empty if it raises, which is for the fuzzer to report."""
        try:
            return in_isolation(lambda: self._shapes([sequences(one.lengths * size) for one in self._usual]))
        except Failed:
            return {}

    def _require_no_chance(self) -> None:
        def results(seed: int = 0) -> Results:
            return call_model(self._model, self._usual, seed=seed).results

        def classify() -> str:
            first, second = results(), results()
            if _differ(first, second):
                return "drifts"
            return "random" if any(_differ(results(seed), second) for seed in range(1, SEEDS)) else "steady"

        def values() -> list[object]:
            return [result.nan_to_num().tolist() for result in results().values()]

        with contextlib.suppress(Failed):
            nature = in_isolation(classify)
            # State makes two fresh processes drift alike, and a generator with a seed of its own does not.
            if nature == "random" or (
                nature == "drifts" and can_fork() and in_isolation(values) != in_isolation(values)
            ):
                raise BadInput(
                    "is random: two calls with one input give different results. eval() may be missing"
                )

    def _frames_per_batch(self) -> int:
        outputs = record(self._model, self._usual, gradient=False).outputs.values()
        elements: int = sum(tensor.numel() for tensors in outputs for tensor in tensors)
        return ELEMENTS_PER_BATCH * sum(drawn.width for drawn in self._usual) // max(elements, 1)

    def _try_gradient(self) -> None:
        def has_gradient() -> bool:
            call = call_model(self._model, self._usual, gradient=True)
            weights = weights_for(call.results, seed=0)
            backward(call, weights)
            return bool(weights)

        try:
            self._survey.has_gradient = in_isolation(has_gradient)
            if not self._survey.has_gradient:
                self._survey.notes.append("has no gradient to check")
        except Failed as failure:
            self._survey.notes.append(f"raises with gradients, so they are not checked ({failure})")

    def _try_in_turn(self) -> None:
        try:
            in_isolation(lambda: [self._shapes(each) for each in (self._short, self._usual, self._short)])
        except Failed:
            self._survey.raises_after_others = self._works(self._short)

    def _try_spare_width(self) -> None:
        def batch(has_spare_width: bool) -> Inputs:
            return [
                sequences(
                    [short.width, (short.width + usual.width) // 2 if has_spare_width else usual.width],
                    width=usual.width,
                )
                for short, usual in zip(self._short, self._usual, strict=True)
            ]

        def files_that_raise() -> list[str]:
            try:
                call_model(self._model, batch(has_spare_width=True))
            except Exception as error:
                return [place.file for place in lines_of(error)]
            return []

        with contextlib.suppress(Failed):
            files = in_isolation(files_that_raise)
            self._survey.refuses_spare_width = bool(files) and self._works(batch(has_spare_width=False))
            # A RETURNN tensor is by definition as wide as its longest sequence, so a wider one is invalid.
            if self._survey.refuses_spare_width and any(file.startswith("returnn/") for file in files):
                self._survey.takes_spare_width = False
                self._survey.notes.append(
                    "uses RETURNN tensors, so no batch is padded past its longest sequence"
                )


def _single(lengths: list[int]) -> Inputs:
    return [sequences([length]) for length in lengths]


def _differ(first: Results, second: Results) -> bool:
    """By more than the order of a GPU's sums could explain."""
    return first.keys() != second.keys() or any(
        first[path].shape != result.shape
        or relative_gap(result, first[path]) > (0 if can_fork() else 8 * epsilon(result.dtype))
        for path, result in second.items()
    )
