"""Installs Python packages into the cache, for scripts that answer in JSON Lines."""

import importlib.metadata
import importlib.util
import json
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from .cache import writing_to


class InstallError(Exception):
    pass


def say(tag: str, body: object) -> None:
    print(json.dumps({tag: body}), flush=True)


def uv_pip(*arguments: str, stdin: str = "", timeout: float | None = None) -> str:
    command = ["uv", "pip", *arguments, "--quiet", "--python", sys.executable]
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=timeout)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InstallError(f"cannot run uv: {error}") from error
    if done.returncode != 0:
        raise InstallError(done.stderr.strip())
    return done.stdout


def fill_once(folder: Path, fill: Callable[[Path], None]) -> Path:
    """The folder appears whole or not at all. `fill` creates the one that it is given."""
    if folder.exists():
        return folder
    with writing_to(folder.parent):
        if not folder.exists():
            partial = folder.with_name(".partial")
            if partial.exists():
                shutil.rmtree(partial)
            fill(partial)
            partial.rename(folder)
    return folder


def install(folder: Path, what: str, *arguments: str) -> Path:
    def fill(partial: Path) -> None:
        say("note", f"installing {what} into {folder}")
        try:
            uv_pip("install", "--target", str(partial), *arguments)
        except InstallError as error:
            raise InstallError(f"cannot install {what}: {error}") from error

    return fill_once(folder, fill)


def own_numpy() -> list[str]:
    """A worker imports the interpreter's own NumPy, so other packages have to fit that one."""
    return [f"numpy=={importlib.metadata.version('numpy')}"] if importlib.util.find_spec("numpy") else []
