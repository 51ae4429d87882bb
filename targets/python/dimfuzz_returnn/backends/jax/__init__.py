"""RETURNN on JAX: eagerly, or with each step under `jit`."""

import importlib.util
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import numpy as np
import returnn
import returnn.frontend as rf
from dimfuzz_worker import Call, Storage, Unsupported
from dimfuzz_worker.pytest_source import Json
from returnn.tensor import Tensor

from ... import capacity, tracing
from ..base import Backend, Stored, TestFrame, stored_as
from ..unimplemented import lacking_ops
from . import compilation, statements, tape

STORED = """
def stored(x):
    return x.dims, np.asarray(x.raw_tensor)
"""


class Jax(Backend):
    setups = ("jit",) if capacity.IS_OFFERED else ()
    runtime = (Path(jax.__file__).parent,)
    storage = Storage(options=capacity.options(), has_half=True, keeps_int32=True)
    families = (statements,)
    libraries = ("jax", "numpy")

    def __init__(self) -> None:
        self._is_jit = False

    def select(self) -> None:
        """Makes no array, since JAX would start threads that a fork lacks."""
        if importlib.util.find_spec("returnn.jax") is None:
            sys.exit(f"RETURNN {returnn.__version__} has no JAX back end")
        jax.config.update("jax_platforms", "cpu")
        compilation.configure()
        try:
            rf.select_backend("jax")
        except Exception as error:  # such as for a behavior version from before this back end
            sys.exit(f"RETURNN {returnn.__version__} cannot select its JAX back end: {error}")
        self.lacking_ops = [op for op in lacking_ops() if op not in statements.FAMILY.statements]
        compilation.build_kernels()

    def set_up(self, setup: str) -> None:
        self._is_jit = setup == "jit"

    def prepare(self, call: Call) -> None:
        if self._is_jit:
            rf.set_static_traceable(True)
            if call.op == "dim":
                call.kwargs["capacity"] = call.kwargs.get("capacity") or statements.CAPACITY_UNDER_JIT

    def run(self, call: Call, put: Callable[[Call], Any]) -> Any:
        if call.op == "pickle" and not _is_pickled_with_values(call.args[0]):
            raise Unsupported("a pickle, which the JAX back end leaves all values out of")
        if call.op in tracing.UNTRACED_OPS:
            return put(call)
        return tape.on_jax(tracing.step_of(call, put), tracing.operands_of(call), self._is_jit)

    def stored(self, tensor: Tensor) -> Stored:
        return stored_as(tensor.dims, np.asarray(tensor.raw_tensor))

    def reset(self) -> None:
        tape.TAPE.clear()
        compilation.after_case()

    def test_frame(self, plan: Json) -> TestFrame:
        static = ["rf.set_static_traceable(True)"] if plan["setup"] == "jit" else []
        return TestFrame(
            set_up=[*compilation.SET_UP, 'rf.select_backend("jax")', *static],
            helpers={"stored": STORED, "TAPE": "TAPE = []", **tracing.sources_of([tape.on_jax])},
            imports={"jax": "import jax", "np": "import numpy as np", **tracing.IMPORTS},
            own_process="JAX's settings hold for the whole process",
        )

    def test_lines(self, plan: Json, step: Json, lines: list[str]) -> list[str]:
        is_jit = plan["setup"] == "jit"
        has_tape = any(each["kwargs"].get("requires_grad") for each in plan["statements"])
        if step["op"] in tracing.UNTRACED_OPS or not (is_jit or has_tape):
            return lines
        return tracing.traced_lines("on_jax", step, lines, f"jit={is_jit}")


def _is_pickled_with_values(x: Tensor) -> bool:
    ask = getattr(x._raw_backend, "should_pickle_tensor", None)
    return ask is None or bool(ask(x.raw_tensor))


BACKEND = Jax()
