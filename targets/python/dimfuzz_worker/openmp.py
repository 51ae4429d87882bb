"""LLVM's and Intel's OpenMP, which PyTorch may load, register each fork in a file."""

import contextlib
import os


def remove_registration(fork: int) -> None:
    """Only an orderly exit removes this file, and forks make none. Call it before the fork is reaped."""
    with contextlib.suppress(OSError):
        os.unlink(f"/dev/shm/__KMP_REGISTERED_LIB_{fork}_{os.getuid()}")
