"""Makes a dimfuzz target of a Python library: subclass `Adapter` and pass the class to `serve`."""

from .adapter import Adapter, Call, Opaque, Refusal, TensorFields, Unsupported
from .server import serve

__all__ = ["Adapter", "Call", "Opaque", "Refusal", "TensorFields", "Unsupported", "serve"]
