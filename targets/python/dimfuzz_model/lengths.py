"""Finds out which lengths a model takes, by trying single sequences."""

import time
from collections.abc import Callable, Sequence

from dimfuzz.errors import BadInput
from dimfuzz.inputs import Input, sequences
from dimfuzz.models import Model

from .batches import make_batch
from .calls import call_model
from .isolation import Failed, in_isolation

#: Without a `max_length`, the longest is the greater of this and a multiple of the shortest.
USUAL_LONGEST = 1024
LONGEST_OVER_SHORTEST = 16
#: Where to look for a length that works. Only a waveform can need the last ones.
TRIED = (1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024)
TRIED_FOR_WAVEFORMS = (*TRIED, 2048, 4096, 8192, 16384)


class LengthSearch:
    """Raises BadInput if no length works."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._failures: dict[tuple[int, ...], str | None] = {}
        self.complaints: list[str] = []
        self.notes: list[str] = []
        #: That of the slowest call.
        self.seconds = 0.0
        working = self._first_working()
        self._require_last_tokens(working)
        self.shortest = [self._find_shortest(working, place) for place in range(len(working))]
        self.longest = [self._limit(*pair) for pair in zip(model.inputs, self.shortest, strict=True)]
        if not self._works(self.longest):
            for place, limit in enumerate(self.longest):
                working[place] = self._find_longest(working, place, limit)
            self.longest = working

    def _failure(self, lengths: Sequence[int]) -> str | None:
        def timed_call() -> float:
            start = time.monotonic()
            call_model(self._model, [sequences([length]) for length in lengths])
            return time.monotonic() - start

        if tuple(lengths) not in self._failures:
            try:
                self.seconds = max(self.seconds, in_isolation(timed_call))
                self._failures[tuple(lengths)] = None
            except Failed as failure:
                self._failures[tuple(lengths)] = str(failure)
        return self._failures[tuple(lengths)]

    def _works(self, lengths: Sequence[int]) -> bool:
        return self._failure(lengths) is None

    def _first_working(self) -> list[int]:
        inputs = self._model.inputs
        attempts = [[_nearest_to(length, declared) for declared in inputs] for length in TRIED_FOR_WAVEFORMS]
        # A model may take only multiples of something.
        attempts += [[_nearest_to(2 * declared.shortest, declared) for declared in inputs]]
        for lengths in attempts:
            if self._works(lengths):
                return lengths
        failure = self._failure([_nearest_to(64, declared) for declared in inputs])
        raise BadInput(f"raises on every input: {failure}")

    def _require_last_tokens(self, lengths: Sequence[int]) -> None:
        """Too large a vocabulary would look like a limit on the length."""

        def call() -> None:
            batches = []
            for place, (declared, length) in enumerate(zip(self._model.inputs, lengths, strict=True)):
                batches.append(make_batch(declared, sequences([length]), place))
                if declared.vocab_size:
                    batches[-1].data.fill_(declared.vocab_size - 1)
            self._model(*batches)

        try:
            if any(declared.vocab_size for declared in self._model.inputs):
                in_isolation(call)
        except Failed as failure:
            if str(failure).startswith("IndexError"):
                raise BadInput(
                    f"raises on the highest token, so vocab_size may be too large ({failure})"
                ) from None

    def _find_shortest(self, working: list[int], place: int) -> int:
        declared = self._model.inputs[place].shortest
        if self._works(_with(working, place, declared)):
            return declared
        found = _last_true(
            lambda length: self._works(_with(working, place, length)), working[place], declared
        )
        if not self._model.finds_lengths:
            failure = self._failure(_with(working, place, found - 1))
            self.complaints.append(
                f"raises below length {found}{self._of(place)}, so give min_length={found} ({failure})"
            )
        return found

    def _limit(self, declared: Input, shortest: int) -> int:
        usual = max(USUAL_LONGEST, LONGEST_OVER_SHORTEST * shortest)
        if declared.max_length is None:
            return usual
        return min(usual, declared.max_length) if self._model.finds_lengths else declared.max_length

    def _find_longest(self, working: list[int], place: int, limit: int) -> int:
        # A model that stacks frames takes only multiples of its shortest length.
        for length in (limit, limit - limit % self.shortest[place]):
            if self._works(_with(working, place, length)):
                return length
        found = _last_true(lambda length: self._works(_with(working, place, length)), working[place], limit)
        words = f"raises above length {found}{self._of(place)}"
        failure = self._failure(_with(working, place, found + 1))
        is_declared = self._model.inputs[place].max_length is not None and not self._model.finds_lengths
        if is_declared or found == self.shortest[place]:
            self.complaints.append(f"{words}, so give max_length={found} ({failure})")
        else:
            self.notes.append(f"{words}, so no batch is wider ({failure})")
        return found

    def _of(self, place: int) -> str:
        return f" of input {place + 1}" if len(self._model.inputs) > 1 else ""


def _nearest_to(length: int, declared: Input) -> int:
    is_waveform = declared.vocab_size is None and not declared.feature_shape
    most = declared.max_length or max(
        declared.shortest * 2, (TRIED_FOR_WAVEFORMS if is_waveform else TRIED)[-1]
    )
    return max(declared.shortest, min(length, most))


def _with(lengths: Sequence[int], place: int, length: int) -> list[int]:
    return [*lengths[:place], length, *lengths[place + 1 :]]


def _last_true(test: Callable[[int], bool], good: int, bad: int) -> int:
    """Bisects between two lengths, in either direction."""
    while abs(bad - good) > 1:
        middle = (good + bad) // 2
        good, bad = (middle, bad) if test(middle) else (good, middle)
    return good
