"""Reads the list of architectures."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomllib

LISTING = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
SHARED_SETTINGS: dict[str, Any] = LISTING["shared"]


@dataclass(frozen=True)
class Family:
    hears_speech: bool = False
    has_decoder_input: bool = False
    side: str = "right"


FAMILIES = {
    "encoder": Family(),
    "decoder": Family(side="left"),
    "encoder-decoder": Family(has_decoder_input=True),
    "speech": Family(hears_speech=True),
    "speech-to-text": Family(hears_speech=True, has_decoder_input=True),
}


@dataclass(frozen=True)
class Architecture:
    """architectures.toml says what the fields mean."""

    name: str
    family: Family
    class_name: str
    config: dict[str, Any] = field(default_factory=dict)
    features: int | None = None
    frames: int | None = None
    cause: str = ""


def architectures() -> list[Architecture]:
    return [
        Architecture(name, family, entry["class"], **{key: entry[key] for key in entry.keys() - {"class"}})
        for heading, family in FAMILIES.items()
        for name, entry in LISTING[heading].items()
    ]
