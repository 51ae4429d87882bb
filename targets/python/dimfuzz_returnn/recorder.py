"""Turns a step into lines of Python, by running its family's function on symbols."""

import functools
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any, cast
from unittest import mock

import returnn.frontend as rf
from dimfuzz_worker import Call, Opaque
from dimfuzz_worker.pytest_source import Json, Source, spelt

from .backends import Backend
from .family import Family, family_modules, name_after_result
from .helper_source import helper_sources
from .marks import is_helper, stand_in_of
from .symbol import Symbol, rename, source_of


class Recorder:
    """Takes the statements of one test in turn."""

    def __init__(self, plan: Json, backend: Backend, families: Family, declared: Mapping[str, Any]) -> None:
        self.plan = plan
        self._modules = [*family_modules(), *backend.families]
        self._families = families
        self._libraries = ("returnn", *backend.libraries)
        self._declared = declared
        #: The globals of each family, as they are outside `recording`.
        self._namespaces = {module.__name__: dict(vars(module)) for module in self._modules}
        self._dims_of: dict[str, list[str] | None] = {}
        #: The statement of the plan that is being written.
        self.step: Json = {}
        self._assignments: list[str] = []
        #: Calls of helpers that return nothing. They act on the step's result, so they come after it.
        self._effects: list[tuple[str, tuple[Any, ...]]] = []
        #: The source of each helper that the lines call.
        self.helpers: dict[str, str] = {}
        #: For each name of a library that the lines may use, what `pytest_file` needs to import it.
        self.imports: dict[str, str] = {}

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Meanwhile the families see symbols for the libraries, and stand-ins for marked functions."""
        with ExitStack() as stack:
            for module in self._modules:
                symbolic = {name: self._symbolic(name, value) for name, value in vars(module).items()}
                stack.enter_context(mock.patch.dict(vars(module), symbolic))
            yield

    def lines(self, step: Json) -> list[str]:
        self.step, self._assignments, self._effects = step, [], []
        kwargs = {key: self._argument(term) for key, term in step["kwargs"].items()}
        call = Call(step["op"], self._argument(step["args"]), kwargs, step["results"])
        result = self._run(call)
        if step["refused"]:
            # RETURNN computes the sizes of some dims only when it is asked for them.
            return [
                *self._assignments,
                str(result.get_size_tensor() if call.op.startswith("dim_") else result),
            ]
        self._dims_of.update(zip(call.results, step["result_dims"], strict=False))
        nest = self._families.nested_results.get(call.op)
        self.bind(", ".join(map(_target, nest(call) if nest else call.results)), result)
        return [*self._assignments, *(line for effect in self._effects for line in _effect_lines(*effect))]

    def bind(self, target: str, value: Symbol) -> Symbol:
        self._assignments.append(f"{target} = {value}")
        rename(value, target)
        return value

    def function(self, name: str) -> Symbol:
        """A function or class of RETURNN's frontend. `inspect.signature` sees through to the real one."""
        real = self._declared.get(name)
        if real is None or hasattr(rf, name):
            return Symbol(f"rf.{name}", __wrapped__=real, __name__=name)
        self.imports[name] = real.__module__
        return Symbol(name, __wrapped__=real, __name__=name)

    def has_option(self, name: str) -> bool:
        """Whether a `dim` or `tensor` of the test has this storage option."""
        return any(
            step["op"] in ("dim", "tensor") and name in step["kwargs"] for step in self.plan["statements"]
        )

    def unpacked(self, value: Any) -> Any:
        may_be_packed = self.has_option("packed") and len(self._dims_of.get(str(value)) or ()) > 1
        return Symbol("rf.unpack")(value) if may_be_packed else value

    def _globals_of(self, function: Callable[..., Any]) -> Mapping[str, Any]:
        return self._namespaces.get(function.__module__) or vars(sys.modules[function.__module__])

    def _call_helper(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Symbol | None:
        self.helpers |= helper_sources(function, self._globals_of(function))
        if inspect.signature(function).return_annotation is not None:
            return Symbol(function.__name__)(*args, **kwargs)
        self._effects.append((function.__name__, inspect.signature(function).bind(*args, **kwargs).args))
        return None

    def _run(self, call: Call) -> Symbol:
        name_after_result(call)
        if statement := self._families.statements.get(call.op):
            result = self._symbolic(call.op, statement)(*call.args, **call.kwargs)
        elif wrapper := self._families.wrappers.get(call.op):
            result = self._symbolic(call.op, wrapper)(self.function(call.op), *call.args, **call.kwargs)
        else:
            result = self.function(call.op)(*call.args, **call.kwargs)
        return cast(Symbol, result.content if isinstance(result, Opaque) else result)

    def _symbolic(self, name: str, value: Any) -> Any:
        if is_helper(value):
            return functools.partial(self._call_helper, value)
        if stand_in := stand_in_of(value):
            return functools.partial(stand_in, self)
        home = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None)
        if not isinstance(home, str) or home.partition(".")[0] not in self._libraries:
            return value
        alias = "" if name == home else f" as {name}"
        self.imports[name] = f"import {home}{alias}" if inspect.ismodule(value) else home
        return Symbol(name)

    def _argument(self, term: Any) -> Any:
        if isinstance(term, list):
            return [self._argument(item) for item in term]
        if not isinstance(term, dict):
            return term
        if "float" in term:
            return float(term["float"])
        dims = self._dims_of.get(term["name"])
        return Symbol(term["name"]) if dims is None else Symbol(term["name"], dims=list(map(Symbol, dims)))


def _target(names: Any) -> str:
    return f"[{', '.join(map(_target, names))}]" if isinstance(names, list) else str(names)


def _effect_lines(function: str, args: tuple[Any, ...]) -> list[str]:
    """A dict, such as that of a module's parameters, gets a line for each entry."""

    def spread(value: Any) -> Source:
        if not isinstance(value, dict) or not value:
            return source_of(value)
        entries = "".join(f"    {spelt(key)}: {source_of(item)},\n" for key, item in value.items())
        return Source(f"{{\n{entries}}}")

    return f"{function}({', '.join(map(spread, args))})".split("\n")
