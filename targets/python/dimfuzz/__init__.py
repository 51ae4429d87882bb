"""Declares a model, so that dimfuzz can find where padding or a batch mate changes its results.

pytest imports this package on each run, so it imports PyTorch only when that is needed.
"""

from .errors import BadInput
from .inputs import Batch, Sequences, floats, sequences, tokens
from .loading import load
from .models import Model, model
from .testing import check
from .weights import randomize

__all__ = [
    "BadInput",
    "Batch",
    "Model",
    "Sequences",
    "check",
    "floats",
    "load",
    "model",
    "randomize",
    "sequences",
    "tokens",
]
