"""The ops that cannot be put to the selected back end of this release at all."""

import inspect

import returnn.frontend as rf
from returnn.frontend._backend import Backend, global_backend


def lacking_ops() -> list[str]:
    """Those that hand over to a method of their own name, which the back end leaves abstract."""
    return [
        name
        for name, function in vars(rf).items()
        if inspect.isfunction(function) and name in function.__code__.co_names and _is_abstract(name)
    ]


def _is_abstract(name: str) -> bool:
    method = inspect.getattr_static(global_backend, name, None)
    code = getattr(getattr(method, "__func__", method), "__code__", None)
    return (
        code is not None and method is vars(Backend).get(name) and code.co_names == ("NotImplementedError",)
    )
