"""The parts of an exported pytest file that are the same for all libraries."""

import ast
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Json = dict[str, Any]

#: For each name, the module that has it, or the statement that imports it.
STANDARD_IMPORTS = {"gc": "import gc", "inf": "math", "nan": "math", "ANY": "unittest.mock"}
IMPORTS = {"pytest": "import pytest", "torch": "import torch"}
HELPERS = {
    "near": """
def near(want, tolerance):
    if isinstance(want, list):
        return [near(each, tolerance) for each in want]
    return want if want is ANY else pytest.approx(want, rel=tolerance, abs=tolerance, nan_ok=True)
""",
    "OneOf": """
class OneOf(list):
    def __eq__(self, got):
        return got in self
""",
}


class Source(str):
    """An expression, as opposed to the text of a string."""


def spelt(term: Any) -> str:
    """An argument of the protocol, or a plain Python value."""
    if isinstance(term, Source):
        return term
    if isinstance(term, list):
        return f"[{', '.join(map(spelt, term))}]"
    if isinstance(term, dict):
        return str(term["name"] if "name" in term else term["float"])
    return json.dumps(term, ensure_ascii=False) if isinstance(term, str) else repr(term)


def called(function: str, *args: Any, **kwargs: Any) -> Source:
    arguments = [*map(spelt, args), *(f"{key}={spelt(term)}" for key, term in kwargs.items())]
    return Source(f"{function}({', '.join(arguments)})")


def listed(names: Iterable[str]) -> Source:
    return Source(f"[{', '.join(names)}]")


def _cell(term: Any) -> Any:
    if isinstance(term, list):
        return called("OneOf", term)
    return Source("ANY") if term is None else float(term["float"]) if isinstance(term, dict) else term


def cells_of(array: Json) -> NDArray[Any]:
    """Numbers, and expressions where several values are right."""
    cells = np.empty(len(array["cells"]), object)
    cells[:] = [_cell(term) for term in array["cells"]]
    return cells.reshape(array["shape"])


def wanted(values: Any, claim: Json) -> str:
    """The right side of a comparison with nested lists."""
    has_nan = any(isinstance(cell, float) and math.isnan(cell) for cell in cells_of(claim["array"]).flat)
    return (
        f"near({spelt(values)}, {claim['tolerance']:.0g})" if claim["tolerance"] or has_nan else spelt(values)
    )


def pytest_file(
    name: str,
    body: Sequence[str],
    *,
    helpers: Mapping[str, str],
    imports: Mapping[str, str] | None = None,
    setup: str = "",
) -> str:
    """With those of the helpers and imports that the test uses."""
    test = f"def test_{name}():\n" + "\n".join(f"    {line}" for line in body or ["pass"])
    used = [source.strip() for helper, source in {**HELPERS, **helpers}.items() if helper in _names_in(test)]
    code = "\n\n\n".join(filter(None, [setup, *used, test]))
    needed = _names_in(code)
    groups = [_import_lines(table, needed) for table in (STANDARD_IMPORTS, {**IMPORTS, **(imports or {})})]
    head = "\n\n".join(filter(None, ['"""Exported by dimfuzz."""', *groups]))
    return head + ("\n\n" if setup else "\n\n\n") + code + "\n"


def _names_in(code: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}


def _import_lines(homes: Mapping[str, str], needed: set[str]) -> str:
    names: dict[str, list[str]] = {}
    for name in filter(needed.__contains__, homes):
        names.setdefault(homes[name], []).append(name)
    return "\n".join(
        home if home.startswith("import ") else f"from {home} import {', '.join(own)}"
        for home, own in names.items()
    )
