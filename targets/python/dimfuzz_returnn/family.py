"""What the adapter must know of a family of ops, beyond calling the functions of their names.

Statements and wrappers also write the exported tests; see marks.py.
"""

import importlib
import pkgutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import MappingProxyType, ModuleType
from typing import Any, NamedTuple

from dimfuzz_worker import Call, Refusal


class Family(NamedTuple):
    #: Statements that are no functions of `returnn.frontend`. Every release has them.
    statements: Mapping[str, Callable[..., Any]] = MappingProxyType({})
    #: For an op that is spelt otherwise in a case. Gets RETURNN's function or class, then the arguments.
    wrappers: Mapping[str, Callable[..., Any]] = MappingProxyType({})
    #: For an op with a wrapper, the parameters that the wrapper takes itself.
    own_parameters: Mapping[str, Sequence[str]] = MappingProxyType({})
    #: For an op whose results come in lists, the names of the step as they nest. A test unpacks them so.
    nested_results: Mapping[str, Callable[[Call], list[Any]]] = MappingProxyType({})
    #: Exceptions by which RETURNN says that it does not offer something, unless a docstring promises it.
    refusals: Sequence[Refusal] = ()
    #: Each sees every call with its function, and raises Unsupported for a form that the annotations exclude.
    form_checks: Sequence[Callable[[Call, Any], None]] = ()
    #: Refusals whose words also come for calls that RETURNN offers. Each counts only if its test holds.
    narrow_refusals: Sequence[tuple[Refusal, Callable[[Call], bool]]] = ()


def family_modules() -> list[ModuleType]:
    """Those that all back ends share."""
    package = importlib.import_module(".families", __package__)
    names = [module.name for module in pkgutil.iter_modules(package.__path__)]
    return [importlib.import_module(f".{name}", package.__name__) for name in names]


def joined(modules: Sequence[ModuleType]) -> Family:
    """An op's entry in a later module wins."""
    fields: list[Any] = []
    for parts in zip(*(module.FAMILY for module in modules), strict=True):
        if isinstance(parts[0], Mapping):
            fields.append({op: entry for part in parts for op, entry in part.items()})
        else:
            fields.append([entry for part in parts for entry in part])
    return Family(*fields)


def name_after_result(call: Call) -> None:
    """RETURNN's dims and tensors have names, which a case may leave out."""
    if call.op in ("dim", "tensor") and call.kwargs.get("name") is None:
        call.kwargs["name"] = call.results[0]


def tensor_and_list(call: Call) -> list[Any]:
    """For `nested_results`: a tensor, then a list of the other results."""
    return [call.results[0], call.results[1:]]


def nested_like(structure: Any, names: Iterator[str]) -> Any:
    """For `nested_results`: takes a name for each leaf of an argument."""
    return [nested_like(item, names) for item in structure] if isinstance(structure, list) else next(names)
