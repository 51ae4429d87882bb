from collections.abc import Callable
from typing import Any

import returnn.frontend as rf

from ..family import Family


def _gating(gating: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """A case names the functions by strings."""
    functions = {key: getattr(rf, name) for key, name in kwargs.items() if key.endswith("_func")}
    return gating(*args, **{**kwargs, **functions})


FAMILY = Family(wrappers={"gating": _gating})
