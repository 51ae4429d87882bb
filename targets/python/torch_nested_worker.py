"""The worker for PyTorch's jagged nested tensors."""

from dimfuzz_worker import Adapter, serve


def load() -> Adapter:
    from dimfuzz_torch_nested.adapter import TorchNested

    return TorchNested()


if __name__ == "__main__":
    serve(load)
