"""One name for each release of RETURNN."""

import re


def padded_release(version: str) -> str:
    """RETURNN's own spelling, 1.20261016.023644, which sorts as text. PyPI drops the zero."""
    parts = re.fullmatch(r"(1\.\d{8})\.(\d+)", version)
    return f"{parts[1]}.{int(parts[2]):06}" if parts else version
