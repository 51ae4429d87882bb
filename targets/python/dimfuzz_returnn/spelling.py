"""How a user of RETURNN writes each step. It follows the wrappers in `families/`."""

from collections.abc import Iterator
from typing import Any

import returnn.frontend as rf
from dimfuzz_worker.pytest_source import Json, Source, called, cells_of, spelt

from .families import module as modules

OPERATORS = {
    "dim_add": "{} + {}",
    "dim_sub": "{} - {}",
    "dim_mul": "{} * {}",
    "dim_floordiv": "{} // {}",
    "dim_div_right": "{} / {}",
    "feature_dim_of": "{}.feature_dim",
}
METHODS = {
    "size_of": "get_size_tensor",
    "dim_ceildiv": "ceildiv_right",
    "dim_sub_left": "sub_left",
    "dim_div_left": "div_left",
    "dim_ceildiv_left": "ceildiv_left",
    "copy_masked": "copy_masked",
    "initial_state": "default_initial_state",
    "transform_encoder": "transform_encoder",
}
#: Ops that may return a bare number, where a case has a tensor without dims.
NUMBER_RESULTS = ("num_elements_of_shape", "opt_logical_and", "opt_logical_or", "maximum", "minimum")
#: Ops that return a tensor and a list of dims.
DIM_LISTS = ("pad", "conv", "transposed_conv", "pool", "max_pool", "pool2d", "pool3d")
#: Where the names are that `returnn.frontend` does not import itself.
HOMES = {
    "TransformerEncoder": "encoder.transformer",
    "TransformerDecoder": "decoder.transformer",
    "FeedForward": "decoder.transformer",
    "FeedForwardGated": "decoder.transformer",
    "ConformerEncoder": "encoder.conformer",
    "ConformerConvSubsample": "encoder.conformer",
    **{f"{op}_nested": "nested" for op in ("mask", "gather", "masked_select", "masked_scatter")},
}


class Speller:
    """Takes the statements of one test in turn."""

    def __init__(self, declared: dict[str, Any]) -> None:
        self._declared = declared
        self._dims_of: dict[str, list[str]] = {}

    def lines(self, step: Json) -> list[str]:
        self._dims_of.update(zip(step["results"], step["result_dims"], strict=False))
        op, kwargs = step["op"], dict(step["kwargs"])
        before = self._name_channels(kwargs) if op in ("conv", "transposed_conv") else []
        parameters = kwargs.pop("parameters", None)
        call = self._call(step, kwargs)
        if step["refused"]:
            # RETURNN computes the sizes of some dims only when it is asked for them.
            is_lazy = op.startswith("dim_")
            return [*before, f"({call}).get_size_tensor()" if is_lazy else call]
        if step["result_dims"] == [[]] and (op in NUMBER_RESULTS or op.startswith("calc_")):
            call = f"rf.convert_to_tensor({call})"
        return [*before, f"{_targets(step)} = {call}", *_loading(step["results"][0], parameters)]

    def _call(self, step: Json, kwargs: Json) -> str:
        op, args = step["op"], step["args"]
        if op in ("dim", "tensor"):
            return _dim(step) if op == "dim" else _tensor(step)
        if op in OPERATORS:
            return OPERATORS[op].format(*map(spelt, args))
        if op in METHODS:
            return called(f"{spelt(args[0])}.{METHODS[op]}", *args[1:], **kwargs)
        if op == "call":
            return called(spelt(args[0]), args[1], **modules.given_to_call(kwargs))
        if op in ("gradient", "scan"):
            body = {"body": _function(kwargs["body"])} if op == "scan" else {}
            return called("scan_with" if body else op, *args, **kwargs | body)
        if op == "gating":
            kwargs |= {key: _function(name) for key, name in kwargs.items() if key.endswith("_func")}
        if op in ("mask_nested", "masked_select_nested", "masked_scatter_nested"):
            kwargs["mask_cpu"] = kwargs["mask"]
        if kwargs.get("dim_map"):
            kwargs["dim_map"] = called("dict", kwargs["dim_map"])
        if op[0].isupper():
            kwargs.pop("seed", None)
        if op in modules.MODELS:
            kwargs = self._model_options(op, args[0], kwargs)
        call = called(_function(op), *args, **kwargs)
        return f"split_complex(*{call})" if op == "stft" else call

    def _model_options(self, op: str, in_dim: Json, kwargs: Json) -> Json:
        def subsampling() -> Source:
            channels = [called("Dim", 2, name="channels")]
            return called("ConformerConvSubsample", in_dim, out_dims=channels, filter_sizes=[3], strides=[2])

        options = modules.model_options(self._declared[op], kwargs, _function, subsampling)
        return {
            key: called("dict", **value) if key in modules.LAYER_OPTIONS else value
            for key, value in options.items()
        }

    def _name_channels(self, kwargs: Json) -> list[str]:
        """Gives the filter's input channels the dim that RETURNN looks for."""
        weights, in_dim, out_dim = (spelt(kwargs[key]) for key in ("filter", "in_dim", "out_dim"))
        groups = kwargs.get("groups") or 1
        others = set(self._dims_of[weights]) - {out_dim, *map(spelt, kwargs["filter_size"])}
        if len(others) != 1 or (groups == 1 and in_dim != out_dim):
            return []
        channels = f"{in_dim} // {groups}"
        if groups == 1:
            channels = f"rf.dim_match_priority_when_needed({in_dim}, {out_dim})"
            kwargs["in_dim"] = Source("in_channels")
        kwargs["filter"] = Source(f"relabelled({weights}, {others.pop()}, in_channels)")
        return [f"in_channels = {channels}"]


def _function(name: str) -> Source:
    return Source(name if name in HOMES and not hasattr(rf, name) else f"rf.{name}")


def _dim(step: Json) -> str:
    options = {"name": step["kwargs"].get("name") or step["results"][0]}
    if kind := step["kwargs"].get("kind"):
        options["kind"] = Source(f"Dim.Types.{kind.capitalize()}")
    return called("Dim", *step["args"], **options)


def _tensor(step: Json) -> str:
    (dims, dtype, values), kwargs, stored = step["args"], step["kwargs"], step["stored"]
    values = cells_of(stored).tolist() if stored else values
    raw: str = called("torch.tensor", values, dtype=Source(f"torch.{dtype}"))
    if stored and 0 in stored["shape"][:-1]:
        raw = called("torch.zeros", stored["shape"], dtype=Source(f"torch.{dtype}"))
    if kwargs.get("strides") == "reversed":
        raw = f"column_major({raw})"
    if kwargs.get("strides") == "gapped":
        raw = f"gapped({raw}, {spelt(kwargs.get('pad', 0))})"
    if kwargs.get("requires_grad"):
        raw += ".requires_grad_()"
    metadata = {key: kwargs[key] for key in ("sparse_dim", "feature_dim") if kwargs.get(key)}
    order = kwargs.get("order") or dims
    return called("Tensor", step["results"][0], order, dtype, **metadata, raw_tensor=Source(raw))


def _loading(module: str, parameters: list[Any] | None) -> list[str]:
    if not parameters:
        return []
    return [
        f"load({module}, {{",
        *(f"    {spelt(name)}: {spelt(values)}," for name, values in parameters),
        "})",
    ]


def _targets(step: Json) -> str:
    """The left side of the assignment, which nests as RETURNN's result does."""
    op, names = step["op"], step["results"]
    if op.endswith("_nested"):
        rest = iter(names)
        return ", ".join([_like(step["args"][0], rest), *rest])
    if op in ("split", "unstack"):
        return _like(names, iter(names))
    if op in DIM_LISTS:
        return f"{names[0]}, {_like(names[1:], iter(names[1:]))}"
    if op == "top_k":
        rest = iter(names[1:])
        return ", ".join([names[0], _like(step["kwargs"]["axis"], rest), *rest])
    return ", ".join(names)


def _like(structure: Any, names: Iterator[str]) -> str:
    if isinstance(structure, list):
        return f"[{', '.join([_like(item, names) for item in structure])}]"
    return next(names)
