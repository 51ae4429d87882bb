"""Counts the bugs in corpus/known by their titles, and prints the table of docs/manual/bugs.md."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from campaigns import table

KNOWN = Path(__file__).resolve().parents[1] / "corpus/known"

#: A bug that shows in several of these counts for the first.
PARTS = {
    "returnn": "RETURNN on PyTorch, with padded tensors",
    "returnn-storage": "RETURNN, only with packed storage or static shapes",
    "returnn-jax": "RETURNN, only on JAX",
    "returnn-tensorflow": "RETURNN, only on TensorFlow",
    "returnn-onnx": "RETURNN, only through ONNX",
    "torch-nested": "PyTorch's nested tensors",
    "torch-nested-compile": "PyTorch's nested tensors, only when compiled",
}
#: A title that starts with one of these is a bug of that library, wherever it showed.
UNDERLYING = ("PyTorch", "JAX", "TensorFlow", "onnxruntime")
TITLE = re.compile(
    rf"(?P<minor>Minor: (?P<unpromised>Not promised: )?)?((?P<library>{'|'.join(UNDERLYING)}): )?"
)
#: The title of a finding whose cause is not known.
SIGNATURE = re.compile(r"\S+: (wrong-\w+|raised|crashed|timeout|input-changed|accepted-invalid|missing)\b")

#: A statement that asks for packed storage or static shapes.
STORAGE = re.compile(r"^[^#\n]*\b(packed=|capacity=|pack\()", re.MULTILINE)


@dataclass(frozen=True)
class Finding:
    part: str
    title: str


@dataclass
class Count:
    major: int = 0
    minor: int = 0
    unpromised: int = 0
    findings: int = 0
    untraced: int = 0


def comments_of(case: str) -> dict[str, str]:
    """Those of the form `# key: value`."""
    return dict(re.findall(r"^# ([a-z ]+): (.*)", case, re.MULTILINE))


def read_finding(file: Path) -> Finding:
    text = file.read_text()
    part = file.parent.name
    if part == "returnn" and STORAGE.search(text):
        part = "returnn-storage"
    return Finding(part, comments_of(text)["title"])


def count(findings: list[Finding]) -> dict[str, Count]:
    counts = {row: Count() for row in [*PARTS.values(), *(f"{name} itself" for name in UNDERLYING)]}
    parts: dict[str, list[str]] = defaultdict(list)
    for finding in findings:
        if SIGNATURE.match(finding.title):
            counts[PARTS[finding.part]].untraced += 1
        else:
            parts[finding.title].append(finding.part)
    for title, shown_in in parts.items():
        marks = TITLE.match(title)
        assert marks is not None
        first = min(shown_in, key=list(PARTS).index)
        row = counts[f"{marks['library']} itself" if marks["library"] else PARTS[first]]
        row.major += not marks["minor"]
        row.minor += bool(marks["minor"]) and not marks["unpromised"]
        row.unpromised += bool(marks["unpromised"])
        row.findings += len(shown_in)
    return {name: row for name, row in counts.items() if row != Count()}


def shipped_counts() -> dict[str, Count]:
    return count([read_finding(file) for file in sorted(KNOWN.glob("*/*.case"))])


def as_table(counts: dict[str, Count]) -> str:
    rows = [[name, *vars(row).values()] for name, row in counts.items()]
    totals = [sum(vars(row)[field] for row in counts.values()) for field in vars(Count())]
    head = [
        "The fault is in",
        "Major bugs",
        "Minor bugs",
        "Not promised",
        "Their findings",
        "Findings not traced",
    ]
    return table(head, [*rows, ["All", *totals]])


if __name__ == "__main__":
    print(as_table(shipped_counts()))
