"""A small speech encoder whose convolution reads the padding, and the same encoder with the fix."""

import torch
from torch import nn

import dimfuzz


class ConvBlock(nn.Module):  # type: ignore[misc]
    def __init__(self, size: int, masks_padding: bool) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(size)
        self.depthwise = nn.Conv1d(size, size, kernel_size=3, padding=1, groups=size)
        self.masks_padding = masks_padding

    def forward(self, frames: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        # The padding came in as zeros, but the biases of earlier layers have changed it.
        normed = self.norm(frames)
        if self.masks_padding:
            normed = normed.masked_fill(~mask[..., None], 0)
        return frames + self.depthwise(normed.transpose(1, 2)).transpose(1, 2)


class Layer(nn.Module):  # type: ignore[misc]
    def __init__(self, size: int, masks_padding: bool) -> None:
        super().__init__()
        self.attention = nn.MultiheadAttention(size, num_heads=2, batch_first=True)
        self.conv = ConvBlock(size, masks_padding)

    def forward(self, frames: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        attended, _ = self.attention(frames, frames, frames, key_padding_mask=~mask, need_weights=False)
        return self.conv(frames + attended, mask)


class Encoder(nn.Module):  # type: ignore[misc]
    def __init__(self, masks_padding: bool) -> None:
        super().__init__()
        self.embed = nn.Linear(80, 16)
        self.layers = nn.ModuleList(Layer(16, masks_padding) for _ in range(2))

    def forward(self, features: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        frames = self.embed(features)
        for layer in self.layers:
            frames = layer(frames, mask)
        return frames


leaky_net = dimfuzz.randomize(Encoder(masks_padding=False)).eval()
fixed_net = dimfuzz.randomize(Encoder(masks_padding=True)).eval()


@dimfuzz.model(dimfuzz.floats(80))
def leaky(x: dimfuzz.Batch) -> torch.Tensor:
    return leaky_net(x.data, x.mask)


@dimfuzz.model(dimfuzz.floats(80))
def fixed(x: dimfuzz.Batch) -> torch.Tensor:
    return fixed_net(x.data, x.mask)
