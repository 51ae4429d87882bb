"""The worker for RETURNN. Its arguments are the two folders that returnn_install.py names."""

import os
import sys

from dimfuzz_returnn.bytecode import cache_bytecode_of
from dimfuzz_returnn.cache import CacheError
from dimfuzz_worker import Adapter, serve
from dimfuzz_worker.torch_version import require_torch

OLDEST_TORCH = (2, 0)


def load() -> Adapter:
    require_torch("returnn", OLDEST_TORCH)
    library, extras = sys.argv[1:]
    cache_bytecode_of(os.path.join(library, "returnn"), extras)
    sys.path.insert(0, library)
    # Last, so that the NumPy which came with them does not shadow the environment's.
    sys.path.append(extras)
    from dimfuzz_returnn.adapter import Returnn

    try:
        return Returnn()
    except CacheError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    serve(load)
