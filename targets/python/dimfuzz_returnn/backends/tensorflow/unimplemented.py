"""The ops that cannot be put to this release's TensorFlow back end at all."""

import importlib
import inspect
from typing import Any, NoReturn

import returnn.frontend as rf
from dimfuzz_worker import Unsupported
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


def decline_kernels() -> None:
    """RETURNN compiles them on first use, which takes longer than a step may."""
    maker: Any = importlib.import_module("returnn.tf.native_op").OpMaker
    maker.make_op = _decline


def _decline(*_args: Any, **_kwargs: Any) -> NoReturn:
    raise Unsupported("a kernel that RETURNN compiles for TensorFlow")
