"""Puts steps to PyTorch's jagged tensors as a user would write them. It never works around a bug."""

import functools
import inspect
import logging
import warnings
from pathlib import Path
from types import FrameType
from typing import Any

import torch
from dimfuzz_worker import Adapter, Call, Refusal, Storage, StorageOption, TensorFields, Unsupported
from dimfuzz_worker.function_names import function_name
from dimfuzz_worker.torch_device import DEVICE, prepare_device, synchronize
from numpy.typing import NDArray

from .buffers import packed_axis, spans_of, unpack
from .compiler import MODULES, Compiler
from .export import write_test
from .family import load_families
from .step_function import has_function, record
from .tensor import Dim, Tensor, tensors_in

#: How any op may decline in the forward pass.
REFUSALS = (
    ("NotImplementedError", "aten.", "PyTorch has no jagged kernel for this form"),
    ("RuntimeError", "not supported for NestedTensor on dim=0", "the op does not act on the batch"),
    ("RuntimeError", "not supported for NestedTensor on ragged dim", "the op does not act on a ragged dim"),
    ("ValueError", "to be a contiguous jagged layout", "the op takes no transposed tensor or holes"),
)


class TorchNested(Adapter):
    library = "torch-nested"
    version = str(torch.__version__)
    #: Only this part, so that a native exception is blamed on the op and not on whichever wrapper led there.
    package = Path(torch.nested.__file__).parent
    runtime = (Path(torch.__file__).parent,)
    storage = Storage(
        options=[
            StorageOption("jagged", "dim", ["list", "lengths"] * 2 + ["narrow", "narrow_end"], "ragged"),
            StorageOption("max_seqlen", "tensor", [True], "ragged"),
            StorageOption("leading_ones", "tensor", [True], "dense"),
            StorageOption("backward", "tensor", ["twice", "create_graph"], one_case_in=4),
        ],
        lacks=["nested", "dynamic", "partial", "name", "kind", "feature_dim", "dead-dim"],
        max_ragged_dims=1,
        is_ragged_only=True,
        is_batch_first=True,
        has_named_dims=False,
    )

    def __init__(self, backend: str | None = None) -> None:
        """`backend` is one of `torch.compile`. Without it, steps run eagerly."""
        prepare_device()
        families = load_families()
        self._ops = {op: run for family in families for op, run in family.ops.items()}
        self._parameters = {op: inspect.signature(run).parameters for op, run in self._ops.items()}
        self.refusals = [
            Refusal(op, *refusal)
            for family in families
            for op in family.ops
            # The backward pass has no excuse for calling an op in a form that the op declines.
            for refusal in (*family.refusals, *(() if op == "gradient" else REFUSALS))
        ]
        warnings.simplefilter("ignore")
        logging.disable(logging.WARNING)
        _import_lazy_modules()
        self._compiler = Compiler(backend) if backend else None
        if self._compiler:
            self._compiler.warm_up()

    def parameters(self, op: str, wanted: list[str]) -> list[str] | None:
        if op == "tensor":  # results carry neither, and the reference keeps track of them
            return [name for name in wanted if name not in ("sparse_dim", "feature_dim")]
        return [name for name in wanted if name in self._parameters[op]] if op in self._ops else None

    def call(self, call: Call) -> Any:
        if self._compiler and has_function(call):
            return self._compiler.run(record(self._call_eagerly, call))
        return self._call_eagerly(call)

    def _call_eagerly(self, call: Call) -> Any:
        if call.op not in self._ops or not call.kwargs.keys() <= self._parameters[call.op].keys():
            raise Unsupported(f"jagged tensors offer no such {call.op}")
        if call.op != "gradient" and any(
            x.is_padded for x in tensors_in([*call.args, *call.kwargs.values()])
        ):
            raise Unsupported("an operand that has left the jagged layout")
        return self._ops[call.op](*call.args, **call.kwargs)

    def checked_op(self, frame: FrameType) -> str | None:
        if self._compiler and frame.f_globals.get("__name__", "").startswith(MODULES):
            # A fault of the compiler is one finding, whichever op it compiles.
            return function_name(frame.f_code)
        if frame.f_code.co_name != "check_schema":
            return None
        # The kernel, such as `squeeze_dim`.
        return str(getattr(frame.f_locals.get("func"), "__name__", ""))

    def is_dim(self, value: Any) -> bool:
        return isinstance(value, Dim)

    def fields(self, value: Any) -> TensorFields | None:
        if not isinstance(value, Tensor):
            return None
        raw = value.raw
        # Each attribute would otherwise go through the nested tensor's slow dispatch.
        with torch._C.DisableTorchFunctionSubclass():
            array: NDArray[Any] = unpack(raw) if raw.is_nested else raw.numpy(force=True)
            return TensorFields(value.dims, _dtype_name(array.dtype) + _misfit(value), array)

    def known_sizes(self, dim: Any) -> Any:
        return dim.sizes or dim.largest

    def write_test(self, plan: dict[str, Any]) -> str:
        return write_test(plan, self._call_eagerly, self._compiler)

    def set_up(self, setup: str) -> None:
        if DEVICE != "cpu":
            torch.set_default_device(DEVICE)

    def synchronize(self) -> None:
        synchronize()


# NumPy is slow to name a dtype.
_dtype_name = functools.cache(str)


def _misfit(x: Tensor) -> str:
    """What the padded array would hide. Appended to the dtype, it makes the harness report the step."""
    ragged = None if x.is_padded else x.ragged
    if not x.raw.is_nested:
        return " (dense)" if ragged else ""
    axis, lengths = packed_axis(x.raw) + 1, spans_of(x.raw).lengths
    if ragged and x.dims.index(ragged) == axis and ragged.lengths == lengths:
        return ""
    return f" (with lengths {lengths} along axis {axis})"


def _import_lazy_modules() -> None:
    """They take seconds, which each fork would otherwise spend again."""
    x = torch.nested.nested_tensor([torch.ones(1)], layout=torch.jagged)
    torch.nested.nested_tensor_from_jagged(x.values(), x.offsets()).exp()
