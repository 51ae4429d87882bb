"""Tells a difference from rounding, by the model's own noise on the very case that shows it."""

import math
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

import torch

from .differences import gaps, largest, magnitudes, typical_magnitude
from .rounding import Jitter, epsilon, has_doubles, is_half

Key = TypeVar("Key", bound=Hashable)

#: So many ulps pass without a measurement. For half floats it is one.
QUICK_ULPS = 32
#: A difference counts if it is above this multiple of the noise.
MARGIN = 4
#: A difference this far above the noise needs no further proof, once a like one had it.
CLEAR = 8 * MARGIN
#: Stands in for the noise, in quick bounds, of a model that drifts or cannot be run with jitter.
UNMEASURED = 8
#: The strength of each pair of runs with jitter. The strong ones look for close decisions: an argmax, a
#: router, or the sign at a ReLU.
STRENGTHS = (1, 1, 8, 1, 8, 1, 8, 8)


@dataclass
class _Suspect:
    gaps: torch.Tensor
    size: float
    quick_bound: float
    #: From the first pair of runs.
    smooth_noise: float = 0.0
    noise: float = 0.0


class Comparison(Generic[Key]):
    """`run` computes `got` anew. `terms` says of a key how many terms a kernel may have added one by one."""

    def __init__(
        self,
        want: Mapping[Key, torch.Tensor],
        got: Mapping[Key, torch.Tensor],
        run: Callable[[Jitter | None], Mapping[Key, torch.Tensor]],
        least_magnitude: float = 0.0,
        terms: Callable[[Key], int] = lambda _: 0,
    ) -> None:
        self._run = run
        self._baseline = got
        self._pairs_run = 0
        self._is_measured = False
        suspects = {key: _suspect(got[key], want[key], least_magnitude, terms(key)) for key in want}
        self._suspects = {key: suspect for key, suspect in suspects.items() if suspect}

    @property
    def wrong(self) -> list[Key]:
        """What the noise so far does not explain."""
        return list(self._suspects)

    def gaps(self, key: Key) -> torch.Tensor:
        return self._suspects[key].gaps

    def noise(self, key: Key) -> float:
        return self._suspects[key].noise

    def confirm(self, key: Key, proof: Hashable, proven: set[Hashable]) -> bool:
        """Whether it is still wrong after all runs. Those are spared for a clear one with a known `proof`."""
        if proof not in proven or self._suspects[key].size <= CLEAR * self.noise(key):
            self.measure()
        if key in self._suspects:
            proven.add(proof)
        return key in self._suspects

    def measure(self, pairs: int = len(STRENGTHS)) -> bool:
        """Goes on to so many pairs of runs with jitter, and says whether something is still wrong."""
        if self._suspects and self._pairs_run == 0:
            self._pairs_run = 0 if self._is_steady() else len(STRENGTHS)
        while self._suspects and self._pairs_run < pairs:
            for sign in (1, -1):
                self._take_noise(STRENGTHS[self._pairs_run], sign)
            self._pairs_run += 1
            self._drop_explained()
        if not self._is_measured:
            for suspect in self._suspects.values():
                suspect.noise = UNMEASURED * suspect.quick_bound
            self._drop_explained()
        return bool(self._suspects)

    def _drop_explained(self) -> None:
        self._suspects = {
            key: each for key, each in self._suspects.items() if each.size > MARGIN * each.noise
        }

    def _is_steady(self) -> bool:
        """The drift of a model that changes with each call must not pass for noise."""
        for _ in range(2):
            before, again = self._baseline, self._try(None)
            if again is None:
                return False
            self._baseline = again
            if not any(_suspect(again[key], before[key]) for key in self._suspects):
                return True
        return False

    def _try(self, jitter: Jitter | None) -> Mapping[Key, torch.Tensor] | None:
        """Jitter may change a length that a model computes with floats, and with it a shape."""
        try:
            again = self._run(jitter)
            return (
                again
                if all(again[key].shape == each.gaps.shape for key, each in self._suspects.items())
                else None
            )
        except Exception:
            return None

    def _take_noise(self, strength: int, sign: int) -> None:
        is_double = has_doubles(self._baseline[key] for key in self._suspects)
        shaken = self._try(Jitter(self._pairs_run, sign * strength, shakes_input=not is_double))
        if shaken is None:
            return
        self._is_measured = True
        for key, suspect in self._suspects.items():
            moves = gaps(shaken[key], self._baseline[key])
            move = largest(moves[(suspect.gaps > 0) & moves.isfinite()])
            if self._pairs_run == 0:
                suspect.smooth_noise = max(suspect.smooth_noise, move)
            is_jump = move > MARGIN * strength * suspect.smooth_noise or is_half(shaken[key].dtype)
            suspect.noise = max(suspect.noise, move if is_jump else move / strength)


def _suspect(
    got: torch.Tensor, want: torch.Tensor, least_magnitude: float = 0.0, terms: int = 0
) -> _Suspect | None:
    if torch.equal(got, want.to(got.dtype)) and got.dtype == want.dtype:
        return None
    apart = gaps(got, want)
    share = epsilon(got.dtype) * max(1 if is_half(got.dtype) else QUICK_ULPS, 2 * math.sqrt(terms))
    typical = max(typical_magnitude(want, among=apart > 0), least_magnitude)
    beyond = apart > magnitudes(want).add_(typical).mul_(share)
    if not beyond.any():
        return None
    size = largest(apart[beyond])
    return _Suspect(
        apart, size, 0.0 if math.isinf(size) else share * max(typical, largest(magnitudes(want)[beyond]))
    )
