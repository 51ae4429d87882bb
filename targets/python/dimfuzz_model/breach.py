"""What a check found, in words and figures."""

import re
from dataclasses import dataclass, field

import torch

from .blame import Blame
from .calls import Inputs
from .differences import largest
from .results import WHOLE

#: More frames than this are shown in groups.
MOST_BARS = 128


@dataclass
class Breach:
    #: The protocol lists the checks.
    check: str
    summary: str
    blame: Blame
    by_frame: list[tuple[str, float]] = field(default_factory=list)

    @property
    def detail(self) -> str:
        return "\n".join([self.summary, *self.blame.hints])


def lengths_in_words(inputs: Inputs, row: int) -> str:
    return f"length{'s' * (len(inputs) > 1)} {' and '.join(str(drawn.lengths[row]) for drawn in inputs)}"


def setting_in_words(inputs: Inputs, row: int) -> str:
    """Such as "length 3 alone, and padded to 4"."""
    if any(drawn.lengths[row] < drawn.width for drawn in inputs):
        batched = f"padded to {' and '.join(str(drawn.width) for drawn in inputs)}"
    elif len(inputs[0].lengths) > 1:
        batched = f"in a batch of {len(inputs[0].lengths)}"
    else:
        batched = "with other strides"
    return f"{lengths_in_words(inputs, row)} alone, and {batched}"


def difference_in_words(subject: str, gaps: torch.Tensor, time_axis: int | None, noise: float) -> str:
    """Such as "frame 2 differs by 0.31 (rounding is about 2e-7)"."""
    subject = _part_of(subject, None if time_axis is None else int(_by_frame(gaps, time_axis).argmax()))
    if largest(gaps) == torch.inf:
        return f"{subject} is NaN or inf in only one of them"
    return f"{subject} differs by {_short(largest(gaps), 2)} (rounding is about {_short(noise, 1)})"


def mismatch_in_words(subject: str, got: torch.Tensor, want: torch.Tensor, time_axis: int | None) -> str:
    """For ints and bools."""
    first = tuple((got != want).nonzero()[0].tolist())
    subject = _part_of(subject, None if time_axis is None else first[time_axis])
    return f"{subject} is {got[first].item()} in place of {want[first].item()}"


def _part_of(subject: str, frame: int | None) -> str:
    if frame is None:
        return "the result" if subject == WHOLE else subject
    return f"frame {frame}" if subject == WHOLE else f"frame {frame} of {subject}"


def frame_profile(gaps: torch.Tensor, time_axis: int | None) -> list[tuple[str, float]]:
    if time_axis is None:
        return []
    frames = _by_frame(gaps, time_axis)
    step = -(-len(frames) // MOST_BARS)
    return [
        (str(start) if len(group) == 1 else f"{start}-{start + len(group) - 1}", largest(group))
        for start, group in zip(range(0, len(frames), step), frames.split(step), strict=True)
    ]


def _by_frame(gaps: torch.Tensor, time_axis: int) -> torch.Tensor:
    return gaps.movedim(time_axis, 0).reshape(gaps.shape[time_axis], -1).amax(1)


def _short(number: float, digits: int) -> str:
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{number:.{digits}g}")
