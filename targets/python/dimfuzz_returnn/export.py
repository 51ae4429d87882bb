"""Writes a case as a pytest file for RETURNN."""

import re
from typing import Any

from dimfuzz_worker.pytest_source import (
    Json,
    cells_of,
    ends_process,
    listed,
    pytest_file,
    remarks_on,
    spelt,
    wanted,
)

from .backend import BEHAVIOR_VERSION
from .family import Family
from .literals import LAYOUT_HELPERS
from .recorder import Recorder

IMPORTS = {
    "rf": "import returnn.frontend as rf",
    **dict.fromkeys(("_native", "attention"), "returnn.frontend"),
    "global_backend": "returnn.frontend._backend",
    **dict.fromkeys(("Dim", "Tensor", "single_step_dim"), "returnn.tensor"),
    "BehaviorVersion": "returnn.util.basic",
}

SET_UP = [f"BehaviorVersion.set({BEHAVIOR_VERSION})", "rf.select_backend_torch()"]
NATIVE_OFF = "_native._is_set_up = _native._is_set_up_torch = True  # so the pure Python code runs"
#: For a test that shares its process. In older releases `_reset` does not apply the state that it restores.
FIXTURE = f"""\
@pytest.fixture(autouse=True)
def torch_backend():
    backend, behavior = global_backend.__class__, BehaviorVersion._get_state()
    BehaviorVersion._reset()
    {SET_UP[0]}
    {SET_UP[1]}
    yield
    global_backend.__class__ = backend
    BehaviorVersion._reset(behavior)
    BehaviorVersion._handle_new_min_version()"""
EMPTY_CACHES = '''


@pytest.fixture(autouse=True)
def empty_caches(monkeypatch):
    """Positional encodings would otherwise carry over from one test to the next."""
    for name, value in vars(attention).items():
        if type(value).__name__ == "Cache":
            monkeypatch.setattr(attention, name, type(value)(128))'''
#: The ops that reach those caches.
CACHING_OPS = re.compile("positional_encoding|RelPos|RotaryPos|Transformer|Conformer")

HELPERS = {
    "snapshot": """
def snapshot(x):
    x = x.get_size_tensor() if isinstance(x, Dim) else x
    return repr([x.dims, x.dtype, x.sparse_dim, x.feature_dim, x.raw_tensor.tolist()])
""",
}


def write_test(plan: Json, families: Family, declared: dict[str, Any]) -> str:
    recorder = Recorder(families, declared)
    with recorder.recording():
        body = [line for step in plan["statements"] for line in _statement(step, recorder)]
    imports = IMPORTS | {name: home for name, home in recorder.imports.items() if name not in IMPORTS}
    is_native_off = plan["setup"] == "native-off"
    own_process = "the native extension cannot be unloaded" if is_native_off else ends_process(plan)
    if own_process:
        body = [*([NATIVE_OFF] if is_native_off else []), *SET_UP, "", *body]
    uses_caches = any(CACHING_OPS.search(step["op"]) for step in plan["statements"])
    return pytest_file(
        plan["name"],
        body,
        helpers=LAYOUT_HELPERS | recorder.helpers | HELPERS,
        imports=dict(sorted(imports.items(), key=_import_order)),
        setup="" if own_process else FIXTURE + (EMPTY_CACHES if uses_caches else ""),
        description=plan["description"],
        own_process=own_process,
    )


def _import_order(entry: tuple[str, str]) -> tuple[bool, str]:
    _, home = entry
    return not home.startswith("import "), home


def _statement(step: Json, recorder: Recorder) -> list[str]:
    if step["op"] == "drop":
        return [f"del {', '.join(map(spelt, step['args']))}"]
    if step["op"] == "collect":
        return ["gc.collect()"]
    lines = [] if step["op"] == "expect" else recorder.lines(step)
    if step["refused"]:
        return ["with pytest.raises(Exception):", *(f"    {line}" for line in lines)]
    if step["fails"] and step["result_dims"] == [[]]:
        lines.append(f"assert isinstance({step['results'][0]}, Tensor)")  # and no bare number
    if step["watched"]:
        snapshots = listed(f"snapshot({name})" for name in step["watched"])
        lines = [f"before = {snapshots}", *lines, f"assert {snapshots} == before"]
    for claim in step["claims"]:
        lines += [*remarks_on(claim), f"assert {_condition(claim)}"]
    return lines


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
