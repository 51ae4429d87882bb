"""Writes a case as a pytest file for RETURNN."""

import re
from typing import Any

from dimfuzz_worker.pytest_source import Json, ends_process, listed, pytest_file, remarks_on, spelt

from .backends import Backend
from .backends.base import TestFrame
from .export_claims import HELPERS, condition, snapshot_of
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

#: For a test that shares its process. In older releases `_reset` does not apply the state that it restores.
FIXTURE = """\
@pytest.fixture(autouse=True)
def torch_backend():
    backend, behavior = global_backend.__class__, BehaviorVersion._get_state()
    BehaviorVersion._reset()
    {set_up}
    yield{tear_down}
    global_backend.__class__ = backend
    BehaviorVersion._reset(behavior)
    BehaviorVersion._handle_new_min_version()"""
#: For each storage option, what a test that has it must undo.
TEAR_DOWN = {
    "capacity": ["rf.set_static_traceable(False)"],
    "packed": [
        "rf._packed_backend.set_allowed_fallbacks(None)",
        "rf._packed_backend._layout_cache._lru_cache.cache_clear()",
    ],
}
EMPTY_CACHES = '''


@pytest.fixture(autouse=True)
def empty_caches(monkeypatch):
    """Positional encodings would otherwise carry over from one test to the next."""
    for name, value in vars(attention).items():
        if type(value).__name__ == "Cache":
            monkeypatch.setattr(attention, name, type(value)(128))'''
#: The ops that reach those caches.
CACHING_OPS = re.compile("positional_encoding|RelPos|RotaryPos|Transformer|Conformer")


def write_test(
    plan: Json, backend: Backend, families: Family, declared: dict[str, Any], behavior_version: int
) -> str:
    frame = backend.test_frame(plan)
    recorder = Recorder(plan, backend, families, declared)
    with recorder.recording():
        body = [line for step in plan["statements"] for line in _statement(step, recorder, backend, frame)]
    imports = {**recorder.imports, **IMPORTS, **frame.imports}
    set_up = [f"BehaviorVersion.set({behavior_version})", *frame.set_up]
    own_process = frame.own_process or ends_process(plan)
    return pytest_file(
        plan["name"],
        [*set_up, "", *body] if own_process else body,
        helpers={**LAYOUT_HELPERS, **recorder.helpers, **HELPERS, **frame.helpers},
        imports=dict(sorted(imports.items(), key=_import_order)),
        setup="" if own_process else _fixtures(set_up, recorder),
        description=plan["description"],
        own_process=own_process,
    )


def _fixtures(set_up: list[str], recorder: Recorder) -> str:
    tear_down = [line for option, lines in TEAR_DOWN.items() if recorder.has_option(option) for line in lines]
    fixture = FIXTURE.format(
        set_up="\n    ".join(set_up), tear_down="".join(f"\n    {line}" for line in tear_down)
    )
    uses_caches = any(CACHING_OPS.search(step["op"]) for step in recorder.plan["statements"])
    return fixture + (EMPTY_CACHES if uses_caches else "")


def _import_order(entry: tuple[str, str]) -> tuple[bool, str]:
    _, home = entry
    return not home.startswith("import "), home


def _statement(step: Json, recorder: Recorder, backend: Backend, frame: TestFrame) -> list[str]:
    if step["op"] == "drop":
        return [f"del {', '.join(map(spelt, step['args']))}"]
    if step["op"] == "collect":
        return ["gc.collect()"]
    lines = [] if step["op"] == "expect" else backend.test_lines(recorder.plan, step, recorder.lines(step))
    if step["refused"]:
        return ["with pytest.raises(Exception):", *(f"    {line}" for line in lines)]
    if step["fails"] and step["result_dims"] == [[]]:
        lines.append(f"assert isinstance({step['results'][0]}, Tensor)")  # and no bare number
    if step["watched"]:
        snapshots = listed(snapshot_of(name, frame.is_plain) for name in step["watched"])
        lines = [f"before = {snapshots}", *lines, f"assert {snapshots} == before"]
    for claim in step["claims"]:
        if (
            backend.storage.keeps_int32
            and step["op"].startswith("reduce")
            and claim["about"] == "dtype"
            and claim["dtype"] == "int64"
        ):
            lines.append(f'assert {claim["subject"]}.dtype in ("int32", "int64")')
            continue
        lines += [*remarks_on(claim), f"assert {condition(claim, frame.is_plain)}"]
    return lines
