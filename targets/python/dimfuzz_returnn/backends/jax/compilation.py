"""JAX compiles each op for each new shape, which takes most of a case's time."""

import contextlib
import importlib
import importlib.util
import itertools
import os

import jax
from dimfuzz_worker.cache import cache_folder, writing_to

from ... import native

#: What an exported test must share with the worker, since it may change the rounding.
SET_UP = ['jax.config.update("jax_disable_most_optimizations", True)']
#: Of about 4 KiB each.
MOST_STORED_PROGRAMS = 100_000
#: Each loaded program takes some of the memory mappings that Linux allows a process.
CASES_BETWEEN_UNLOADS = 200
#: Those behind the default `ctc_loss`.
KERNELS = ("GetCtcFsaFastBwOp", "FastBaumWelchOp")

_cases = itertools.count(1)


def configure() -> None:
    os.environ["XLA_FLAGS"] = f"--xla_cpu_multi_thread_eigen=false {os.environ.get('XLA_FLAGS', '')}"
    jax.config.update("jax_disable_most_optimizations", True)
    with contextlib.suppress(OSError):  # a read-only cache only costs time
        _store_programs()


def _store_programs() -> None:
    """Loading one is five times as fast as compiling it, and each fork starts with none."""
    folder = cache_folder("returnn-jax-programs")
    with writing_to(folder):
        programs = [name for name in os.listdir(folder) if not name.startswith(".")]
        if len(programs) > MOST_STORED_PROGRAMS:
            for name in programs:
                (folder / name).unlink()
    jax.config.update("jax_compilation_cache_dir", str(folder))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    jax.config.update("jax_persistent_cache_min_entry_size_bytes", -1)


def after_case() -> None:
    if next(_cases) % CASES_BETWEEN_UNLOADS == 0:
        jax.clear_caches()


def build_kernels() -> None:
    """RETURNN would compile them in the first step that needs one, in each worker at once."""
    if importlib.util.find_spec("returnn.jax.util") is None:
        return
    if importlib.util.find_spec("returnn.jax.util.native_op") is None:
        return
    native_op = importlib.import_module("returnn.jax.util.native_op")
    # They run on the CPU, but RETURNN would also build them for any CUDA toolkit that it finds.
    native_op.CudaEnv.get_instance().cuda_path = None
    with native.building():
        for name in KERNELS:
            native_op.make_op(getattr(importlib.import_module("returnn.native_op"), name))
