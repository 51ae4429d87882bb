"""The device of `--device`, for libraries on PyTorch."""

import os
import sys

import torch

DEVICE = os.environ.get("DIMFUZZ_DEVICE", "cpu")


def prepare_device() -> None:
    """Leaves CUDA itself alone, since a fork cannot use what its parent has started."""
    if DEVICE == "cpu":
        return
    os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"
    if not torch.cuda.is_available():
        sys.exit(f"--device cuda: PyTorch {torch.__version__} sees no CUDA device")
    # TF32 keeps 10 bits of a float32, which is far outside the reference's bounds.
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False


def on_device(raw: torch.Tensor) -> torch.Tensor:
    """Unlike `to`, keeps strides that leave gaps."""
    if DEVICE == "cpu":
        return raw
    return torch.empty_strided(raw.shape, raw.stride(), dtype=raw.dtype, device=DEVICE).copy_(raw)


def synchronize() -> None:
    """A kernel that fails, as for an index out of range, shows only now. Every later call then fails too."""
    if DEVICE != "cpu":
        torch.cuda.synchronize()
