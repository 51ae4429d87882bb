"""Modules. A case names the classes and functions that RETURNN takes as objects, and brings the weights."""

import functools
import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import returnn.frontend as rf
import torch
from dimfuzz_worker import Call, Opaque, Refusal, Unsupported, own_work
from returnn.frontend.decoder import transformer
from returnn.frontend.encoder.conformer import ConformerConvSubsample
from returnn.tensor import Dim, Tensor

from ..family import Family

LAYERS = ("Linear", "Embedding", "LayerNorm", "RMSNorm", "BatchNorm", "LSTM", "CrossAttention")
SELF_ATTENTIONS = tuple(
    f"{positions}{causal}SelfAttention"
    for positions in ("", "RotaryPos", "RelPos")
    for causal in ("", "Causal")
)
MODELS = ("TransformerEncoder", "TransformerDecoder", "ConformerEncoder")

#: Where RETURNN's default is `NotSpecified`, a case has None.
UNSPECIFIED_BY_NONE = ("ff_dim", "ff_activation")
#: The names that a model's options for its layers have had.
LAYER_OPTIONS = ("layer_opts", "encoder_layer_opts", "decoder_layer_opts")


@functools.cache
def _declared(function: Any) -> frozenset[str]:
    return frozenset(inspect.signature(function).parameters)


def _named(name: str) -> Any:
    found = getattr(rf, name, None) or getattr(transformer, name, None)
    if found is None:
        raise Unsupported(f"this release has no {name}")
    return found


@contextmanager
def _without_random_weights() -> Iterator[None]:
    """Drawing them takes much of the time, and they would be overwritten."""
    draw = rf.init.VarianceScaling.__call__
    rf.init.VarianceScaling.__call__ = lambda *_, **__: 0.0
    try:
        yield
    finally:
        rf.init.VarianceScaling.__call__ = draw


def _load(module: Any, parameters: Sequence[tuple[str, Any]]) -> None:
    own = dict(module.named_parameters())
    differing = own.keys() ^ {name for name, _ in parameters}
    # Releases differ in when the Conformer projects its input, and none of them promises a rule.
    if differing == {"input_projection.weight"}:
        raise Unsupported("this release decides otherwise whether to project a Conformer's input")
    if differing or len(own) != len(parameters):
        raise ValueError(f"the parameters of {module} differ from the case's in {sorted(differing)}")
    for name, values in parameters:
        raw, given = own[name].raw_tensor, torch.tensor(values, dtype=torch.float32)
        if raw.shape != given.shape:
            raise ValueError(f"{name} has the shape {list(raw.shape)}, not {list(given.shape)}")
        raw.detach().copy_(given)


def _construct(cls: Any, *args: Any, parameters: Any = None, seed: int = 0, **kwargs: Any) -> Opaque:
    """`parameters` holds what follows from `seed`. Only a call that is to be refused comes without them."""
    with _without_random_weights():
        module = cls(*args, **kwargs)
    if parameters is not None:
        _load(module, parameters)
    return Opaque(module)


@own_work
def model_options(
    cls: Any, kwargs: dict[str, Any], named: Callable[[str], Any], subsampling: Callable[[], Any]
) -> dict[str, Any]:
    """The arguments of a case as the class takes them. The two functions make the objects among them."""
    options = {
        key: (subsampling() if key == "input_layer" else named(value)) if isinstance(value, str) else value
        for key, value in kwargs.items()
        if value is not None or key not in UNSPECIFIED_BY_NONE
    }
    if "self_att" in options:
        key = next((key for key in LAYER_OPTIONS if key in _declared(cls)), None)
        if key is None:
            raise Unsupported(f"this release's {cls.__name__} takes no options for its layers")
        options[key] = {"self_att": options.pop("self_att")}
    return options


def _construct_model(cls: Any, *args: Any, **kwargs: Any) -> Opaque:
    def subsampling() -> Any:
        channels = [Dim(2, name="channels")]
        return ConformerConvSubsample(args[0], out_dims=channels, filter_sizes=[3], strides=[2])

    return _construct(cls, *args, **model_options(cls, kwargs, _named, subsampling))


@own_work
def given_to_call(kwargs: dict[str, Any]) -> dict[str, Any]:
    """One statement serves all classes, so its defaults stand for arguments that a class may not have."""
    return {key: value for key, value in kwargs.items() if value is not None and value is not False}


def call(module: Any, source: Tensor, **kwargs: Any) -> Any:
    given = given_to_call(kwargs)
    if "output_only_last_frame" in given.keys() - _declared(type(module).__call__):
        raise Unsupported(f"this release's {type(module).__name__} has no output_only_last_frame")
    result = module(source, **given)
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
    wrappers=dict.fromkeys(LAYERS + SELF_ATTENTIONS, _construct) | dict.fromkeys(MODELS, _construct_model),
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
    check_forms=_check_forms,
)
