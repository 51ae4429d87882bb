"""Reads the lists of edits."""

import json
from pathlib import Path
from typing import Literal, NamedTuple

import tomllib
from bug_counts import comments_of

from .release import ROOT
from .rules import Rule

HERE = Path(__file__).parent

Origin = Literal["written", "drawn", "harmless"]


class Edit(NamedTuple):
    name: str
    origin: Origin
    rule: Rule
    about: str = ""
    #: The op that goes wrong in the witness; for a module's call, its class.
    op: str = ""
    #: The witness's verdict after the edit: "skip" if it raises what the adapter takes for a refusal.
    after: Literal["fail", "skip"] = "fail"
    #: For a draw, why no case was found that it makes fail.
    no_witness: str = ""

    @property
    def witness(self) -> Path:
        return HERE / "witnesses" / f"{self.name}.case"


def listed(origin: Origin) -> list[Edit]:
    edits = []
    for name, fields in tomllib.loads((HERE / f"{origin}.toml").read_text()).items():
        rule = Rule(**{key: fields.pop(key) for key in Rule._fields if key in fields})
        edits.append(Edit(name, origin, rule, **fields))
    return edits


def regressions() -> list[Edit]:
    return [edit for edit in listed("written") + listed("drawn") if not edit.no_witness]


def ops_with_known_bugs() -> set[str]:
    """A known case is named for its signature, which starts with the op or the function that raised."""
    words = (case.name.split("-") for case in (ROOT / "corpus/known/returnn").glob("*.case"))
    return {second if first.endswith("Backend") else first for first, second, *_ in words}


def titles_by_signature() -> dict[str, str]:
    """Those of the shipped known cases."""
    titles = {}
    for case in (ROOT / "corpus/known/returnn").glob("*.case"):
        notes = comments_of(case.read_text())
        if "dimfuzz record" in notes:
            titles[json.loads(notes["dimfuzz record"]).get("signature")] = notes["title"]
    return titles
