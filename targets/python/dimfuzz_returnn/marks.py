"""What a family marks, so that its functions serve both to run a step and to export it.

`export` runs them on symbols that record Python source. A symbol has no value to branch on or loop over, so
such code belongs in a function with one of these marks. Marks leave the function as it is in the worker.
"""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


def exported_as(stand_in: Callable[..., Any]) -> Callable[[Function], Function]:
    """An export calls `stand_in` instead, with its `Recorder` and then the same arguments."""

    def mark(function: Function) -> Function:
        vars(function)["stand_in"] = stand_in
        return function

    return mark


def stand_in_of(value: object) -> Callable[..., Any] | None:
    return getattr(value, "__dict__", {}).get("stand_in")


def helper(function: Function) -> Function:
    """The test gets a copy of the function, and calls it. It may use only RETURNN, torch and other helpers.

    The copy lacks the statements that only call a `worker_only` function.
    """
    vars(function)["is_helper"] = True
    return function


def is_helper(value: object) -> bool:
    return "is_helper" in getattr(value, "__dict__", {})


def _first_argument(_recorder: Any, first: Any, *_args: Any, **_kwargs: Any) -> Any:
    return first


def worker_only(function: Function) -> Function:
    """A guard, or a conversion that only a case needs. A test has the first argument in place of the call."""
    return exported_as(_first_argument)(function)


def is_worker_only(value: object) -> bool:
    return stand_in_of(value) is _first_argument


@exported_as(lambda recorder, name, value: recorder.bind(name, value))
def named(name: str, value: Any) -> Any:
    """For a value that is used twice. A test keeps it in a variable, and so computes it only once."""
    return value


@exported_as(lambda recorder, _result, _kinds: recorder.step["result_dims"] == [[]])
def is_bare(result: Any, kinds: type | tuple[type, ...]) -> bool:
    """Whether the step's result is such a number. A test allows for that wherever the result has no dims."""
    return isinstance(result, kinds)
