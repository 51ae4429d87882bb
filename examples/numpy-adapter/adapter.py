"""Makes a target of padded.py:  dimfuzz fuzz --target "exec:python3 adapter.py" """

import inspect
from pathlib import Path
from typing import Any

import numpy as np
import padded
from dimfuzz_worker import Adapter, Call, TensorFields, Unsupported, serve
from dimfuzz_worker.literals import fill, lay_out

#: These have the names and parameters that `dimfuzz ops` lists, so they need no translation.
OPS = ("tanh", "cumsum", "reduce_sum", "softmax")


def tensor(dims: list[padded.Dim], dtype: str, values: Any, **options: Any) -> padded.Batch:
    """Stores the values as the case asks: in its axis order, with its strides and its junk as padding."""
    pad, order = options.get("pad", 0), options.get("order") or dims
    array = np.full([dim.extent for dim in dims], pad, dtype)
    fill(array, values)
    array = array.transpose([dims.index(dim) for dim in order])
    return padded.Batch(order, lay_out(array, options.get("strides", "contiguous"), pad))


class Padded(Adapter):
    library = "padded"
    version = "1.0"
    package = Path(padded.__file__).parent

    def parameters(self, op: str, wanted: list[str]) -> list[str] | None:
        if op in ("dim", "tensor"):
            return [name for name in wanted if name not in ("sparse_dim", "feature_dim")]
        return list(inspect.signature(getattr(padded, op)).parameters) if op in OPS else None

    def call(self, call: Call) -> Any:
        if call.op == "dim":
            return padded.Dim(call.args[0])
        if call.op == "tensor":
            return tensor(*call.args, **call.kwargs)
        if call.op not in OPS:
            raise Unsupported(f"the library has no {call.op}")
        return getattr(padded, call.op)(*call.args, **call.kwargs)

    def is_dim(self, value: Any) -> bool:
        return isinstance(value, padded.Dim)

    def fields(self, value: Any) -> TensorFields | None:
        if not isinstance(value, padded.Batch):
            return None
        return TensorFields(value.dims, str(value.array.dtype), value.array)

    def known_sizes(self, dim: Any) -> Any:
        return dim.size


if __name__ == "__main__":
    serve(Padded)
