"""Turns away a PyTorch that an adapter was not made for."""

import importlib.util
import re
import sys


def require_torch(target: str, oldest: tuple[int, int]) -> None:
    """Call it before the adapter is imported, which may already fail on an older one."""
    found = "no PyTorch"
    if importlib.util.find_spec("torch") is not None:
        version = str(importlib.import_module("torch").__version__)
        if tuple(map(int, re.findall(r"\d+", version)[:2])) >= oldest:
            return
        found = f"PyTorch {version}"
    sys.exit(
        f"{target} needs PyTorch {oldest[0]}.{oldest[1]} or later, and {sys.executable} has {found}; "
        "install it there, or choose another interpreter with --python"
    )
