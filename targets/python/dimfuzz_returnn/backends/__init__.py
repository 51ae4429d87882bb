"""What RETURNN computes on. Each back end is a module or package here, which defines `BACKEND`."""

import importlib

from .base import Backend

__all__ = ["Backend", "load_backend"]


def load_backend(name: str) -> Backend:
    backend: Backend = importlib.import_module(f".{name}", __package__).BACKEND
    return backend
