"""The source of a family's helper, as an exported test has it."""

import ast
import inspect
from collections.abc import Callable, Mapping
from typing import Any

from .marks import is_helper, is_worker_only


def helper_sources(function: Callable[..., Any], namespace: Mapping[str, Any]) -> dict[str, str]:
    """By name: of the function, and of the helpers that it calls. `namespace` has its globals."""
    lines = inspect.getsource(function).splitlines()
    (definition,) = ast.parse("\n".join(lines)).body
    assert isinstance(definition, ast.FunctionDef)
    others: dict[str, str] = {}
    #: By the index of a line, what the test has in its place.
    replaced: dict[int, str | None] = dict.fromkeys(range(definition.lineno - 1))  # the decorators
    for node in ast.walk(definition):
        match node:
            case ast.FunctionDef():
                replaced |= _plain_signature(node, lines)
            case ast.Expr(ast.Call(ast.Name(name))) if is_worker_only(namespace.get(name)):
                replaced |= dict.fromkeys(range(node.lineno - 1, node.end_lineno or node.lineno))
            case ast.Call(ast.Name(name)) if is_helper(namespace.get(name)) and name != function.__name__:
                others |= helper_sources(namespace[name], namespace)
    kept = (replaced.get(index, line) for index, line in enumerate(lines))
    return others | {function.__name__: "\n".join(line for line in kept if line is not None)}


def _plain_signature(definition: ast.FunctionDef, lines: list[str]) -> dict[int, str | None]:
    """On one line and without annotations, which would need imports of their own."""
    for node in ast.walk(definition.args):
        if isinstance(node, ast.arg):
            node.annotation = None
    first = definition.lineno - 1
    last = next(index for index in range(first, len(lines)) if lines[index].endswith(":"))
    signature = f"{' ' * definition.col_offset}def {definition.name}({ast.unparse(definition.args)}):"
    return dict.fromkeys(range(first, last + 1)) | {first: signature}
