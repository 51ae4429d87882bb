"""RETURNN's behavior version, which chooses between its older and newer defaults."""

import sys

import returnn
from returnn.util.basic import BehaviorVersion


def set_behavior_version(asked: int | None) -> int:
    """The release's newest by default."""
    newest: int = BehaviorVersion._latest_behavior_version
    if asked is not None and asked > newest:
        sys.exit(f"--behavior-version {asked}: the newest in RETURNN {returnn.__version__} is {newest}")
    BehaviorVersion.set(asked or newest)
    return asked or newest
