"""The kernels that RETURNN would compile for TensorFlow."""

import importlib
from typing import Any, NoReturn

from dimfuzz_worker import Unsupported


def decline_kernels() -> None:
    """RETURNN compiles them on first use, which takes longer than a step may."""
    maker: Any = importlib.import_module("returnn.tf.native_op").OpMaker
    maker.make_op = _decline


def _decline(*_args: Any, **_kwargs: Any) -> NoReturn:
    raise Unsupported("a kernel that RETURNN compiles for TensorFlow")
