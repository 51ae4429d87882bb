"""A module is a function from its source to its result. The harness always sends all parameters."""

from collections.abc import Callable
from typing import Any

import torch
from dimfuzz_worker import Opaque
from torch.nn import functional

from ..axes import with_last
from ..family import Family
from ..tensor import Dim, Tensor, listed
from .statistics import LAYER_NORM_REFUSALS

Parameters = list[tuple[str, Any]]


def _weights(parameters: Parameters) -> dict[str, torch.Tensor]:
    return {name: torch.tensor(values, dtype=torch.float32) for name, values in parameters}


def linear(
    in_dim: Dim, out_dim: Dim, *, with_bias: bool = True, parameters: Parameters, seed: int = 0
) -> Opaque:
    weights = _weights(parameters)

    def run(source: Tensor) -> Tensor:
        x = with_last(source, [in_dim])
        raw = functional.linear(x.raw, weights["weight"].T, weights.get("bias"))
        return Tensor(x.replacing(in_dim, out_dim), raw)

    return Opaque(run)


def embedding(in_dim: Dim, out_dim: Dim, *, parameters: Parameters, seed: int = 0) -> Opaque:
    table = _weights(parameters)["weight"]
    return Opaque(lambda source: Tensor([*source.dims, out_dim], functional.embedding(source.raw, table)))


def _norm(function: Callable[..., torch.Tensor]) -> Callable[..., Opaque]:
    def make(
        in_dim: Dim | list[Dim],
        *,
        eps: float = 1e-6,
        with_bias: bool | None = None,
        parameters: Parameters,
        seed: int = 0,
    ) -> Opaque:
        weights = _weights(parameters)
        scale = weights["scale"]

        def run(source: Tensor) -> Tensor:
            x = with_last(source, listed(in_dim))
            return Tensor(x.dims, function(x.raw, scale.shape, scale, weights.get("bias"), eps))

        return Opaque(run)

    return make


def _rms_norm(
    x: torch.Tensor, shape: torch.Size, scale: torch.Tensor, bias: torch.Tensor | None, eps: float
) -> torch.Tensor:
    y = functional.rms_norm(x, shape, scale, eps)
    return y if bias is None else y + bias


FAMILY = Family(
    {
        "Linear": linear,
        "Embedding": embedding,
        "LayerNorm": _norm(functional.layer_norm),
        "RMSNorm": _norm(_rms_norm),
        "call": lambda module, source: module(source),
    },
    LAYER_NORM_REFUSALS,
)
