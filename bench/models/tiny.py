"""Builds a tiny model of an architecture."""

import dataclasses
from typing import Any

import torch
import transformers

from .architectures import SHARED_SETTINGS, Architecture

#: Fresh weights hide leaks: biases are 0, and a batch norm is the identity.
NOISE = 0.15


def _settings(config_class: Any, own: dict[str, Any]) -> dict[str, Any]:
    fields = {field.name for field in dataclasses.fields(config_class)}
    renamed = {config_class.attribute_map.get(key, key): value for key, value in SHARED_SETTINGS.items()}
    settings = {key: value for key, value in (SHARED_SETTINGS | renamed).items() if key in fields} | own
    for key in own.keys() & config_class.sub_configs.keys():
        settings[key] = _settings(config_class.sub_configs[key], own[key])
    return settings


def build(architecture: Architecture) -> Any:
    """With the same noisy weights each time."""
    torch.manual_seed(0)
    net_class = getattr(transformers, architecture.class_name)
    net = net_class(net_class.config_class(**_settings(net_class.config_class, architecture.config)))
    with torch.no_grad():
        means = [buffer for name, buffer in net.named_buffers() if name.endswith("running_mean")]
        for weight in [*net.parameters(), *means]:
            weight.add_(NOISE * torch.randn_like(weight))
    return net.eval()
