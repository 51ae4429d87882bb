"""Makes a dimfuzz target of a Python library: subclass `Adapter` and pass the class to `serve`."""

from . import python_version as python_version  # first, for its check
from .adapter import Adapter, Call, Opaque, Refusal, TensorFields, Unsupported
from .blame import own_work
from .server import serve
from .storage import Storage, StorageOption

__all__ = [
    "Adapter",
    "Call",
    "Opaque",
    "Refusal",
    "Storage",
    "StorageOption",
    "TensorFields",
    "Unsupported",
    "own_work",
    "serve",
]
