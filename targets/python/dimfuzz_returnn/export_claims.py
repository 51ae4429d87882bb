"""The assertions of an exported test. `is_plain` is that of its `TestFrame`."""

from dimfuzz_worker.pytest_source import Json, cells_of, listed, spelt, wanted

HELPERS = {
    "snapshot": """
def snapshot(x):
    x = x.get_size_tensor() if isinstance(x, Dim) else x
    return repr([x.dims, x.dtype, x.sparse_dim, x.feature_dim, x.raw_tensor.tolist()])
""",
    "stored_snapshot": """
def stored_snapshot(x):
    x = x.get_size_tensor() if isinstance(x, Dim) else x
    return repr([x.dims, x.dtype, x.sparse_dim, x.feature_dim, stored(x)[1].tolist()])
""",
    "dim_value": """
def dim_value(dim):
    return dim.get_dim_value()
""",
    "extent": """
def extent(dim, largest):
    return max(largest, dim.get_dim_value() if dim.size is None and dim.capacity is not None else 0)
""",
    "extents": """
def extents(x):
    dims, array = stored(x)
    return dict(zip(dims, array.shape))
""",
    "cells": '''
def cells(x, dims, shape):
    """Nested in the order of `dims`, without any spare capacity. It repeats along a dim that `x` lacks."""
    own, array = stored(x)

    def below(at):
        if len(at) < len(dims):
            return [below([*at, index]) for index in range(shape[len(at)])]
        return array[tuple(at[dims.index(dim)] if dim in dims else 0 for dim in own)].item()

    return below([])
''',
}


def snapshot_of(name: str, is_plain: bool) -> str:
    return f"snapshot({name})" if is_plain else f"stored_snapshot({name})"


def condition(claim: Json, is_plain: bool) -> str:
    x, dims, shape = claim["subject"], claim["dims"], claim["array"]["shape"]
    if not is_plain and (through_helpers := _through_helpers(claim)):
        return through_helpers
    match claim["about"]:
        case "dims":
            return f"set({x}.dims) == {{{', '.join(dims)}}}" if dims else f"not {x}.dims"
        case "shape":
            extents = ", ".join(f"{dim}: {extent}" for dim, extent in zip(dims, shape, strict=True))
            return f"dict(zip({x}.dims, {x}.raw_tensor.shape)) == {{{extents}}}"
        case "dtype":
            return f'({x}.dtype, {x}.raw_tensor.dtype) == ("{claim["dtype"]}", torch.{claim["dtype"]})'
        case "values":
            ordered = f"{x}.copy_transpose({listed(dims)})" if len(dims) > 1 else x
            return f"{ordered}.raw_tensor.tolist() == {wanted(cells_of(claim['array']).tolist(), claim)}"
        case "sizes":
            # A library may keep one size where all rows have the same.
            raw = f"copy_compatible_to_dims_raw({listed(dims)}).expand({shape})" if dims else "raw_tensor"
            return f"{x}.get_size_tensor().{raw}.tolist() == {spelt(cells_of(claim['array']).tolist())}"
        case "sparse_sizes":
            return condition(claim | {"about": "sizes", "subject": f"{x}.sparse_dim"}, is_plain)
        case "sparse_dim" | "feature_dim":
            return f"{x}.{claim['about']} " + (f"== {dims[0]}" if dims else "is None")
        case "open_sparse_dim":
            return f"{x}.sparse_dim in (None, {dims[0]})"
        case "own_feature_dim":
            return f"{x}.feature_dim is None or {x}.feature_dim in {x}.dims"
        case "largest":
            return f"{x}.get_dim_value() == {claim['array']['cells'][0]}"
        case "same_dim":
            return f"{x} == {dims[0]}"
        case _:
            return f"{x} not in {listed(dims)}"


def _through_helpers(claim: Json) -> str | None:
    """None for a claim that does not read a raw tensor."""
    x, dims, shape = claim["subject"], claim["dims"], claim["array"]["shape"]
    match claim["about"]:
        case "shape":
            extents = ", ".join(
                f"{dim}: extent({dim}, {size})" for dim, size in zip(dims, shape, strict=True)
            )
            return f"extents({x}) == {{{extents}}}"
        case "dtype":
            return f'{x}.dtype == {x}._raw_backend.get_dtype_name_raw({x}.raw_tensor) == "{claim["dtype"]}"'
        case "values":
            return (
                f"cells({x}, {listed(dims)}, {shape}) == {wanted(cells_of(claim['array']).tolist(), claim)}"
            )
        case "sizes":
            sizes = spelt(cells_of(claim["array"]).tolist())
            return f"cells({x}.get_size_tensor(), {listed(dims)}, {shape}) == {sizes}"
        case "largest":
            return f"dim_value({x}) == extent({x}, {claim['array']['cells'][0]})"
        case _:
            return None
