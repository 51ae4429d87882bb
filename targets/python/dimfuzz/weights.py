"""Noise on a model's weights. Fresh ones hide leaks: biases are 0, and a batch norm is the identity."""

import math
from collections.abc import Iterator
from typing import Any, TypeVar

from .errors import BadInput

Net = TypeVar("Net")

SPREAD = 0.15


def randomize(net: Net, seed: int = 0) -> Net:
    """Changes the parameters and running statistics of a `torch.nn.Module` or `rf.Module`, and returns it."""
    import torch

    generator = torch.Generator().manual_seed(seed)
    with torch.no_grad():
        for name, tensor in _weights_of(net):
            if not tensor.is_floating_point() or torch.nn.parameter.is_lazy(tensor):
                continue
            noise = torch.randn(tensor.shape, generator=generator).to(tensor)
            if "running_var" in name:
                tensor *= (SPREAD * noise).exp()
            else:
                # More would make a wide layer amplify its input, and with it the rounding errors.
                tensor += min(SPREAD, max(1, math.prod(tensor.shape[1:])) ** -0.5) * noise
    return net


def _weights_of(net: Any) -> Iterator[tuple[str, Any]]:
    if not hasattr(net, "named_parameters"):
        raise BadInput(f"randomize takes a torch.nn.Module or an rf.Module, not a {type(net).__name__}")
    for name, parameter in net.named_parameters():
        yield name, getattr(parameter, "raw_tensor", parameter)
    # Other buffers are masks and tables, which training does not change either.
    for name, buffer in net.named_buffers() if hasattr(net, "named_buffers") else ():
        if name.endswith(("running_mean", "running_var")):
            yield name, buffer
