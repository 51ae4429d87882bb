"""What a process has learnt of a model, and so need not work out again."""

from .calls import Call, Inputs

#: Of the results that are kept.
MOST_ELEMENTS = 1 << 24


class Memory:
    def __init__(self) -> None:
        #: The checks and layers of differences that were shown to be no rounding.
        self.proven: set[tuple[str, str]] = set()
        self._lone_calls: dict[Inputs, Call] = {}
        self._elements = 0

    def lone_call(self, sequence: Inputs) -> Call | None:
        return self._lone_calls.get(tuple(sequence))

    def keep(self, sequence: Inputs, call: Call) -> None:
        self._elements += sum(tensor.numel() for tensor in (*call.results.values(), *call.data))
        if self._elements > MOST_ELEMENTS:
            self._lone_calls, self._elements = {}, 0
        else:
            self._lone_calls[tuple(sequence)] = call
