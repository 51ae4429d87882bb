"""The protocol's lines, out of the library's reach."""

import json
import os
import sys
from typing import Any


class Channel:
    """Takes over stdin and stdout. From then on, the process reads nothing and prints to stderr."""

    def __init__(self) -> None:
        # Left open to the very end: the harness takes their closing for our exit.
        self._requests = os.fdopen(os.dup(0), "rb", closefd=False)
        self._replies = os.fdopen(os.dup(1), "wb", closefd=False)
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        self._encode = json.JSONEncoder(
            ensure_ascii=False, check_circular=False, separators=(",", ":")
        ).encode

    def receive(self) -> dict[str, Any] | None:
        """None once the harness has gone."""
        line = self._requests.readline()
        return json.loads(line.decode()) if line else None

    def skip_to_restart(self) -> bool:
        """Discards requests, or what a dead fork has left of one. False once the harness has gone."""
        return any(line.startswith(b'{"restart"') for line in self._requests)

    def send(self, tag: str, body: Any) -> None:
        # A message may hold lone surrogates, which have no UTF-8.
        self._write(self._encode({tag: body}).encode(errors="replace") + b"\n")

    def ask(self, prompt: str) -> str:
        """The line that the user types, or "" at the end of their input."""
        self.send("prompt", prompt)
        return str((self.receive() or {}).get("typed", ""))

    def announce(self, step: int) -> None:
        self._write(b'{"step":%d}\n' % step)

    def _write(self, line: bytes) -> None:
        self._replies.write(line)
        self._replies.flush()
