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
#: Once one difference in a layer has stood all runs, a later one this far above the noise needs only a pair.
CLEAR = 8 * MARGIN
#: Stands in for the noise, in quick bounds, of a model that drifts or cannot be run with jitter.
UNMEASURED = 8
#: The strength of each pair of runs with jitter. The strong ones look for close decisions: an argmax, a
#: router, or the sign at a ReLU.
STRENGTHS = (1, 1, 8, 1, 8, 1, 8, 8)


@dataclass
class _Excess:
    """A difference above the quick bound."""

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
        excesses = {key: _excess(got[key], want[key], least_magnitude, terms(key)) for key in want}
        self._excesses = {key: excess for key, excess in excesses.items() if excess}

    @property
    def wrong(self) -> list[Key]:
        """What the noise so far does not explain."""
        return list(self._excesses)

    def gaps(self, key: Key) -> torch.Tensor:
        return self._excesses[key].gaps

    def noise(self, key: Key) -> float:
        return self._excesses[key].noise

    def confirm(self, key: Key, proof: Hashable, proven: set[Hashable]) -> bool:
        """Whether it is still wrong after all runs. Those are spared for a clear one with a known `proof`."""
        if proof not in proven or self._excesses[key].size <= CLEAR * self.noise(key):
            self.measure()
        if key in self._excesses:
            proven.add(proof)
        return key in self._excesses

    def measure(self, pairs: int = len(STRENGTHS)) -> bool:
        """Goes on to so many pairs of runs with jitter, and says whether something is still wrong."""
        if self._excesses and self._pairs_run == 0:
            self._pairs_run = 0 if self._is_steady() else len(STRENGTHS)
        while self._excesses and self._pairs_run < pairs:
            for sign in (1, -1):
                self._take_noise(STRENGTHS[self._pairs_run], sign)
            self._pairs_run += 1
            self._drop_explained()
        if not self._is_measured:
            for excess in self._excesses.values():
                excess.noise = UNMEASURED * excess.quick_bound
            self._drop_explained()
        return bool(self._excesses)

    def _drop_explained(self) -> None:
        self._excesses = {
            key: each for key, each in self._excesses.items() if each.size > MARGIN * each.noise
        }

    def _is_steady(self) -> bool:
        """The drift of a model that changes with each call must not pass for noise."""
        for _ in range(2):
            before, again = self._baseline, self._try(None)
            if again is None:
                return False
            self._baseline = again
            if not any(_excess(again[key], before[key]) for key in self._excesses):
                return True
        return False

    def _try(self, jitter: Jitter | None) -> Mapping[Key, torch.Tensor] | None:
        """Jitter may change a length that a model computes with floats, and with it a shape."""
        try:
            again = self._run(jitter)
            has_same_shapes = all(again[key].shape == each.gaps.shape for key, each in self._excesses.items())
        except Exception:
            return None
        return again if has_same_shapes else None

    def _take_noise(self, strength: int, sign: int) -> None:
        is_double = has_doubles(self._baseline[key] for key in self._excesses)
        shaken = self._try(Jitter(self._pairs_run, sign * strength, shakes_input=not is_double))
        if shaken is None:
            return
        self._is_measured = True
        for key, excess in self._excesses.items():
            moves = gaps(shaken[key], self._baseline[key])
            move = largest(moves[(excess.gaps > 0) & moves.isfinite()])
            if self._pairs_run == 0:
                excess.smooth_noise = max(excess.smooth_noise, move)
            # A smooth move grows with the strength, and a decision that tips does not.
            is_jump = move > MARGIN * strength * excess.smooth_noise or is_half(shaken[key].dtype)
            excess.noise = max(excess.noise, move if is_jump else move / strength)


def _excess(
    got: torch.Tensor, want: torch.Tensor, least_magnitude: float = 0.0, terms: int = 0
) -> _Excess | None:
    if torch.equal(got, want.to(got.dtype)) and got.dtype == want.dtype:
        return None
    apart = gaps(got, want)
    share = epsilon(got.dtype) * max(1 if is_half(got.dtype) else QUICK_ULPS, 2 * math.sqrt(terms))
    typical = max(typical_magnitude(want, among=apart > 0), least_magnitude)
    beyond = apart > magnitudes(want).add_(typical).mul_(share)
    if not beyond.any():
        return None
    size = largest(apart[beyond])
    return _Excess(
        apart, size, 0.0 if math.isinf(size) else share * max(typical, largest(magnitudes(want)[beyond]))
    )
