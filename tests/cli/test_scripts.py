"""A failed set-up or build must not pass for findings. ./dev runs in a copy, with stand-ins for its tools."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT

INSTALLER = 'while [ "$1" != --prefix ]; do shift; done; mkdir -p "$2/bin"'
WORKING = {"micromamba": INSTALLER, "cmake": "true", "ninja": "true"}


def script(path, body):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(f"#!/bin/sh\n{body}\n")
    Path(path).chmod(0o755)


def run(*command, cache="cache", **tools):
    """In this checkout dimfuzz always has findings."""
    shutil.copytree(ROOT / "ci", "ci")
    for file in ("dev", "environment.yml"):
        shutil.copy(ROOT / file, file)
    script("build/release/dimfuzz", "exit 1")
    for name, body in (WORKING | tools).items():
        script(f"tools/{name}", body)
    variables = {"PATH": f"{Path.cwd()}/tools:{os.defpath}", "DIMFUZZ_CACHE": str(Path.cwd() / cache)}
    return subprocess.run(command, env=variables, capture_output=True, text=True)


def test_findings_exit_1():
    assert run("./dev", "fuzz").returncode == 1


@pytest.mark.parametrize("command", [("./dev", "fuzz"), ("./dev", "build"), ("ci/nightly",)])
@pytest.mark.parametrize("tool", WORKING)
def test_a_failed_tool_exits_3(command, tool):
    assert run(*command, **{tool: "exit 1"}).returncode == 3


def test_a_cache_that_cannot_be_made_names_the_remedy():
    done = run("./dev", "fuzz", cache="good.case/cache")
    assert done.returncode == 3
    assert "set DIMFUZZ_CACHE" in done.stderr
