"""Runs sequences alone and in a padded batch in plain PyTorch. It shares no code with what it checks."""

import inspect
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch

from .architectures import SHARED_SETTINGS, Architecture
from .padded_batch import PaddedBatch, Sequences

PAD_TOKEN = SHARED_SETTINGS["pad_token_id"]
SURVEY_BATCHES = 60
#: The survey's lengths go up to one of these.
LONGEST_TEXT = (6, 20, 50, 100)
LONGEST_FEATURES = (30, 100)
LONGEST_WAVEFORM = (100, 400, 3000)
#: Some leaks show only with certain values, such as one token in the padding.
DRAWS_OF_VALUES = 200

Outputs = dict[str, torch.Tensor]


class RaisesAlone(Exception):
    """The model does not take one of the sequences, so there is nothing to compare with."""


def _valid(row: torch.Tensor, shape: torch.Size, side: str) -> torch.Tensor:
    """What `row` has beyond the shape of a lone run is padding."""
    return row[tuple(slice(-size, None) if side == "left" else slice(size) for size in shape)]


def difference(alone: list[torch.Tensor], batched: torch.Tensor, side: str) -> float:
    """Between each sequence's own result and its row of the batch, as a share of the largest value."""
    rows = [_valid(row, own.shape, side) for own, row in zip(alone, batched, strict=True)]
    if [row.shape for row in rows] != [own.shape for own in alone]:
        return math.inf
    want, got = (torch.cat([tensor.flatten() for tensor in tensors]) for tensors in (alone, rows))
    agrees = (got == want) | (got.isnan() & want.isnan())
    gaps = (got - want).abs().nan_to_num(nan=math.inf, posinf=math.inf).masked_fill(agrees, 0)
    return float(gaps.max()) / (float(want.nan_to_num(0, 0, 0).abs().max()) or 1.0)


def _share_in_padding(gradient: torch.Tensor | None, mask: torch.Tensor) -> float:
    if gradient is None or mask.all():
        return 0.0
    return float(gradient[~mask].abs().max()) / (float(gradient.abs().max()) or 1.0)


@dataclass
class PlainModel:
    architecture: Architecture
    net: Any

    def largest_difference(self, batch: PaddedBatch) -> float:
        """Over several draws of the values. It is infinite if the model raises only in the batch."""
        return max(self._difference(batch, seed) for seed in range(DRAWS_OF_VALUES))

    def survey(self, has_junk: bool) -> float:
        """The largest difference in some random batches."""
        differences = []
        for seed, batch in enumerate(self._random_batches(has_junk)):
            try:
                differences.append(self._difference(batch, seed))
            except RaisesAlone:
                continue
            if len(differences) == SURVEY_BATCHES:
                return max(differences)
        raise RaisesAlone(f"only {len(differences)} batches of the survey run")

    def _random_batches(self, has_junk: bool) -> Iterator[PaddedBatch]:
        draw = random.Random(0)
        architecture = self.architecture

        def sequences(count: int, choices: tuple[int, ...]) -> Sequences:
            longest = draw.choice(choices)
            lengths = tuple(draw.randint(1, longest) for _ in range(count))
            return Sequences(lengths, max(lengths) + draw.choice((0, 0, 1, 7)), has_junk)

        for _ in range(20 * SURVEY_BATCHES):
            count = draw.randint(2, 3)
            if architecture.frames:
                first = Sequences((architecture.frames,) * count, architecture.frames)
            elif architecture.family.hears_speech:
                first = sequences(count, LONGEST_FEATURES if architecture.features else LONGEST_WAVEFORM)
            else:
                first = sequences(count, LONGEST_TEXT)
            second = [sequences(count, LONGEST_TEXT)] if architecture.family.has_decoder_input else []
            yield PaddedBatch((first, *second))

    def _difference(self, batch: PaddedBatch, seed: int) -> float:
        torch.manual_seed(seed)
        inputs = [self._padded(sequences, index) for index, sequences in enumerate(batch.inputs)]
        with torch.set_grad_enabled(batch.checks_gradient):
            try:
                alone = [
                    self._call(
                        [(data[row, mask[row]][None], mask[row, mask[row]][None]) for data, mask in inputs]
                    )
                    for row in range(len(batch.inputs[0].lengths))
                ]
            except Exception as error:
                raise RaisesAlone(f"{batch}: {error}") from error
            data, mask = inputs[0]
            if batch.checks_gradient and data.is_floating_point():
                data = data.clone().requires_grad_()
            try:
                together = self._call([(data, mask), *inputs[1:]])
            except Exception:
                return math.inf
            if batch.checks_gradient:
                return max(self._gradient_difference(alone, together), _share_in_padding(data.grad, mask))
        side = self.architecture.family.side
        return max(difference([own[key][0] for own in alone], together[key], side) for key in together)

    def _gradient_difference(self, alone: list[Outputs], together: Outputs) -> float:
        """Between the parameters' gradients in the batch and the sum of those of the lone runs."""
        lone_terms, batch_terms = [], []
        for row, outputs in enumerate(alone):
            for key, output in outputs.items():
                weights = torch.randn_like(output[0])
                valid = _valid(together[key][row], weights.shape, self.architecture.family.side)
                lone_terms.append((output[0] * weights).sum())
                batch_terms.append((valid * weights).sum())
        return difference([self._gradient(lone_terms)], self._gradient(batch_terms)[None], "right")

    def _gradient(self, terms: list[torch.Tensor]) -> torch.Tensor:
        self.net.zero_grad()
        torch.stack(terms).sum().backward()
        return torch.cat(
            [
                each.grad.flatten() if each.grad is not None else torch.zeros(each.numel())
                for each in self.net.parameters()
            ]
        )

    def _padded(self, sequences: Sequences, index: int) -> tuple[torch.Tensor, torch.Tensor]:
        """Random data for the model's input number `index`, and its mask."""
        architecture = self.architecture
        mask = torch.arange(sequences.width) < torch.tensor(sequences.lengths)[:, None]
        if architecture.family.side == "left":
            mask = mask.flip(1)
        if index == 0 and architecture.family.hears_speech:
            data, pad = torch.randn(*mask.shape, *filter(None, [architecture.features])), 0
        else:
            data, pad = torch.randint(PAD_TOKEN + 1, SHARED_SETTINGS["vocab_size"], mask.shape), PAD_TOKEN
        if not sequences.has_junk:
            data[~mask] = pad
        return data, mask

    def _call(self, inputs: list[tuple[torch.Tensor, torch.Tensor]]) -> Outputs:
        data, mask = inputs[0]
        arguments = {"attention_mask": mask.long(), "use_cache": False}
        if self.architecture.family.side == "left":
            arguments["position_ids"] = (mask.cumsum(1) - 1).clamp(min=0)
        if self.architecture.family.has_decoder_input:
            arguments |= {"decoder_input_ids": inputs[1][0], "decoder_attention_mask": inputs[1][1].long()}
        accepted = inspect.signature(self.net.forward).parameters
        outputs = self.net(
            data.transpose(1, 2) if self.architecture.frames else data,
            **{key: value for key, value in arguments.items() if key in accepted},
        )
        return {
            key: value
            for key, value in outputs.items()
            if isinstance(value, torch.Tensor) and value.is_floating_point() and value.dim() > 1
        }
