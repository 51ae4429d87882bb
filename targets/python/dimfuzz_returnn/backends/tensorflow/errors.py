"""Makes an error of a running graph read like one that RETURNN raised as it built the failing op."""

import functools
import os
import re
import sys
from types import CodeType
from typing import Any

import returnn
from dimfuzz_worker.undo import codes_in

PACKAGE = os.path.join(os.path.dirname(returnn.__file__), "")
#: Names of nodes, which vary from case to case.
NODE = re.compile(r"\[*\{\{.*?\}\}\]*")


def traced_to_its_op(error: Any) -> Exception:
    """Takes what `session.run` raised. Its message buries the kernel's own words in stacks."""
    words = NODE.sub("", getattr(error.__context__, "message", error.message)).strip()
    op = error.op
    traced: Exception = type(error)(None, None, " ".join([*([f"{op.type}:"] if op else []), *words.split()]))
    # An op of a gradient counts as the op that it differentiates.
    while op is not None and not _frames_of(op):
        op = op._original_op
    vars(traced)["deferred_frames"] = _frames_of(op) if op else []
    return traced


def _frames_of(op: Any) -> list[tuple[CodeType, int]]:
    """RETURNN's part of the stack that built it."""
    return [
        (code, frame.lineno)
        for frame in op.traceback
        if frame.filename.startswith(PACKAGE) and (code := _code_at(frame.filename, frame.name, frame.lineno))
    ]


def _code_at(file: str, name: str, line: int) -> CodeType | None:
    above = [code for code in _codes_of(file) if code.co_name == name and code.co_firstlineno <= line]
    return max(above, key=lambda code: code.co_firstlineno, default=None)


@functools.cache
def _codes_of(file: str) -> list[CodeType]:
    for name, module in list(sys.modules.items()):
        if name.startswith("returnn.") and vars(module).get("__file__") == file:
            return list(codes_in(vars(module)["__loader__"].get_code(name)))
    return []
