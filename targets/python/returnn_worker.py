"""The worker for RETURNN. It takes the folders that returnn_install.py names."""

import argparse
import os
import sys

from dimfuzz_returnn.bytecode import cache_bytecode_of
from dimfuzz_worker import Adapter, serve
from dimfuzz_worker.cache import CacheError
from dimfuzz_worker.torch_version import require_torch

OLDEST_TORCH = (2, 0)


def load() -> Adapter:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("extras", nargs="+")
    parser.add_argument("--backend", default="pytorch")
    parser.add_argument("--behavior-version", type=int)
    options = parser.parse_args()
    require_torch("returnn", OLDEST_TORCH)
    cache_bytecode_of(os.path.join(options.library, "returnn"), *options.extras)
    sys.path.insert(0, options.library)
    # Last, so that the NumPy which came with them does not shadow the environment's.
    sys.path += options.extras
    from dimfuzz_returnn.adapter import Returnn
    from dimfuzz_returnn.backends import load_backend

    try:
        return Returnn(load_backend(options.backend), options.behavior_version)
    except CacheError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    serve(load)
