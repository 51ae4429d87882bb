"""The decorator that declares a model."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .errors import BadInput
from .inputs import Batch, Input


@dataclass(eq=False)
class Model:
    function: Callable[..., Any]
    inputs: tuple[Input, ...]
    name: str
    #: Nobody has declared the lengths, so those that raise are left out without a complaint.
    finds_lengths: bool = False
    #: Modules to name the layers by, beside those that the function mentions.
    roots: tuple[Any, ...] = ()
    #: Sentences for the user.
    notes: tuple[str, ...] = ()

    def __call__(self, *batches: Batch) -> Any:
        return self.function(*batches)


def model(*inputs: Input) -> Callable[[Callable[..., Any]], Model]:
    """The function gets a `Batch` for each input, and returns tensors that have the batch first."""
    if not inputs or not all(isinstance(each, Input) for each in inputs):
        raise BadInput("dimfuzz.model takes the model's inputs, as in @dimfuzz.model(dimfuzz.floats(80))")

    def declare(function: Callable[..., Any]) -> Model:
        if inspect.isclass(function) or not callable(function):
            raise BadInput("@dimfuzz.model goes on a function that calls your net")
        if inspect.isfunction(function):
            try:
                inspect.signature(function).bind(*inputs)
            except TypeError:
                raise BadInput(
                    f"{function.__name__} must take one argument for each input, which has .data and .lengths"
                ) from None
        return Model(function, inputs, getattr(function, "__name__", type(function).__name__))

    return declare
