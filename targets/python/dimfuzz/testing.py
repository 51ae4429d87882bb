"""Checks one batch in this process. The tests that `dimfuzz export` writes do so."""

from .errors import BadInput
from .inputs import Sequences
from .models import Model


def check(model: Model, *inputs: Sequences, gradient: bool = False) -> None:
    """Raises AssertionError if a sequence's results differ from those alone, and BadInput if there is no telling."""
    __tracebackhide__ = True
    from dimfuzz_model.check import Checker, Undecided

    try:
        outcome = Checker(model).check(inputs, gradient)
    except Undecided as undecided:
        raise BadInput(f"{model.name} was not checked: {undecided}") from undecided
    if breach := outcome.breach:
        first = breach.blame.layers[0]
        raise AssertionError(
            f"{breach.detail}\nfirst goes wrong in {first.module}, at {first.file}:{first.line}"
        )
    if outcome.elements == outcome.elements_unspecified:
        raise BadInput(f"{model.name} was not checked: none of its results is finite")
