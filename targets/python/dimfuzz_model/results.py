"""Finds the tensors in what a model or a layer returns."""

import dataclasses
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import torch

#: By their paths, such as `result[0].logits`.
Results = dict[str, torch.Tensor]
WHOLE = "result"


def leaves(value: object, path: str = WHOLE) -> Iterator[tuple[str, Any]]:
    if isinstance(value, torch.Tensor):
        yield path, value
    elif isinstance(value, Mapping):
        for key, item in value.items():
            yield from leaves(item, f"{path}[{key!r}]")
    elif isinstance(value, (tuple, list)) and not _is_list_of_numbers(value):
        for index, item in enumerate(value):
            yield from leaves(item, f"{path}[{index}]")
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        for field in dataclasses.fields(value):
            yield from leaves(getattr(value, field.name, None), f"{path}.{field.name}")
    elif value is not None:
        yield path, value


def results_in(value: object, batch_size: int) -> tuple[Results, list[str]]:
    """Copies of a model's results, and words for those that cannot be compared."""
    results: Results = {}
    others = []
    for path, leaf in leaves(value):
        if _is_returnn(leaf, "Tensor"):
            results[path] = _with_batch_first(leaf, batch_size)
            results |= _sizes_of(
                {f"{path}.dims[{axis}]": dim for axis, dim in enumerate(leaf.dims)}, batch_size
            )
        elif _is_returnn(leaf, "Dim"):
            results |= _sizes_of({path: leaf}, batch_size)
        elif isinstance(leaf, torch.Tensor):
            results[path] = torch.nested.to_padded_tensor(leaf, 0) if leaf.is_nested else leaf.to_dense()
        elif _is_list_of_numbers(leaf):
            results[path] = torch.tensor(leaf)
        elif type(leaf).__module__ == "numpy" and leaf.dtype.kind in "biufc":
            results[path] = torch.tensor(leaf.copy())  # PyTorch takes no negative strides
        else:
            others.append(f"{path} ({type(leaf).__name__})")
    # A model may return a buffer that its next call overwrites.
    return {path: _comparable(tensor).clone() for path, tensor in results.items()}, others


def shapes_of(results: Results) -> dict[str, list[int]]:
    return {path: list(result.shape) for path, result in results.items()}


def tensors_in(value: object) -> list[torch.Tensor]:
    """The plain tensors that pass between layers, as they are."""
    raw = (leaf.raw_tensor if _is_returnn(leaf, "Tensor") else leaf for _, leaf in leaves(value))
    return [leaf for leaf in raw if is_plain(leaf) and not leaf.is_complex()]


def is_plain(value: Any) -> bool:
    is_tensor = type(value) in (torch.Tensor, torch.nn.Parameter)
    return is_tensor and value.layout == torch.strided and not (value.is_nested or value.is_quantized)


def _comparable(tensor: torch.Tensor) -> torch.Tensor:
    if tensor.is_complex():
        return torch.view_as_real(tensor.resolve_conj())
    # PyTorch has no arithmetic for float8.
    return tensor.bfloat16() if tensor.is_floating_point() and tensor.element_size() == 1 else tensor


def _is_list_of_numbers(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, (int, float)) for item in value)


def _is_returnn(value: object, class_name: str) -> bool:
    module = sys.modules.get("returnn.tensor")
    return module is not None and isinstance(value, getattr(module, class_name))


def _sizes_of(dims: Mapping[str, Any], batch_size: int) -> Results:
    sizes = {path: dim.get_size_tensor() for path, dim in dims.items() if dim.dimension is None}
    return {path: _with_batch_first(size, batch_size) for path, size in sizes.items() if size.dims}


def _with_batch_first(tensor: Any, batch_size: int) -> torch.Tensor:
    """The axes of a RETURNN tensor are in any order."""
    rows = [row for dim in tensor.dims if dim.dyn_size_ext is not None for row in dim.dyn_size_ext.dims]
    raw = tensor.raw_tensor

    def likeness(axis: int) -> tuple[bool, ...]:
        dim = tensor.dims[axis]
        return raw.shape[axis] == batch_size, dim in rows, dim.is_batch_dim(), "batch" in (dim.name or "")

    return raw.movedim(max(range(raw.ndim), key=likeness), 0) if raw.ndim > 0 else raw
