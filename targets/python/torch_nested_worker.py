"""The worker for PyTorch's jagged nested tensors."""

import argparse
import os
import shutil
import sys
import tempfile

from dimfuzz_worker import Adapter, serve
from dimfuzz_worker.cache import CacheError, cache_folder
from dimfuzz_worker.torch_version import require_torch

OLDEST_TORCH = (2, 6)
#: For each `--backend`, that of `torch.compile`.
BACKENDS = {"compile": "aot_eager", "inductor": "inductor"}


def prepare_compiling(backend: str) -> None:
    """PyTorch reads these as it is imported."""
    if os.environ.get("DIMFUZZ_DEVICE", "cpu") == "cpu":
        os.environ["CUDA_VISIBLE_DEVICES"] = ""  # or Dynamo would start CUDA, which no fork could use
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"  # a pool does not survive a fork
    if backend != "inductor":
        return
    wanted = [os.environ["CXX"]] if os.environ.get("CXX") else ["g++", "clang++"]
    compiler = next(filter(None, map(shutil.which, wanted)), None)
    if not compiler:
        sys.exit(f"--backend inductor needs a C++ compiler, and found no {' or '.join(wanted)}; set CXX")
    os.environ["CXX"] = compiler
    try:
        # Its precompiled headers go to the folder for temporary files, wherever its cache is.
        tempfile.tempdir = os.environ["TORCHINDUCTOR_CACHE_DIR"] = str(cache_folder("inductor"))
    except CacheError as error:
        sys.exit(str(error))


def load() -> Adapter:
    parser = argparse.ArgumentParser()
    parser.add_argument("--backend", choices=BACKENDS)
    backend = BACKENDS.get(parser.parse_args().backend)
    if backend:
        prepare_compiling(backend)
    require_torch("torch-nested", OLDEST_TORCH)
    from dimfuzz_torch_nested.adapter import TorchNested

    return TorchNested(backend)


if __name__ == "__main__":
    serve(load)
