"""What a family of ops contributes to the adapter."""

import importlib
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple


class Family(NamedTuple):
    #: Each takes the arguments of its op under their names in a case. One that it lacks makes a skip.
    ops: Mapping[str, Callable[..., Any]]
    #: (type, part of the message, reason) of the exceptions by which PyTorch declines any of these ops.
    refusals: Sequence[tuple[str, str, str]] = ()


def load_families() -> list[Family]:
    package = importlib.import_module(".families", __package__)
    names = [module.name for module in pkgutil.iter_modules(package.__path__)]
    return [importlib.import_module(f".{name}", package.__name__).FAMILY for name in names]
