"""Makes a step a function of raw tensors, which is what `jax.jit`, `jax.vjp` and ONNX's exporter take.

The step keeps its own tensors and dims, since RETURNN compares dims by identity. Only their raw tensors are
swapped, as RETURNN's engines do between one batch and the next.
"""

import dataclasses
import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import returnn.frontend as rf
from dimfuzz_worker import Call
from dimfuzz_worker.interpreter import flatten
from dimfuzz_worker.pytest_source import Json, listed
from returnn.tensor import Dim, Tensor

from .families.module import LAYERS, MODELS, SELF_ATTENTIONS
from .helper_source import helper_sources
from .marks import helper

#: Users make their inputs, parameters and modules before they trace, and pickle only what has values.
UNTRACED_OPS = frozenset(
    ("dim", "tensor", "gradient", "pickle", "deepcopy", "assign", "assign_add", "assign_key")
) | {*LAYERS, *SELF_ATTENTIONS, *MODELS}
IMPORTS = {"dataclasses": "import dataclasses"}


@helper
def traced(step: Callable[[], Any], operands: Any, run: Callable[..., Sequence[Any]]) -> Any:
    """The step's result. `run(function, inputs)` gives what `function` does for their raw tensors."""
    inputs = held_tensors(operands)
    own = [x.raw_tensor for x in inputs]
    result, outputs = None, []

    def function(*raws: Any) -> list[Any]:
        nonlocal result, outputs
        forget_computed(operands)
        put_raws(inputs, raws)
        given = dict(zip(map(id, inputs), raws, strict=True))
        result = step()
        for dim in parts_of(result):
            if isinstance(dim, Dim):
                dim.complete_dyn_size()
        forget_computed([operands, result])
        wanted = set(map(id, parts_of([operands, result])))
        made = [x for x in held_tensors([operands, result]) if x.raw_tensor is not given.get(id(x))]
        outputs = [x for x in made if id(x) in wanted]
        # What is left are the sizes of dims that RETURNN has only cached. It computes them again on demand.
        put_raws([x for x in made if id(x) not in wanted], [None] * (len(made) - len(outputs)))
        return [x.raw_tensor for x in outputs]

    restore = saved_state(operands)
    try:
        computed = run(function, inputs)
    except BaseException:
        restore()
        raise
    put_raws(inputs, own)
    put_raws(outputs, computed)
    return result


@helper
def parts_of(value: Any, with_cached: bool = False) -> list[Any]:
    """The tensors and dims that it holds or derives from, and if asked those that derive from these."""
    found, waiting = {}, [value]
    while waiting:
        part = waiting.pop()
        if id(part) in found:
            continue
        found[id(part)] = part
        if isinstance(part, Tensor):
            waiting += [*part.dims, part.sparse_dim]
        elif isinstance(part, Dim):
            waiting += [part.dyn_size_ext, part._dyn_size_max_value]
            if extra := part._extra:
                waiting += [extra.same_as, extra.copy_same_as, extra.derived_from_tag]
                waiting += extra.derived_from_op.inputs if extra.derived_from_op else []
                waiting += extra.cache_dim_math.values() if with_cached else []
        elif isinstance(part, (list, tuple)):
            waiting += part
        elif isinstance(part, dict):
            waiting += [*part, *part.values()]
        elif isinstance(part, rf.Module) or dataclasses.is_dataclass(part):
            waiting += vars(part).values()
    return [part for part in found.values() if isinstance(part, (Tensor, Dim))]


@helper
def held_tensors(value: Any) -> list[Tensor]:
    """All that a step on it might read. One that were left out would become a constant of the trace."""
    return [x for x in parts_of(value, True) if isinstance(x, Tensor) and x.raw_tensor is not None]


@helper
def put_raws(tensors: Sequence[Tensor], raws: Sequence[Any]) -> None:
    """Unchecked, so that a wrong shape or dtype shows in the result."""
    for x, raw in zip(tensors, raws, strict=True):
        x._raw_tensor = raw


@helper
def forget_computed(value: Any) -> None:
    """Masks and the like must neither enter a trace as constants nor outlive it."""
    for dim in parts_of(value, True):
        if isinstance(dim, Dim) and dim._extra:
            dim._extra.cache_dyn_size_ext_dev.clear()
            dim._extra.cache_seq_mask.clear()
    for cache in vars(rf.attention).values():
        if type(cache).__name__ == "Cache":
            cache._lru_cache.cache_clear()


@helper
def saved_state(value: Any) -> Callable[[], None]:
    """A function that undoes what a step has done to its operands since."""
    parts = parts_of(value, True)
    slots = [
        (part, slot, getattr(part, slot))
        for part in parts
        for slot in (Dim.__slots__ if isinstance(part, Dim) else ["_raw_tensor"])
    ]
    extras = [
        (dim._extra, dict(vars(dim._extra)), list(dim._extra.cache_dim_math.items()))
        for dim in parts
        if isinstance(dim, Dim) and dim._extra
    ]

    def restore() -> None:
        for part, slot, content in slots:
            setattr(part, slot, content)
        for extra, fields, _ in extras:
            vars(extra).update(fields)
        for extra, _, cached in extras:
            extra.cache_dim_math.clear()
            for key, dim in cached:
                extra.cache_dim_math[key] = dim
        forget_computed(value)

    return restore


def operands_of(call: Call) -> list[Any]:
    return [call.args, list(call.kwargs.values())]


def step_of(call: Call, put: Callable[[Call], Any]) -> Callable[[], Any]:
    """It can run several times, though a family may change the keywords that it is given."""
    return lambda: put(call._replace(kwargs=dict(call.kwargs)))


def traced_lines(runner: str, step: Json, lines: list[str], *more: str) -> list[str]:
    """For an exported test: `runner(step, operands, *more)` runs the lines, and gives their results."""
    terms = flatten([step["args"], list(step["kwargs"].values())])
    operands = dict.fromkeys(term["name"] for term in terms if isinstance(term, dict) and "name" in term)
    call = f"{runner}({', '.join(['traced_step', listed(operands), *more])})"
    results = "" if step["refused"] else ", ".join(step["results"])
    body = [*lines, f"return {results}"] if results else lines
    indented = [textwrap.indent(line, "    ") for line in body]
    return ["", "def traced_step():", *indented, "", f"{results} = {call}" if results else call]


def sources_of(helpers: Iterable[Callable[..., Any]]) -> dict[str, str]:
    """For a `TestFrame`: of these, of this file's helpers, and of the helpers that they call."""
    return {
        name: source
        for function in (traced, *helpers)
        for name, source in helper_sources(function, function.__globals__).items()
    }
