"""The worker for PyTorch's jagged nested tensors."""

from dimfuzz_worker import Adapter, serve
from dimfuzz_worker.torch_version import require_torch

OLDEST_TORCH = (2, 6)


def load() -> Adapter:
    require_torch("torch-nested", OLDEST_TORCH)
    from dimfuzz_torch_nested.adapter import TorchNested

    return TorchNested()


if __name__ == "__main__":
    serve(load)
