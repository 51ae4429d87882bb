"""The parts of an exported pytest file that are the same for all libraries."""

import ast
import json
import math
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Json = dict[str, Any]

#: For each name, the module that has it, or the statement that imports it.
STANDARD_IMPORTS = {
    **{module: f"import {module}" for module in ("contextlib", "functools", "gc", "os", "subprocess", "sys")},
    "Callable": "collections.abc",
    "inf": "math",
    "nan": "math",
    "Any": "typing",
    "ANY": "unittest.mock",
}
IMPORTS = {"pytest": "import pytest", "torch": "import torch"}
HELPERS = {
    # The child is pytest too, which so shows the values of a failed assertion, and where a crash happened.
    "in_own_process": '''
def in_own_process(test):
    """Runs the test in a fresh interpreter, without the project's conftest.py."""

    @functools.wraps(test)
    def run():
        if os.environ.get("IN_OWN_PROCESS"):
            return test()
        command = [sys.executable, "-m", "pytest", "-q", "--noconftest", "-o", "addopts="]
        command += ["-p", "no:cacheprovider", f"{__file__}::{test.__name__}"]
        own = {"IN_OWN_PROCESS": "1", "PYTHONPATH": os.pathsep.join(sys.path), "PYTEST_ADDOPTS": ""}
        done = subprocess.run(command, env=os.environ | own, capture_output=True, text=True, timeout=120)
        if done.returncode != 0:
            pytest.fail(f"exit status {done.returncode}\\n{done.stdout}{done.stderr}", pytrace=False)

    return run
''',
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
TIGHT_TOLERANCE = "# Tighter than usual, since an ordinary tolerance would hide the error."
#: For the text of a docstring.
WIDTH = 96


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
    tolerance = np.format_float_scientific(claim["tolerance"], trim="-", exp_digits=1).removesuffix("e+0")
    return f"near({spelt(values)}, {tolerance})" if claim["tolerance"] or has_nan else spelt(values)


def remarks_on(claim: Json) -> list[str]:
    """The comments that go above its assertion."""
    return [TIGHT_TOLERANCE] if claim["tight"] else []


def ends_process(plan: Json) -> str:
    """Why the test must not run in pytest's own process, or ""."""
    return "the bug crashes or hangs the interpreter" if plan["can_end_process"] else ""


def pytest_file(
    name: str,
    body: Sequence[str],
    *,
    helpers: Mapping[str, str],
    imports: Mapping[str, str] | None = None,
    setup: str = "",
    description: Sequence[str] = (),
    own_process: str = "",
) -> str:
    """With those of the helpers and imports that the test uses.

    `setup` goes above the helpers, and the paragraphs of `description` make the docstring. `own_process` is
    the reason, if any, to run the test in a fresh interpreter.
    """
    decorator = f"@in_own_process  # {own_process}\n" if own_process else ""
    lines = [*_docstring(description), *(body or ["pass"])]
    test = f"{decorator}def test_{name}():\n" + "\n".join(f"    {line}" if line else "" for line in lines)
    code = "\n\n\n".join(filter(None, [setup, *_helpers_used_by(test, {**HELPERS, **helpers}), test]))
    needed = _names_in(code)
    groups = [_import_lines(table, needed) for table in (STANDARD_IMPORTS, {**IMPORTS, **(imports or {})})]
    head = "\n\n".join(filter(None, groups))
    return f"{head}\n\n\n{code}\n".lstrip()


def _helpers_used_by(test: str, helpers: Mapping[str, str]) -> list[str]:
    """Also those that it uses through other helpers."""
    used: set[str] = set()
    waiting = [test]
    while waiting:
        found = (_names_in(waiting.pop()) & helpers.keys()) - used
        used |= found
        waiting += [helpers[name] for name in found]
    return [source.strip() for name, source in helpers.items() if name in used]


def _docstring(paragraphs: Sequence[str]) -> list[str]:
    lines: list[str] = []
    for paragraph in paragraphs:
        text = "".join(
            each if each.isprintable() and each != "\\" else repr(each)[1:-1] for each in paragraph
        )
        # Only these quotes could end the string.
        text = re.sub(r'"(?="|\s*$)', r'\\"', text)
        lines += ["", *textwrap.wrap(text, WIDTH, break_long_words=False, break_on_hyphens=False)]
    if len(lines) < 2:
        return []
    return [f'"""{lines[1]}"""'] if len(lines) == 2 else [f'"""{lines[1]}', *lines[2:], '"""']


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
