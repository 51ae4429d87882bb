"""Checks one case of a model, and decides whose fault an exception is."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch

from dimfuzz.inputs import sequences
from dimfuzz.models import Model

from .breach import Breach
from .calls import Call, Inputs
from .gradient_check import GradientCheck
from .memory import Memory
from .places import is_raised_by_model
from .trial import Trial

#: In the message of PyTorch's allocator for the CPU.
NO_MEMORY = "can't allocate memory"


class Undecided(Exception):
    """The case says nothing about the model. The message is the reason for the skip."""


@dataclass
class Outcome:
    elements: int
    #: Those that are not finite.
    elements_unspecified: int
    breach: Breach | None


class Checker:
    def __init__(self, model: Model, raises_after_others: bool = False) -> None:
        self._model = model
        #: A lone call may then raise because of an earlier one, which is a finding.
        self._raises_after_others = raises_after_others
        self._memory = Memory()

    def check(self, inputs: Inputs, gradient: bool) -> Outcome:
        """Raises Undecided, or what the model raises only in the batch."""
        self._require_declared(inputs)
        trial = Trial(self._model, inputs, gradient, self._memory)
        with self._alone():
            trial.run_alone()
        results = [result.detach() for call in trial.lone.values() for result in call.results.values()]
        # Lengths are always finite, and must not make up for results that never are.
        results = [each for each in results if each.is_floating_point()] or results
        unspecified = sum(int((~each.isfinite()).sum()) for each in results if not each.sum().isfinite())
        return Outcome(sum(each.numel() for each in results), unspecified, self._first_breach(trial))

    def _first_breach(self, trial: Trial) -> Breach | None:
        batch = self._run_batch(trial)
        if breach := trial.check_repeat() or trial.check_batch(batch):
            return breach
        if any(drawn.cut for drawn in trial.inputs):
            with self._alone():
                beginning = trial.call(trial.beginning())
            if breach := trial.check_causal(beginning.results):
                return breach
        if not trial.gradient:
            return None
        with self._alone():
            gradients = GradientCheck(trial)
        return gradients.check(batch)

    def _run_batch(self, trial: Trial) -> Call:
        try:
            return trial.call(trial.inputs)
        except Exception as error:
            if isinstance(error, (MemoryError, torch.cuda.OutOfMemoryError)) or NO_MEMORY in str(error):
                raise Undecided(
                    f"{self._model.name} runs out of memory; give a smaller max_length"
                ) from error
            # A width that no sequence may have either is no fault of batching.
            with self._alone():
                trial.call([sequences([drawn.width]) for drawn in trial.inputs])
            raise

    @contextmanager
    def _alone(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self._raises_after_others or not is_raised_by_model(error):
                raise
            raise Undecided(
                f"{self._model.name} raises {type(error).__name__} on a sequence alone"
            ) from error

    def _require_declared(self, inputs: Inputs) -> None:
        name, declared_inputs = self._model.name, self._model.inputs
        if len(inputs) != len(declared_inputs):
            raise Undecided(f"{name} takes {len(declared_inputs)} inputs, and the case gives {len(inputs)}")
        for declared, drawn in zip(declared_inputs, inputs, strict=True):
            if min(*drawn.lengths, drawn.cut or drawn.width) < declared.shortest:
                raise Undecided(f"{name} takes no length below {declared.shortest}")
            if declared.max_length is not None and drawn.width > declared.max_length:
                raise Undecided(f"{name} takes no length above {declared.max_length}")
            if drawn.pad == "nan" and not declared.takes_nan:
                raise Undecided(f"the input of {name} is not declared with nan_padding=True")
            if drawn.cut and not declared.is_causal:
                raise Undecided(f"the input of {name} is not declared with causal=True")
