"""Writes a case as a pytest file for RETURNN."""

from typing import Any

from dimfuzz_worker.pytest_source import Json, cells_of, listed, pytest_file, spelt, wanted
from returnn.util.basic import BehaviorVersion

from .spelling import HOMES, Speller

IMPORTS = {
    "rf": "import returnn.frontend as rf",
    "_native": "returnn.frontend",
    **{name: f"returnn.frontend.{home}" for name, home in HOMES.items()},
    **dict.fromkeys(("Dim", "Tensor", "single_step_dim"), "returnn.tensor"),
    "BehaviorVersion": "returnn.util.basic",
}

NATIVE_OFF = """\
# This tests the pure Python code. The native extension cannot be unloaded, so run this file alone.
_native._is_set_up = _native._is_set_up_torch = True
"""

HELPERS = {
    "column_major": """
def column_major(raw):
    backwards = list(reversed(range(raw.ndim)))
    return raw.permute(backwards).contiguous().permute(backwards)
""",
    "gapped": """
def gapped(raw, pad):
    return torch.stack([torch.full_like(raw, pad), raw], -1)[..., 1]
""",
    "relabelled": """
def relabelled(x, old, new):
    return Tensor(x.name, [new if dim == old else dim for dim in x.dims], x.dtype, raw_tensor=x.raw_tensor)
""",
    "load": """
def load(module, values):
    for name, parameter in module.named_parameters():
        parameter.raw_tensor.detach().copy_(torch.tensor(values[name]))
""",
    "snapshot": """
def snapshot(x):
    x = x.get_size_tensor() if isinstance(x, Dim) else x
    return repr([x.dims, x.dtype, x.sparse_dim, x.feature_dim, x.raw_tensor.tolist()])
""",
    "split_complex": """
def split_complex(x, *dims):
    real, imag = x.raw_tensor.real, x.raw_tensor.imag
    dtype = str(real.dtype).removeprefix("torch.")
    parts = [Tensor("part", x.dims, dtype, feature_dim=x.feature_dim, raw_tensor=raw) for raw in (real, imag)]
    return *parts, *dims
""",
    "scan_with": """
def scan_with(body, initial, **options):
    def step(x, state):
        new_state = body(state, x)
        new_state.feature_dim = state.feature_dim
        return new_state, new_state

    return rf.scan(initial=initial, ys=initial.copy_template(), body=step, **options)[:2]
""",
    "gradient": '''
def gradient(y, x, seed=1):
    """Of the sum of `y * seed`, without the padding of `y`."""
    weights = torch.ones_like(y.raw_tensor)
    weights *= seed.copy_compatible_to_dims_raw(y.dims).detach() if isinstance(seed, Tensor) else seed
    for dim, extent in zip(y.dims, weights.shape):
        sizes = dim.get_size_tensor()
        if sizes.dims and set(sizes.dims) <= set(y.dims):
            places = torch.arange(extent).view([extent if other == dim else 1 for other in y.dims])
            weights = weights.where(places < sizes.copy_compatible_to_dims_raw(y.dims), 0)
    raw = torch.zeros_like(x.raw_tensor)
    if y.raw_tensor.requires_grad:
        options = {"retain_graph": True, "materialize_grads": True}
        [raw] = torch.autograd.grad(y.raw_tensor, x.raw_tensor, weights, **options)
    return Tensor("gradient", x.dims, x.dtype, raw_tensor=raw)
''',
}


def write_test(plan: Json, declared: dict[str, Any]) -> str:
    speller = Speller(declared)
    body = [line for step in plan["statements"] for line in _statement(step, speller)]
    setup = (NATIVE_OFF if plan["setup"] == "native-off" else "") + (
        f"BehaviorVersion.set_min_behavior_version({BehaviorVersion.get()})\nrf.select_backend_torch()"
    )
    return pytest_file(plan["name"], body, helpers=HELPERS, imports=IMPORTS, setup=setup)


def _statement(step: Json, speller: Speller) -> list[str]:
    if step["op"] == "drop":
        return [f"del {', '.join(map(spelt, step['args']))}"]
    if step["op"] == "collect":
        return ["gc.collect()"]
    lines = [] if step["op"] == "expect" else speller.lines(step)
    if step["refused"]:
        return ["with pytest.raises(Exception):", *(f"    {line}" for line in lines)]
    if step["fails"] and step["result_dims"] == [[]]:
        lines.append(f"assert isinstance({step['results'][0]}, Tensor)")  # and no bare number
    if step["watched"]:
        snapshots = listed(f"snapshot({name})" for name in step["watched"])
        lines = [f"before = {snapshots}", *lines, f"assert {snapshots} == before"]
    return [*lines, *(f"assert {_condition(claim)}" for claim in step["claims"])]


def _condition(claim: Json) -> str:
    x, dims, shape = claim["subject"], claim["dims"], claim["array"]["shape"]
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
            return _condition(claim | {"about": "sizes", "subject": f"{x}.sparse_dim"})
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
