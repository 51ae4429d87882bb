"""The global random generators. Each call of a model starts them alike, so that a rare draw is no finding."""

import random
import sys

import torch


def reseed(seed: int = 0) -> None:
    random.seed(seed)
    torch.default_generator.manual_seed(seed)
    if torch.cuda.is_initialized():
        torch.cuda.manual_seed_all(seed)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(seed)
