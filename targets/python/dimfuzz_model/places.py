"""Names for a model's submodules, and the lines that call them."""

import inspect
import os
import sys
import traceback
from collections.abc import Iterable, Iterator
from types import CodeType, FrameType
from typing import Any, NamedTuple

import torch
from dimfuzz_worker.function_names import function_name

from dimfuzz.models import Model

from .layers import LayerCall, module_classes

OURS = os.path.dirname(os.path.dirname(__file__)) + os.sep + "dimfuzz"
TORCH = os.path.dirname(torch.__file__) + os.sep
#: Their frames only pass a call on to a module.
FORWARDING_FILES = (
    "torch/nn/modules/module.py",
    "torch/nn/modules/container.py",
    "returnn/frontend/container.py",
)


class Place(NamedTuple):
    file: str
    line: int
    function: str
    module: str = ""
    #: Given if the line calls the module.
    module_class: str = ""


class Line(NamedTuple):
    code: CodeType
    number: int

    def as_place(self, module: str = "", module_class: str = "") -> Place:
        file = _as_imported(self.code.co_filename)
        return Place(file, self.number, function_name(self.code), module, module_class)


def calling_line(call: LayerCall) -> Line | None:
    """None if our own code makes the call."""
    for frame, number in traceback.walk_stack(call.frame):
        is_wrapper = frame.f_code.co_name == "__call__" and frame.f_locals.get("self") is call.module
        if not is_wrapper and not frame.f_code.co_filename.endswith(FORWARDING_FILES):
            return None if _is_ours(frame) else Line(frame.f_code, number)
    return None


def first_line(function: Any) -> Line:
    """Of a function, or of the method that runs when a module or another object is called."""
    if not inspect.isroutine(function):
        function = getattr(function, "forward", None) or getattr(function, "func", None) or function.__call__
    code = getattr(inspect.unwrap(function), "__code__", Model.__call__.__code__)
    return Line(code, code.co_firstlineno)


class Names:
    """Dotted names below the largest module that the model uses. Others start with their variables."""

    def __init__(self, model: Model, outermost: Iterable[Any]) -> None:
        self._model = model
        mentioned = [(name, dict(_submodules(value))) for name, value in _modules_in_reach(model)]
        roots: dict[str, dict[int, str]] = {}
        for module in outermost:
            if not any(id(module) in names for names in roots.values()):
                holders = [pair for pair in mentioned if id(module) in pair[1]]
                own = type(module).__name__, dict(_submodules(module))
                variable, names = max(holders, key=lambda pair: len(pair[1]), default=own)
                roots[variable if variable not in roots else f"{variable}{len(roots)}"] = names
        main = max(roots, key=lambda variable: len(roots[variable]), default="")
        self._names = {
            key: variable if not name else name if variable == main else f"{variable}.{name}"
            for variable, names in roots.items()
            for key, name in names.items()
        }

    def of(self, module: Any) -> str:
        return self._names.get(id(module), type(module).__name__)

    def of_whole(self) -> Place:
        """For what goes wrong in the model's function itself."""
        return first_line(self._model.function).as_place(self._model.name)


def is_raised_by_model(error: BaseException) -> bool:
    """In its call or its backward pass, and not in our own work on the results."""
    codes = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
    return Model.__call__.__code__ in codes or torch.autograd.grad.__code__ in codes


def lines_of(error: BaseException) -> list[Place]:
    """The traceback, innermost first and without PyTorch's frames or ours."""
    return [
        Line(frame.f_code, number).as_place()
        for frame, number in reversed(list(traceback.walk_tb(error.__traceback__)))
        if not _is_ours(frame) and not frame.f_code.co_filename.startswith(TORCH)
    ]


def places_of(error: BaseException, model: Model) -> list[Place]:
    """The first also names the module that raised."""
    owners = [frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__)]
    modules = [owner for owner in owners if isinstance(owner, module_classes())]
    names = Names(model, modules[:1])
    places = lines_of(error) or [names.of_whole()]
    return [places[0]._replace(module=names.of(modules[-1]) if modules else model.name), *places[1:]]


def _is_ours(frame: FrameType) -> bool:
    return frame.f_code.co_filename.startswith(OURS)


def _submodules(root: Any) -> Iterator[tuple[int, str]]:
    return ((id(module), name) for name, module in root.named_modules())


def _modules_in_reach(model: Model) -> list[tuple[str, Any]]:
    function = inspect.unwrap(model.function)
    values = [(type(root).__name__, root) for root in model.roots]
    if inspect.isfunction(function) and not values:
        variables = inspect.getclosurevars(function)
        values += [*variables.nonlocals.items(), *variables.globals.items()]
    return [(name, value) for name, value in values if isinstance(value, module_classes())]


def _as_imported(file: str) -> str:
    folders = [
        folder + os.sep for folder in map(os.path.abspath, sys.path) if file.startswith(folder + os.sep)
    ]
    return file.removeprefix(max(folders, key=len, default=""))
