"""Writes a case as a pytest file, from the very calls that the adapter makes for it."""

import inspect
import re
from collections.abc import Callable
from typing import Any

from dimfuzz_worker import Call, Opaque
from dimfuzz_worker.interpreter import flatten
from dimfuzz_worker.pytest_source import Json, cells_of, ends_process, pytest_file, remarks_on, wanted

from . import compiling
from .compiler import Compiler
from .families.gradient import backward_twice, differentiate
from .recorder import Recorder
from .script import Expression, Script
from .step_function import StepFunction, has_function, record
from .tensor import Dim, Tensor

HELPERS = {
    "rows": '''
def rows(x):
    """The sequences as lists. Reads the buffer, so that no further op of a nested tensor is involved."""
    lengths = x.offsets().diff() if x.lengths() is None else x.lengths()
    return [x._values.narrow(x._ragged_idx - 1, *span).tolist() for span in zip(x.offsets(), lengths)]
''',
    "snapshot": """
def snapshot(x):
    return repr((x._values if x.is_nested else x).tolist())
""",
}
#: Helpers that the worker runs too.
SHARED = (
    backward_twice,
    compiling.compiled,
    compiling.call_after,
    compiling.other_lengths,
    compiling.resized,
    compiling.at_other_lengths,
    compiling.packed_at_other_lengths,
)


def write_test(plan: Json, call_eagerly: Callable[[Call], Any], compiler: Compiler | None) -> str:
    writer = _Writer(call_eagerly, compiler)
    for step in plan["statements"]:
        if not writer.add(step):
            break
    return pytest_file(
        plan["name"],
        writer.script.lines(),
        helpers=HELPERS | {helper.__name__: _source_of(helper) for helper in SHARED},
        description=plan["description"],
        own_process=ends_process(plan),
    )


def _source_of(helper: Callable[..., Any]) -> str:
    return re.sub(r" *# type: ignore.*", "", inspect.getsource(helper))


class _Writer:
    def __init__(self, call_eagerly: Callable[[Call], Any], compiler: Compiler | None) -> None:
        self.script = Script()
        self._call_eagerly = call_eagerly
        self._compiler = compiler
        self._recorder = Recorder()
        self._values: dict[str, Any] = {}
        self._expressions: dict[str, Expression] = {}

    def add(self, step: Json) -> bool:
        """Whether the test can go on. The adapter cannot, with the results of a step that failed."""
        if step["refused"] or step["op"] in ("drop", "collect"):
            return True
        watched = [self._expressions[name] for name in step["watched"] if name in self._expressions]
        snapshots = f"[{', '.join(['snapshot({})'] * len(watched))}]"
        if watched:
            self.script.add(Expression(f"before = {snapshots}", watched))
        self._recorder.raised, self._recorder.is_fatal = None, step["fatal"]
        results = None
        try:
            results = [] if step["op"] == "expect" else flatten(self._call(step))
        except Exception:
            if step["fails"] and not self._recorder.raised:
                raise
        if not step["fails"] and (results is None or self._recorder.raised):
            return True  # a crash later in the case has hidden that the target skips this step
        if results is None:  # the adapter needed more than the stand-in could give
            assert self._recorder.raised
            self.script.add(self._recorder.raised)
            return False
        for name, value in zip(step["results"], results, strict=True):
            self._values[name] = value.content if isinstance(value, Opaque) else value
            if isinstance(value, Tensor):
                self._expressions[name] = self._recorder.name(value.raw, name)
                if step["op"] != "tensor":  # literals come where they are first used, if at all
                    self.script.add(self._expressions[name])
        if watched:
            self.script.add(Expression(f"assert {snapshots} == before", watched))
        for name, value in zip(step["results"], results, strict=True):
            if step["fails"] and isinstance(value, Tensor) and value.ragged and not value.is_padded:
                layout = f"assert {{0}}.is_nested and {{0}}._ragged_idx == {value.dims.index(value.ragged)}"
                self.script.add(Expression(layout, [self._expressions[name]]))
        for claim in step["claims"]:
            if condition := self._condition(claim, step["claims"]):
                for remark in remarks_on(claim):
                    self.script.add(Expression(remark))
                self.script.add(Expression(f"assert {condition}", [self._expressions[claim["subject"]]]))
        return not step["fails"]

    def _call(self, step: Json) -> Any:
        args = self._resolve(step["args"])
        kwargs = {key: self._resolve(term) for key, term in step["kwargs"].items()}
        call = Call(step["op"], args, kwargs, step["results"])
        if self._compiler and has_function(call):
            try:
                function = record(self._call_eagerly, call, step["fatal"])
            except Exception:
                pass  # it raises before anything is compiled, so the test makes the eager call
            else:
                return self._call_compiled(self._compiler, function, step)
        with self._recorder.recording():
            if step["op"] == "gradient" and step["fails"]:
                # The adapter takes a missing gradient for zeros, which the test must not write down.
                y, x = args
                self._recorder.is_fatal = True  # so a stand-in takes the place of whatever it gives
                return Tensor(x.dims, differentiate(y, x, kwargs.get("seed")), is_padded=x.is_padded)
            return self._call_eagerly(call)

    def _call_compiled(self, compiler: Compiler, function: StepFunction, step: Json) -> Any:
        """The eager results of a step that fails stand in for the compiled ones."""
        results = function.results if step["fails"] else compiler.run(function)
        parts = [self._recorder.expression(raw) for raw in function.operands]
        operands = Expression(f"[{', '.join(['{}'] * len(parts))}]", parts, name="operands")
        for line in function.source:
            self.script.add(Expression(line))
        if step["fatal"]:  # the worker may have ended in its eager call
            self.script.add(Expression(f"{function.name}(*{{}})", [operands]))
        axis = function.packed_axis
        others = "at_other_lengths({0})" if axis is None else f"packed_at_other_lengths({{0}}, {axis})"
        form = f'call_after(compiled({function.name}, "{compiler.backend}"), {others}, {{0}})'
        whole = Expression(form, [operands])
        if results is None:
            self._recorder.raised = whole
            raise LookupError("the step has not returned")
        for place, output in enumerate(function.outputs):
            self._recorder.note(output.raw, Expression(f"{{}}[{place}]", [whole]))
        return results

    def _resolve(self, term: Any) -> Any:
        if isinstance(term, list):
            return [self._resolve(item) for item in term]
        if isinstance(term, dict):
            return float(term["float"]) if "float" in term else self._values[term["name"]]
        return term

    def _condition(self, claim: Json, claims: list[Json]) -> str | None:
        """With `{0}` for the subject. PyTorch has no dims, so claims about them show in shapes."""
        if claim["subject"] not in self._values:  # its step was skipped
            return None
        x = self._values[claim["subject"]]
        if claim["about"] == "dtype":
            return f"{{0}}.dtype == torch.{claim['dtype']}"
        if claim["about"] not in ("shape", "values"):
            return None
        dims = [self._values[name] for name in claim["dims"]]
        if set(dims) != set(x.dims) or len(claim["array"]["shape"]) != len(dims):
            return f"{{0}}.numel() == {len(claim['array']['cells'])}"
        axes = [dims.index(dim) for dim in x.dims]
        ragged = None if x.is_padded else x.ragged
        if claim["about"] == "shape":
            extents = ["ANY" if dims[axis] is ragged else str(claim["array"]["shape"][axis]) for axis in axes]
            return f"[{', '.join(extents)}] == list({{0}}.shape)"
        cells = cells_of(claim["array"]).transpose(axes)
        if ragged is None:
            return f"{{0}}.tolist() == {wanted(cells.tolist(), claim)}"
        inner = x.dims.index(ragged) - 1
        rows = [
            row.take(range(length), inner).tolist()
            for row, length in zip(cells, self._lengths(ragged, claims), strict=True)
        ]
        return f"rows({{0}}) == {wanted(rows, claim)}"

    def _lengths(self, ragged: Dim, claims: list[Json]) -> list[int]:
        """The right ones, for a dim that the step has just made."""
        for claim in claims:
            if claim["about"] == "sizes" and self._values[claim["subject"]] is ragged:
                return list(claim["array"]["cells"])
        return ragged.lengths
