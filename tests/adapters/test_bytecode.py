"""The cache of RETURNN's bytecode, on a stand-in for the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import dimfuzz_returnn
import pytest

PROGRAM = """
import sys
from dimfuzz_returnn.bytecode import cache_bytecode_of
sys.dont_write_bytecode = False
cache_bytecode_of(sys.argv[1] + "/library")
sys.path.insert(0, sys.argv[1])
from library.ops import f
print(f(), f.__code__.co_filename)
"""


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    monkeypatch.setenv("DIMFUZZ_CACHE", str(tmp_path / "cache"))
    (tmp_path / "checkout/library").mkdir(parents=True)
    (tmp_path / "checkout/library/__init__.py").touch()
    (tmp_path / "checkout/library/ops.py").write_text("def f(): return 1")
    return tmp_path / "checkout"


def load(checkout):
    command = [sys.executable, "-c", PROGRAM, checkout]
    return subprocess.check_output(command, cwd=Path(dimfuzz_returnn.__file__).parents[1], text=True).split()


def test_a_checkout_is_left_alone_and_its_copy_shares_the_bytecode(checkout, tmp_path):
    files = set(checkout.rglob("*"))
    load(checkout)
    assert set(checkout.rglob("*")) == files
    cached = {path: path.stat().st_ino for path in (tmp_path / "cache/bytecode").iterdir()}
    assert len(cached) == 2
    copy = shutil.copytree(checkout, tmp_path / "copy")
    assert load(copy) == ["1", str(copy / "library/ops.py")]
    assert {path: path.stat().st_ino for path in (tmp_path / "cache/bytecode").iterdir()} == cached


def test_an_edit_that_keeps_size_and_time_counts(checkout):
    ops = checkout / "library/ops.py"
    for value in "23":
        ops.write_text(f"def f(): return {value}")
        os.utime(ops, (0, 0))
        assert load(checkout)[0] == value


def test_a_damaged_entry_is_compiled_again(checkout, tmp_path):
    load(checkout)
    for path in (tmp_path / "cache/bytecode").iterdir():
        path.write_bytes(path.read_bytes()[:9])
    assert load(checkout)[0] == "1"
