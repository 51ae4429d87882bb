"""Tells what the exporter or onnxruntime does not offer from a model that is wrong."""

import re


class InvalidModel(Exception):
    """No model results, or it does not run. The first three words say why, and name the finding."""


#: Each of these declares a limit. The reason for the skip may use the groups of its pattern.
LIMITS = {
    r"Exporting the operator '([\w:]+)' to ONNX opset version \d+ is not supported": r"the exporter lacks \1",
    r"Unsupported: ONNX export of ([^.,\n]+)": r"the exporter lacks \1",
    r"ONNX does not support ([^.,\n]+)": r"the exporter lacks \1",
    r"(\w+) does not currently support ([\w ]+\w)": r"the exporter lacks \1 with \2",
    r"NOT_IMPLEMENTED : Could not find an implementation for (\w+)": r"onnxruntime lacks \1 for a dtype",
}
#: The first that matches the message.
CAUSES = {
    r"We don't have an op for aten::_*([a-zA-Z]+)": r"\1 fails tracing",
    r"Optype \((\w+)\) bound to different types": r"\1 mixes dtypes",
    r"Type '[^']*' of input parameter .* of operator \((\w+)\) .* is invalid": r"\1 forbids dtype",
    r"while running (\w+) node": r"\1 fails running",
    r"Op \((\w+)\) \[(Shape|Type)InferenceError\]": r"\1 fails \2Inference",
    r"Node \([^)]*\).*\[(Shape|Type)InferenceError\]": r"model fails \1Inference",
    r"\[ONNXRuntimeError\] : \d+ : ([A-Z]+)_?([A-Z]*)": r"model status \1\2",
}


def _first_match(table: dict[str, str], error: Exception) -> str | None:
    matches = ((re.search(pattern, str(error), re.DOTALL), text) for pattern, text in table.items())
    return next((match.expand(text) for match, text in matches if match), None)


def unsupported_part(error: Exception) -> str | None:
    return _first_match(LIMITS, error)


def cause_of(error: Exception) -> str | None:
    """The message itself starts with the same words for all causes, or with nodes that vary by case."""
    return _first_match(CAUSES, error)
