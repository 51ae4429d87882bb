"""Takes back one change to the library for the length of a case, to see whether a failure is its doing.

The files stay as they are: the function that holds the change gets the code that it would have without it.
"""

import difflib
import functools
import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import decode_source
from pathlib import Path
from types import CodeType, FunctionType
from typing import NamedTuple


class _Hunk(NamedTuple):
    """Lines of the target, counted from 1, and what the base has in their place."""

    first: int
    #: For lines that the target lacks, this is the same as `first`: the line after them.
    last: int
    source_without: str


@contextmanager
def undone(file: Path, base_file: Path, line: int) -> Iterator[tuple[int, int] | None]:
    """Gives the lines that were taken back, or None for a change that is not inside one function's body."""
    hunk = _hunk_at(file, base_file, line)
    swaps = _swaps(file, hunk) if hunk else {}
    originals = {function: function.__code__ for function in swaps}
    try:
        for function, code in swaps.items():
            function.__code__ = code
        yield (hunk.first, hunk.last) if hunk and swaps else None
    finally:
        for function, code in originals.items():
            function.__code__ = code


def _hunk_at(file: Path, base_file: Path, line: int) -> _Hunk | None:
    if not base_file.is_file():
        return None
    ours, theirs, differences = _differences(file, base_file)
    if not differences:
        return None
    # Python blames a line's change on the start of its statement, and a removal on a line next to it.
    base_lines, lines = min(differences, key=lambda pair: max(pair[1].start + 1 - line, line - pair[1].stop))
    source = "\n".join(ours[: lines.start] + theirs[base_lines] + ours[lines.stop :])
    return _Hunk(lines.start + 1, max(lines.start + 1, lines.stop), source)


@functools.cache
def _differences(file: Path, base_file: Path) -> tuple[list[str], list[str], list[tuple[slice, slice]]]:
    ours, theirs = (decode_source(each.read_bytes()).split("\n") for each in (file, base_file))
    edits = difflib.SequenceMatcher(None, theirs, ours).get_opcodes()
    return ours, theirs, [(slice(a, b), slice(c, d)) for tag, a, b, c, d in edits if tag != "equal"]


def _swaps(file: Path, hunk: _Hunk) -> dict[FunctionType, CodeType]:
    try:
        module = compile(hunk.source_without, str(file), "exec", dont_inherit=True)
    except SyntaxError:  # the hunk depends on another
        return {}
    above = [each for each in _functions_in(file) if each.__code__.co_firstlineno < hunk.first]
    if not above:
        return {}
    function = max(above, key=lambda each: each.__code__.co_firstlineno)
    ours = function.__code__
    for code in codes_in(module):
        if _entry(code) == _entry(ours) and _behaviour(code) != _behaviour(ours):
            return {function: code}
    return {}


def _entry(code: CodeType) -> tuple[object, ...]:
    return code.co_name, code.co_firstlineno, code.co_freevars


def _behaviour(code: CodeType) -> list[object]:
    """Without line numbers, which a hunk shifts."""
    return [
        (each.co_code, each.co_names, [repr(value) for value in each.co_consts if not inspect.iscode(value)])
        for each in codes_in(code)
    ]


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if inspect.iscode(constant):
            yield from codes_in(constant)


def _functions_in(file: Path) -> Iterator[FunctionType]:
    """Those of the file's module and of its classes, through decorators and properties."""
    waiting = [
        value
        for module in list(sys.modules.values())
        if inspect.getattr_static(module, "__file__", None) == str(file)
        for value in vars(module).values()
    ]
    seen = set()
    while waiting:
        value = waiting.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        # By `type`, since `isinstance` and `getattr` would run the code of a proxy or a lazy object.
        kind = type(value)
        if issubclass(kind, type):
            waiting += vars(value).values()
        elif kind is property:
            waiting += [value.fget, value.fset]
        elif kind in (staticmethod, classmethod):
            waiting.append(value.__func__)
        elif callable(value):
            waiting.append(inspect.getattr_static(value, "__wrapped__", None))
        if kind is FunctionType and value.__code__.co_filename == str(file):
            yield value
