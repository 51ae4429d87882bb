"""Tells an adapter's own exceptions from the library's.

The traceback alone cannot: native code, a changed signature and a result of the wrong kind all raise in a
frame of the adapter. To excuse those would hide regressions, so the library gets the blame by default.
"""

import dis
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import CodeType, TracebackType
from typing import Any, TypeVar

from .adapter import Adapter

Function = TypeVar("Function", bound=Callable[..., Any])

_OWN_WORK: set[CodeType] = set()


def own_work(function: Function) -> Function:
    """Marks a function that makes no call under test, and handles no result that has yet to be checked.

    What it raises is the adapter's failure, unless that comes out of the library's Python code.
    """
    _OWN_WORK.add(function.__code__)
    return function


def adapter_failure(error: Exception, adapter: Adapter) -> str | None:
    """The reason for a skip, or None if the exception is the library's."""
    folders = _library_folders(adapter)
    #: The calls since the library's code was last on the stack.
    below: list[TracebackType] = []
    entry = error.__traceback__
    while entry is not None:
        code, module = entry.tb_frame.f_code, entry.tb_frame.f_globals.get("__name__")
        # An adapter's file may lie inside the package.
        is_library = code.co_filename.startswith(folders) and module != type(adapter).__module__
        if is_library:
            below.clear()
        else:
            below.append(entry)
        entry = entry.tb_next
    is_own = any(each.tb_frame.f_code in _OWN_WORK for each in below)
    if not below or not (is_own or _is_slip(error, below[-1], adapter)):
        return None
    words = traceback.format_exception_only(error)[-1].strip().splitlines()[0]
    return f"our adapter failed: {words} (in {below[-1].tb_frame.f_code.co_name})"


def _library_folders(adapter: Adapter) -> tuple[str, ...]:
    package: list[Path] = [adapter.package] if hasattr(adapter, "package") else []
    return tuple(f"{folder}{os.sep}" for folder in (*package, *adapter.runtime))


def _is_slip(error: Exception, place: TracebackType, adapter: Adapter) -> bool:
    """A mistake in the adapter's code that no change to the library's public interface could cause."""
    if not _is_adapters(place.tb_frame.f_globals.get("__name__", ""), adapter):
        return False
    if dis.opname[place.tb_frame.f_code.co_code[place.tb_lasti]].startswith(("CALL", "PRECALL")):
        return False  # native code may raise anything
    if isinstance(error, AttributeError) and error.name is not None:
        owner = error.obj if isinstance(error.obj, type) else type(error.obj)
        is_private = error.name.startswith("_") and _has_type_of_library(error.obj, adapter)
        return is_private or _is_adapters(owner.__module__, adapter)
    return isinstance(error, (NameError, KeyError))


def _has_type_of_library(value: object, adapter: Adapter) -> bool:
    """Not so for a result of the wrong kind, such as None."""
    file = getattr(sys.modules.get(type(value).__module__), "__file__", None) or ""
    return hasattr(adapter, "package") and file.startswith(f"{adapter.package}{os.sep}")


def _is_adapters(module: str, adapter: Adapter) -> bool:
    own = type(adapter).__module__
    if module == own:
        return True
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    is_beside = module.partition(".")[0] == own.partition(".")[0]
    return is_beside and not file.startswith(_library_folders(adapter))
