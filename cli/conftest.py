"""The tests here run the command as its users do. ci/test names the binary in $DIMFUZZ."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

DIMFUZZ = os.environ["DIMFUZZ"]
ROOT = Path(__file__).parent.parent
CORPUS = ROOT / "corpus"
BUGGY = "returnn@1.20250119.205709"

SUM = """batch = dim(2)
x = tensor([batch], "float32", [1, 2])
unrelated = neg(x)
y = reduce_sum(x, axis=batch)
expect(y, [], {})
"""


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("good.case").write_text(SUM.format(3))
    Path("wrong.case").write_text(SUM.format(4))


def dimfuzz(*arguments, status):
    done = subprocess.run([DIMFUZZ, *map(str, arguments)], capture_output=True, text=True, timeout=600)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def replay(*arguments, status):
    return [
        json.loads(line)
        for line in dimfuzz("replay", "--json", *arguments, status=status).stdout.splitlines()
    ]


def summary(folder):
    return json.loads(Path(folder, "summary.json").read_text())


def installed(target):
    """The folders of a release and of what it imports."""
    command = [sys.executable, ROOT / "targets/python/returnn_install.py", "--release", target.split("@")[1]]
    return json.loads(subprocess.check_output(command, text=True).splitlines()[-1])["arguments"]
