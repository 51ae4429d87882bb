"""RETURNN's C++ extension, which replaces some of its Python code."""

import os
import shutil
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager

from dimfuzz_worker.cache import build_folder
from returnn.frontend import _native
from returnn.util.py_ext_mod_compiler import PyExtModCompiler

from .kernels import prepare_kernels

#: What `hold_back` does, for an exported test.
HOLD_BACK = "_native._is_set_up = _native._is_set_up_torch = True  # so the pure Python code runs"


def hold_back() -> None:
    """Keeps the selection of a back end from putting the extension in place."""
    _native._is_set_up = _native._is_set_up_torch = True


@contextmanager
def building() -> Iterator[None]:
    """For whatever RETURNN compiles. Workers take turns at this, so slow imports belong before it."""
    # Older releases insist on g++, which the environment of ./dev lacks.
    compiler = os.environ.setdefault("CXX", shutil.which("g++") or "clang++")
    PyExtModCompiler._get_compiler_bin = lambda _: compiler
    # A Python that was moved, as that of the archive is, still records its headers' old place.
    sysconfig.get_config_vars()["INCLUDEPY"] = sysconfig.get_path("include")
    with build_folder("returnn-native") as builds:
        os.environ["RETURNN_CACHE_DIR"] = str(builds)
        # RETURNN would wait an hour on the lock of a build that was interrupted.
        for stale in builds.rglob("lock_file"):
            stale.unlink()
        yield


def build(*, with_kernels: bool = False) -> None:
    """The kernels are for PyTorch."""
    with building():
        _native.get_module()
        if with_kernels:
            prepare_kernels()


def use() -> None:
    """It patches RETURNN's classes, which cannot be undone."""
    _native._is_set_up = _native._is_set_up_torch = False
    _native.setup()
    _native.setup_torch()
