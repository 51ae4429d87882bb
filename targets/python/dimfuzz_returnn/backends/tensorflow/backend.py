"""Builds each step into the case's graph, and runs it at once, so that an error belongs to its step."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import returnn
import tensorflow as tf
from dimfuzz_worker import Call, Opaque, Storage
from dimfuzz_worker.interpreter import flatten
from dimfuzz_worker.pytest_source import Json, listed
from returnn.frontend import _backend
from returnn.tensor import Dim, Tensor

from ...helper_source import helper_sources
from ..base import Backend, Stored, TestFrame, stored_as
from ..unimplemented import lacking_ops
from . import gradient, graph, kernels, language, module, refusals, signal

IMPORT = """\
import os

os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"  # which is on for only some processors
import tensorflow as tf"""

HELPERS = {
    "stored": """
def stored(x):
    return x.dims, np.asarray(run_graph(x.raw_tensor))
""",
    "dim_value": """
def dim_value(dim):
    return run_graph(tf.convert_to_tensor(dim.get_dim_value()))
""",
}
#: A placeholder has no values to copy, an assignment gives no tensor, and a loop rebinds the dim that grows.
WITHOUT_MEANING_IN_A_GRAPH = ("pickle", "deepcopy", "assign", "assign_add", "assign_key", "while_append")


class TensorFlow(Backend):
    runtime = (Path(tf.__file__).parent,)
    # A feed is copied, so its layout in memory is lost.
    storage = Storage(lacks=("strides",), keeps_int32=True)
    families = (language, gradient, module, signal, refusals)
    libraries = ("tensorflow", "numpy")

    def select(self) -> None:
        """It must start no session, whose threads a fork would lack."""
        if not hasattr(_backend, "select_backend_tf"):
            sys.exit(f"RETURNN {returnn.__version__} has no TensorFlow back end")
        tf.get_logger().setLevel("ERROR")
        tf.debugging.disable_traceback_filtering()
        _backend.select_backend_tf()
        self.lacking_ops = [*lacking_ops(), *WITHOUT_MEANING_IN_A_GRAPH]
        kernels.decline_kernels()

    def run(self, call: Call, put: Callable[[Call], Any]) -> Any:
        result = put(call)
        contents = [each.content if isinstance(each, Opaque) else each for each in flatten(result)]
        graph.compute(graph.raw_tensors_in(contents))
        return result

    def stored(self, tensor: Tensor) -> Stored:
        return stored_as(tensor.dims, graph.value_of(tensor.raw_tensor))

    def fingerprint(self, tensor: Tensor) -> object:
        """What a graph computes for a tensor cannot change."""
        raw = tensor.raw_tensor
        return raw.name if tf.is_tensor(raw) else super().fingerprint(tensor)

    def largest(self, dim: Dim) -> int | None:
        return int(graph.value_of(dim.get_dim_value()))

    def reset(self) -> None:
        graph.start_anew()
        # It would keep every graph that has a parameter.
        getattr(_backend.global_backend, "_param_vars", {}).clear()

    def test_frame(self, plan: Json) -> TestFrame:
        return TestFrame(
            set_up=["tf.compat.v1.reset_default_graph()", "select_backend_tf()"],
            helpers={
                **helper_sources(graph.run_graph, vars(graph)),
                **helper_sources(graph.raw_tensors_in, vars(graph)),
                **HELPERS,
            },
            imports={"tf": IMPORT, "np": "import numpy as np", "select_backend_tf": _backend.__name__},
        )

    def test_lines(self, plan: Json, step: Json, lines: list[str]) -> list[str]:
        """Some errors show only when the graph runs."""
        if step["refused"]:
            return [*lines[:-1], f"run_graph(raw_tensors_in({lines[-1]}))"]
        return [*lines, f"run_graph(raw_tensors_in({listed(step['results'])}))"] if step["fails"] else lines
