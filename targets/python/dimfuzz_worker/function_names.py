"""Names the library's functions alike on every Python, so that a finding keeps its signature."""

import ast
import functools
import linecache
from collections.abc import Iterator
from types import CodeType

#: Before Python 3.12 they have frames of their own.
COMPREHENSIONS = ("<listcomp>", "<dictcomp>", "<setcomp>")


def function_name(code: CodeType) -> str:
    """The qualified name. A comprehension counts as the function around it."""
    name = getattr(code, "co_qualname", None)  # from Python 3.11 on
    if name is None:
        name = _names_in(code.co_filename).get((code.co_name, code.co_firstlineno), code.co_name)
    if "<" not in name:
        return name
    for comprehension in COMPREHENSIONS:
        name = name.replace(f".<locals>.{comprehension}", "").replace(f".{comprehension}", "")
    return name


@functools.cache
def _names_in(file: str) -> dict[tuple[str, int], str]:
    try:
        return dict(_names_below(ast.parse("".join(linecache.getlines(file))), ""))
    except SyntaxError:  # edited since its import
        return {}


def _names_below(node: ast.AST, prefix: str) -> Iterator[tuple[tuple[str, int], str]]:
    for child in ast.iter_child_nodes(node):
        inner = prefix
        if isinstance(child, ast.ClassDef):
            inner = f"{prefix}{child.name}."
        elif isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef)):
            first_line = min(each.lineno for each in (child, *child.decorator_list))
            yield (child.name, first_line), prefix + child.name
            inner = f"{prefix}{child.name}.<locals>."
        elif isinstance(child, (ast.Lambda, ast.GeneratorExp, ast.ListComp, ast.DictComp, ast.SetComp)):
            name = "<genexpr>" if isinstance(child, ast.GeneratorExp) else f"<{type(child).__name__.lower()}>"
            yield (name, child.lineno), prefix + name
        yield from _names_below(child, inner)
