"""RETURNN as most of its users run it: eagerly, on PyTorch."""

import contextlib
import functools
import importlib
import marshal
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import returnn.frontend as rf
import torch
from dimfuzz_worker import Call, Storage
from dimfuzz_worker.pytest_source import Json
from dimfuzz_worker.torch_device import DEVICE, prepare_device, synchronize
from returnn.tensor import Tensor

from .. import capacity, native, packed
from .base import Backend, Stored, TestFrame

#: Up to this many elements, `tolist` reads a tensor faster than NumPy does.
FEW_ELEMENTS = 64
AUTOCAST_DTYPE = "bfloat16"

STORED = """
def stored(x):
    x = rf.unpack(x) if hasattr(rf, "unpack") else x
    return x.dims, x.raw_tensor.detach()
"""


@functools.cache
def _dtype_name(dtype: object) -> str:
    return str(dtype).removeprefix("torch.")


class PyTorch(Backend):
    setups: Sequence[str] = ("native-off", "autocast")
    runtime = (Path(torch.autograd.__file__).parent,)
    storage = Storage(options=(*packed.options(), *capacity.options()), has_half=True)

    def select(self) -> None:
        prepare_device()
        torch.set_num_threads(1)
        # `torch.compile` would take longer than a step may. Switched off, it still takes a second to import.
        os.environ["TORCHDYNAMO_DISABLE"] = "1"
        torch.compile = _uncompiled
        # The first gradient of each fork would import it, and SymPy with it.
        with contextlib.suppress(ImportError):
            importlib.import_module("torch.fx.experimental.symbolic_shapes")
        _warm_up_torch()
        native.hold_back()
        rf.select_backend_torch()
        native.build(with_kernels=True)
        if DEVICE != "cpu":
            rf.set_default_device(DEVICE)

    def set_up(self, setup: str) -> None:
        if setup != "native-off":
            native.use()
        if setup == "autocast":
            self.autocast_dtype = AUTOCAST_DTYPE

    def run(self, call: Call, put: Callable[[Call], Any]) -> Any:
        if not self.autocast_dtype or not _is_forward(call.op):
            return put(call)
        with torch.autocast(DEVICE, getattr(torch, self.autocast_dtype)):
            return put(call)

    def stored(self, tensor: Tensor) -> Stored:
        if type(tensor.raw_tensor) is not torch.Tensor:
            tensor = packed.unpacked(tensor)
        raw = tensor.raw_tensor
        readable = raw.float() if raw.dtype is torch.bfloat16 else raw
        return Stored(
            tensor.dims, readable.numpy(force=raw.requires_grad or raw.is_cuda), _dtype_name(raw.dtype)
        )

    def fingerprint(self, tensor: Tensor) -> object:
        raw = tensor.raw_tensor
        if not isinstance(raw, torch.Tensor):
            return self.fingerprint(raw.inner)
        if raw.numel() > FEW_ELEMENTS:
            return super().fingerprint(tensor)
        # Unlike the numbers themselves, their bytes tell -0.0 from 0.0 and equal a NaN's. Version 2 of the
        # format is the last that does not depend on which objects are shared.
        return raw.dtype, raw.shape, marshal.dumps(raw.tolist(), 2)

    def synchronize(self) -> None:
        synchronize()

    def test_frame(self, plan: Json) -> TestFrame:
        options = {
            key for step in plan["statements"] if step["op"] in ("dim", "tensor") for key in step["kwargs"]
        }
        is_native_off = plan["setup"] == "native-off"
        return TestFrame(
            set_up=[*([native.HOLD_BACK] if is_native_off else []), "rf.select_backend_torch()"],
            helpers={"stored": STORED},
            own_process="the native extension cannot be unloaded" if is_native_off else "",
            is_plain=options.isdisjoint(("packed", "capacity")),
        )

    def test_lines(self, plan: Json, step: Json, lines: list[str]) -> list[str]:
        if plan["setup"] != "autocast" or not _is_forward(step["op"]):
            return lines
        return [f'with torch.autocast("cpu", torch.{AUTOCAST_DTYPE}):', *(f"    {line}" for line in lines)]


def _is_forward(op: str) -> bool:
    """PyTorch asks that autocast cover only the forward pass."""
    return op not in ("dim", "tensor", "gradient")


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


BACKEND = PyTorch()
