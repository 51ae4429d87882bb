"""Gets RETURNN's releases, and makes edited copies of one."""

import contextlib
import functools
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .rules import Rule, apply

ROOT = Path(__file__).resolve().parents[2]
WORKERS = ROOT / "targets/python"
#: The release that the rules, their witnesses and the shipped known cases are for.
VERSION = "1.20261022.211313"
RELEASE = f"returnn@{VERSION}"


def _ask(script: str, tag: str, *arguments: str) -> Any:
    output = subprocess.check_output([sys.executable, WORKERS / script, *arguments], text=True)
    answer = json.loads(output.splitlines()[-1])
    if tag not in answer:
        raise SystemExit(f"{script}: {answer}")
    return answer[tag]


@functools.cache
def installed() -> tuple[Path, Path]:
    """The folders of the release and of what it imports."""
    library, extras = _ask("returnn_install.py", "arguments", "--release", VERSION)
    return Path(library), Path(extras)


def text_of(file: str) -> str:
    return (installed()[0] / "returnn" / file).read_text(encoding="utf-8")


def versions() -> list[str]:
    """Oldest first, up to `VERSION`."""
    return [each["name"] for each in _ask("returnn_history.py", "versions", "--last", VERSION)]


def edited_texts(*rules: Rule) -> dict[str, str]:
    """By file. Raises RuleError if a rule no longer applies after those before it."""
    texts: dict[str, str] = {}
    for rule in rules:
        texts[rule.file] = apply(rule, texts.get(rule.file) or text_of(rule.file))
    return texts


@contextlib.contextmanager
def edited_target(*rules: Rule) -> Iterator[str]:
    """The `--target` for a temporary copy of the release with the rules applied."""
    with tempfile.TemporaryDirectory(prefix="dimfuzz-edit-") as folder:
        package = shutil.copytree(installed()[0] / "returnn", Path(folder, "returnn"))
        for file, text in edited_texts(*rules).items():
            (package / file).write_text(text, encoding="utf-8")
        yield f"returnn@{folder}"
