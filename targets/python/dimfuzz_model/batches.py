"""Makes the tensors of a batch. A sequence's frames hang on its seed alone, so a shorter one is a prefix."""

import math

import torch
from dimfuzz.inputs import Batch, Input, Sequences
from dimfuzz_worker.torch_device import DEVICE

#: Keeps the seeds of a model's inputs, and those of the junk, apart.
SEED_STEP = 1_000_003


def make_batch(declared: Input, drawn: Sequences, place: int) -> Batch:
    """`place` is that of the input among the model's."""
    lengths = torch.tensor(drawn.lengths)
    frames = torch.arange(drawn.width)
    mask = (frames.flip(0) if declared.side == "left" else frames) < lengths[:, None]
    data = _padding(declared, drawn, place)
    for row, (length, seed) in enumerate(zip(drawn.lengths, drawn.seeds, strict=True)):
        start = drawn.width - length if declared.side == "left" else 0
        data[row, start : start + length] = _frames(declared, length, seed + 2 * place * SEED_STEP)
    return Batch(data.to(DEVICE), lengths.to(DEVICE), mask.to(DEVICE))


def with_strides(data: torch.Tensor, strides: str) -> torch.Tensor:
    """Always a copy, which the model may write to even if `data` requires a gradient."""
    if strides == "gapped":
        return torch.stack([data, data.flip(1)], -1)[..., 0]
    if strides == "reversed":
        backwards = tuple(reversed(range(data.ndim)))
        return data.permute(backwards).clone(memory_format=torch.contiguous_format).permute(backwards)
    return data.clone()


def _padding(declared: Input, drawn: Sequences, place: int) -> torch.Tensor:
    if drawn.pad == "junk":
        seeds = [seed + (2 * place + 1) * SEED_STEP for seed in drawn.seeds]
        return torch.stack([_frames(declared, drawn.width, seed) for seed in seeds])
    shape = len(drawn.lengths), drawn.width, *declared.feature_shape
    return torch.full(shape, math.nan if drawn.pad == "nan" else declared.pad, dtype=_dtype(declared))


def _dtype(declared: Input) -> torch.dtype:
    return torch.int64 if declared.vocab_size else declared.dtype or torch.get_default_dtype()


def _frames(declared: Input, length: int, seed: int) -> torch.Tensor:
    generator = torch.Generator().manual_seed(seed)
    if declared.vocab_size is None:
        # Unlike `randn`, this starts with the same numbers for any length.
        uniform = torch.rand(length, *declared.feature_shape, generator=generator, dtype=torch.float32)
        return ((2 * uniform - 1) * 0.9999).erfinv().mul(math.sqrt(2)).to(_dtype(declared))
    # A model may take its mask from the tokens, so `pad` stands only in the padding.
    has_pad = 0 <= declared.pad < declared.vocab_size
    ids = torch.randint(declared.vocab_size - has_pad, (length,), generator=generator)
    return ids + (ids >= declared.pad) if has_pad else ids
