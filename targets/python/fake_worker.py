"""A worker for the tests of the worker base. It knows only `dim`, whose name says how to misbehave."""

import os
import sys
import time
from pathlib import Path
from typing import Any

from dimfuzz_worker import Adapter, Call, serve


class FakeDim:
    def __init__(self, size: int) -> None:
        self.size = size


class Fake(Adapter):
    library = "fake"
    version = "1"
    package = Path(__file__).parent

    def __init__(self) -> None:
        print("a greeting on stdout")
        self._cases = 0

    def parameters(self, op: str, wanted: list[str]) -> list[str] | None:
        return ["size", "name"] if op == "dim" else None

    def call(self, call: Call) -> Any:
        """Multiplies each size by the number of cases that the process has run, this one included."""
        match call.kwargs.get("name"):
            case "crash":
                print("about to crash")
                os.abort()
            case "exit":
                os._exit(0)
            case "hang":
                time.sleep(3600)
            case "print":
                os.write(1, b"not the protocol\n")
            case "flood":
                sys.stderr.write("chatter\n" * 1_000_000)
            case "hog":
                bytes(8 << 30)
            case "raise":
                raise ValueError("no UTF-8: \udc80")
            case "junk":
                return "junk"
        return FakeDim(call.args[0] * self._cases)

    def is_dim(self, value: Any) -> bool:
        return isinstance(value, FakeDim)

    def fields(self, value: Any) -> None:
        return None

    def known_sizes(self, dim: Any) -> Any:
        return dim.size

    def reset(self) -> None:
        self._cases += 1


if __name__ == "__main__":
    serve(Fake)
