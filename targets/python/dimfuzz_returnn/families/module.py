"""Modules. A case names the classes and functions that RETURNN takes as objects, and brings the weights."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import returnn.frontend as rf
import torch
from dimfuzz_worker import Call, Opaque, Refusal, Unsupported, own_work
from returnn.frontend.decoder import transformer
from returnn.frontend.encoder.conformer import ConformerConvSubsample
from returnn.tensor import Dim, Tensor

from ..family import Family
from ..marks import exported_as, helper, worker_only

LAYERS = ("Linear", "Embedding", "LayerNorm", "RMSNorm", "BatchNorm", "LSTM", "CrossAttention")
SELF_ATTENTIONS = tuple(
    f"{positions}{causal}SelfAttention"
    for positions in ("", "RotaryPos", "RelPos")
    for causal in ("", "Causal")
)
MODELS = ("TransformerEncoder", "TransformerDecoder", "ConformerEncoder")

#: Puts a case's values, by name, into the parameters of a module.
Load = Callable[[Any, dict[str, Any]], None]

#: Where RETURNN's default is `NotSpecified`, a case has None.
UNSPECIFIED_BY_NONE = ("ff_dim", "ff_activation")
#: The names that a model's options for its layers have had.
LAYER_OPTIONS = ("layer_opts", "encoder_layer_opts", "decoder_layer_opts")


@functools.cache
def _declared(function: Any) -> frozenset[str]:
    return frozenset(inspect.signature(function).parameters)


@exported_as(lambda recorder, name: recorder.function(name))
def _named(name: str) -> Any:
    found = getattr(rf, name, None) or getattr(transformer, name, None)
    if found is None:
        raise Unsupported(f"this release has no {name}")
    return found


@worker_only
def _without_random_weights(cls: Any) -> Callable[..., Any]:
    """Drawing them takes much of the time, and they would be overwritten."""

    def construct(*args: Any, **kwargs: Any) -> Any:
        draw = rf.init.VarianceScaling.__call__
        rf.init.VarianceScaling.__call__ = lambda *_, **__: 0.0
        try:
            return cls(*args, **kwargs)
        finally:
            rf.init.VarianceScaling.__call__ = draw

    return construct


@helper
def load(module: Any, values: dict[str, Any]) -> None:
    parameters = dict(module.named_parameters())
    require_same_names(module, parameters, values)
    for name, parameter in parameters.items():
        given = torch.tensor(values[name], dtype=torch.float32)
        require_same_shape(name, parameter.raw_tensor, given)
        parameter.raw_tensor.detach().copy_(given)


@worker_only
def require_same_names(module: Any, parameters: dict[str, Any], values: dict[str, Any]) -> None:
    differing = parameters.keys() ^ values.keys()
    # Releases differ in when the Conformer projects its input, and none of them promises a rule.
    if differing == {"input_projection.weight"}:
        raise Unsupported("this release decides otherwise whether to project a Conformer's input")
    if differing:
        raise ValueError(f"the parameters of {module} differ from the case's in {sorted(differing)}")


@worker_only
def require_same_shape(name: str, raw: Any, given: Any) -> None:
    if tuple(raw.shape) != tuple(given.shape):
        raise ValueError(f"{name} has the shape {list(raw.shape)}, not {list(given.shape)}")


def _construct(
    load: Load, cls: Any, *args: Any, parameters: Any = None, seed: int = 0, **kwargs: Any
) -> Opaque:
    """`parameters` holds what follows from `seed`. Only a call that is to be refused comes without them."""
    module = _without_random_weights(cls)(*args, **kwargs)
    if parameters is not None:
        load(module, dict(parameters))
    return Opaque(module)


@own_work
def _model_options(cls: Any, kwargs: dict[str, Any], subsampling: Callable[[], Any]) -> dict[str, Any]:
    """The arguments of a case as the class takes them."""
    options = {
        key: (subsampling() if key == "input_layer" else _named(value)) if isinstance(value, str) else value
        for key, value in kwargs.items()
        if value is not None or key not in UNSPECIFIED_BY_NONE
    }
    if "self_att" in options:
        key = next((key for key in LAYER_OPTIONS if key in _declared(cls)), None)
        if key is None:
            raise Unsupported(f"this release's {cls.__name__} takes no options for its layers")
        options[key] = {"self_att": options.pop("self_att")}
    return options


def _construct_model(load: Load, cls: Any, *args: Any, **kwargs: Any) -> Opaque:
    def subsampling() -> Any:
        channels = [Dim(2, name="channels")]
        return ConformerConvSubsample(args[0], out_dims=channels, filter_sizes=[3], strides=[2])

    return _construct(load, cls, *args, **_model_options(cls, kwargs, subsampling))


def constructors(load: Load) -> dict[str, Callable[..., Any]]:
    """The wrappers of all classes, for a back end that loads weights so.

    Give a lambda that calls the helper, since an export replaces the helper's global name.
    """
    return {
        **dict.fromkeys(LAYERS + SELF_ATTENTIONS, functools.partial(_construct, load)),
        **dict.fromkeys(MODELS, functools.partial(_construct_model, load)),
    }


@own_work
def _given_to_call(kwargs: dict[str, Any]) -> dict[str, Any]:
    """One statement serves all classes, so its defaults stand for arguments that a class may not have."""
    return {key: value for key, value in kwargs.items() if value is not None and value is not False}


def call(module: Any, source: Tensor, **kwargs: Any) -> Any:
    given = _given_to_call(kwargs)
    _require_options(module, given)
    return _with_opaque_state(module(source, **given))


@worker_only
def _require_options(module: Any, given: dict[str, Any]) -> None:
    if "output_only_last_frame" in given and "output_only_last_frame" not in _declared(type(module).__call__):
        raise Unsupported(f"this release's {type(module).__name__} has no output_only_last_frame")


@worker_only
def _with_opaque_state(result: Any) -> Any:
    if isinstance(result, tuple) and isinstance(result[1], rf.State):
        return result[0], Opaque(result[1])
    return result


def initial_state(module: Any, *, batch_dims: list[Dim]) -> Opaque:
    return Opaque(module.default_initial_state(batch_dims=batch_dims))


def transform_encoder(module: Any, encoder: Tensor, *, axis: Dim) -> Opaque:
    return Opaque(module.transform_encoder(encoder, axis=axis))


@own_work
def _check_forms(step: Call, declared: Any) -> None:
    is_int_out_dim = step.op == "ConformerEncoder" and isinstance(step.args[1], int)
    if is_int_out_dim and declared.__init__.__annotations__["out_dim"] == "Dim":
        raise Unsupported("an int as the out_dim of a Conformer that asks for a dim")


FAMILY = Family(
    statements={"call": call, "initial_state": initial_state, "transform_encoder": transform_encoder},
    wrappers=constructors(lambda module, values: load(module, values)),
    own_parameters=dict.fromkeys(LAYERS + SELF_ATTENTIONS + MODELS, ("parameters", "seed", "self_att")),
    refusals=(
        Refusal(
            "call",
            "NotImplementedError",
            "with initial state",
            "causal attention over a sequence, after earlier frames",
        ),
        Refusal("call", "ValueError", "more than 1 value per channel", "batch statistics of one value"),
    ),
    form_checks=(_check_forms,),
)
