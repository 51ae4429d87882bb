"""RETURNN as it is deployed: each step is exported from PyTorch at other sizes, and run by onnxruntime."""

import warnings
from collections.abc import Callable
from typing import Any

from dimfuzz_worker import Call, Storage, Unsupported
from dimfuzz_worker.pytest_source import Json
from dimfuzz_worker.torch_version import require_torch

from ... import tracing
from ..base import TestFrame
from ..pytorch import PyTorch
from . import model, other_sizes
from .errors import InvalidModel, cause_of, unsupported_part

#: The first whose exporter takes `dynamo=`.
OLDEST_TORCH = (2, 5)


class Onnx(PyTorch):
    setups = ()
    storage = Storage()
    lacking_ops = ("gradient",)

    def select(self) -> None:
        require_torch("--backend onnx", OLDEST_TORCH)
        super().select()
        warnings.simplefilter("ignore")  # the tracer warns of each shape that RETURNN checks
        model.warm_up()

    def run(self, call: Call, put: Callable[[Call], Any]) -> Any:
        if call.op == "gradient":
            raise Unsupported("a gradient, which an ONNX model does not compute")
        if call.op in tracing.UNTRACED_OPS:
            return put(call)
        try:
            return model.through_onnx(tracing.step_of(call, put), tracing.operands_of(call))
        except Exception as error:
            if reason := unsupported_part(error):
                raise Unsupported(reason) from error
            if cause := cause_of(error):
                raise InvalidModel(f"{cause} | {error}") from None
            raise

    def test_frame(self, plan: Json) -> TestFrame:
        frame = super().test_frame(plan)
        return frame._replace(
            helpers={**frame.helpers, **tracing.sources_of([model.through_onnx, other_sizes.other_inputs])},
            imports={name: f"import {name}" for name in ("contextlib", "io", "onnxruntime")}
            | tracing.IMPORTS,
        )

    def test_lines(self, plan: Json, step: Json, lines: list[str]) -> list[str]:
        return (
            lines if step["op"] in tracing.UNTRACED_OPS else tracing.traced_lines("through_onnx", step, lines)
        )


BACKEND = Onnx()
