"""Sets RETURNN up as its users run it: on PyTorch, with recent behavior."""

import contextlib
import importlib
import os
import shutil
import sysconfig
from typing import Any

import returnn.frontend as rf
import torch
from dimfuzz_worker.torch_device import DEVICE, prepare_device
from returnn.frontend import _native
from returnn.util.basic import BehaviorVersion
from returnn.util.py_ext_mod_compiler import PyExtModCompiler

from .cache import build_folder
from .kernels import prepare_kernels

#: The one that docs/semantics.md describes.
BEHAVIOR_VERSION = 30


def select_backend() -> None:
    """Builds the native extension, but leaves it to `use_native_extension` to put it in place."""
    prepare_device()
    torch.set_num_threads(1)
    # `torch.compile` would take longer than a step may. Switched off, it still takes a second to import.
    os.environ["TORCHDYNAMO_DISABLE"] = "1"
    torch.compile = _uncompiled
    # The first gradient of each fork would import it, and SymPy with it.
    with contextlib.suppress(ImportError):
        importlib.import_module("torch.fx.experimental.symbolic_shapes")
    _warm_up_torch()
    BehaviorVersion.set(min(BEHAVIOR_VERSION, BehaviorVersion._latest_behavior_version))

    # Older releases insist on g++, which the environment of ./dev lacks.
    compiler = os.environ.setdefault("CXX", shutil.which("g++") or "clang++")
    PyExtModCompiler._get_compiler_bin = lambda _: compiler
    # A Python that was moved, as that of the archive is, still records its headers' old place.
    sysconfig.get_config_vars()["INCLUDEPY"] = sysconfig.get_path("include")
    _native._is_set_up = _native._is_set_up_torch = True
    rf.select_backend_torch()
    with build_folder("returnn-native") as builds:  # workers take turns, so slow imports belong above
        os.environ["RETURNN_CACHE_DIR"] = str(builds)
        # RETURNN would wait an hour on the lock of a build that was interrupted.
        for stale in builds.rglob("lock_file"):
            stale.unlink()
        _native.get_module()
        prepare_kernels()
    if DEVICE != "cpu":
        rf.set_default_device(DEVICE)


def _warm_up_torch() -> None:
    """First calls load kernels and build tables, which each fork would do again.

    No call here reaches RETURNN or draws a random number. Nor is there a backward pass, whose threads a
    fork could not use.
    """
    for dtype in (torch.float32, torch.float64):
        x = torch.from_numpy(torch.ones(2, 2, 4, dtype=dtype).numpy())
        torch.where(x < torch.arange(4), x.exp(), x.tanh()).softmax(0).sum(0)[0, :, None].tolist()
        torch.nn.functional.conv1d(x, torch.nn.functional.gelu(x @ x.mT))
        torch.fft.rfft(x)
    with contextlib.suppress(RuntimeError):  # the first C++ exception binds the unwinder
        x.reshape(3)


def _uncompiled(function: Any = None, **_options: Any) -> Any:
    return _uncompiled if function is None else function


def use_native_extension() -> None:
    """It patches RETURNN's classes, which cannot be undone."""
    _native._is_set_up = _native._is_set_up_torch = False
    _native.setup()
    _native.setup_torch()
