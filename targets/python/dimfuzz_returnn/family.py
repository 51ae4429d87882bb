"""What the adapter must know of a family of ops, beyond calling the functions of their names."""

import importlib
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from dimfuzz_worker import Call, Refusal


class Family(NamedTuple):
    #: Statements that are no functions of `returnn.frontend`. Every release has them.
    statements: Mapping[str, Callable[..., Any]] = MappingProxyType({})
    #: For an op that is spelt otherwise in a case. Gets RETURNN's function or class, then the arguments.
    wrappers: Mapping[str, Callable[..., Any]] = MappingProxyType({})
    #: For an op with a wrapper, the parameters that the wrapper takes itself.
    own_parameters: Mapping[str, Sequence[str]] = MappingProxyType({})
    #: Exceptions by which RETURNN says that it does not offer something, unless a docstring promises it.
    refusals: Sequence[Refusal] = ()
    #: Sees every call with its function, and raises Unsupported for a form that the annotations exclude.
    check_forms: Callable[[Call, Any], None] | None = None
    #: Refusals whose words also come for calls that RETURNN offers. Each counts only if its test holds.
    narrow_refusals: Sequence[tuple[Refusal, Callable[[Call], bool]]] = ()


def load_families() -> list[Family]:
    package = importlib.import_module(".families", __package__)
    names = [module.name for module in pkgutil.iter_modules(package.__path__)]
    return [importlib.import_module(f".{name}", package.__name__).FAMILY for name in names]
