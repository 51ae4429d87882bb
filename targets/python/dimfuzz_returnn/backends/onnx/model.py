"""Exports a step, and runs the model."""

import io
from collections.abc import Callable, Sequence
from typing import Any

import onnxruntime
import torch
from dimfuzz_worker import Unsupported
from returnn.tensor import Tensor

from ...marks import helper, worker_only
from ...tracing import traced
from .other_sizes import other_inputs, rehearse


@helper
def through_onnx(step: Callable[[], Any], operands: Any) -> Any:
    """Exports the step at other sizes than the operands have, and runs the model on the operands."""
    rehearse(step, operands)  # a model lacks the checks that RETURNN makes in Python
    examples = other_inputs(step, operands)
    _require_some(examples)

    def run(function: Callable[..., list[Any]], inputs: list[Tensor]) -> list[Any]:
        own = {f"input{index}": x.raw_tensor.detach().numpy().copy() for index, x in enumerate(inputs)}
        dynamic_axes = {
            name: {axis: f"dim{id(dim)}" for axis, dim in enumerate(x.dims) if dim.size is None}
            for name, x in zip(own, inputs, strict=True)
        }
        model = onnx_model(function, examples or [x.raw_tensor for x in inputs], dynamic_axes)
        return onnx_outputs(model, own) if model else []

    return traced(step, operands, run)


@worker_only
def _require_some(examples: list[Any] | None) -> None:
    if examples is None:
        raise Unsupported("a call that is valid at none of the other sizes to export it with")


@helper
def onnx_model(function: Callable[..., list[Any]], examples: Sequence[Any], dynamic_axes: Any) -> bytes:
    """Empty if the function computes nothing. `dynamic_axes` names all inputs."""
    outputs = []

    def forward(*raws: Any) -> tuple[Any, ...]:
        outputs.extend(function(*raws))
        return tuple(outputs) or (torch.zeros(()),)

    module, file = torch.nn.Module(), io.BytesIO()
    module.forward = forward
    # Copies, since the tracer would take one raw tensor in two places for a single input.
    inputs = tuple(raw.detach().clone() for raw in examples)
    torch.onnx.export(
        module, inputs, file, dynamo=False, input_names=[*dynamic_axes], dynamic_axes=dynamic_axes
    )
    return file.getvalue() if outputs else b""


@helper
def onnx_outputs(model: bytes, inputs: dict[str, Any]) -> list[Any]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    used = {each.name: inputs[each.name] for each in session.get_inputs()}
    return [torch.from_numpy(array) for array in session.run(None, used)]


def warm_up() -> None:
    """The first export imports and registers much, which each fork would do again."""
    onnx_model(lambda x: [x + 1], [torch.ones(2)], {"x": {0: "size"}})
