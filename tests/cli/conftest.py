"""The tests here run the command as its users do. ci/test names the binary in $DIMFUZZ."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

DIMFUZZ = os.environ["DIMFUZZ"]
ROOT = Path(__file__).parents[2]
CORPUS = ROOT / "corpus"
INPUTS = ROOT / "tests/fixtures/inputs"
BUGGY = "returnn@1.20250119.205709"
#: The release that the shipped known cases were recorded on.
NEWEST = "returnn@1.20261022.211313"

#: Edits to the NumPy example.
UNMASKED_SUM = "source.masked(dims, 0)", "source.array"
DOUBLED_TANH = "np.tanh(a.array)", "2 * np.tanh(a.array)"

TANH = 'x = tensor([], "float32", 1)\ny = tanh(x)\n'
SUM = """batch = dim(2)
x = tensor([batch], "float32", [1, 2])
unrelated = neg(x)
y = reduce_sum(x, axis=batch)
expect(y, [], {})
"""


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    Path("tanh.case").write_text(TANH)
    Path("good.case").write_text(SUM.format(3))
    Path("wrong.case").write_text(SUM.format(4))


def dimfuzz(*arguments, status, typed=""):
    command = [DIMFUZZ, *map(str, arguments)]
    done = subprocess.run(command, input=typed, capture_output=True, text=True, timeout=600)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def fuzz(target, *flags, status, out="out", cases=200):
    return dimfuzz(
        "fuzz", "--target", target, *flags, "--cases", cases, "--seed", 1, "--out", out, status=status
    )


def replay(*arguments, status):
    return [
        json.loads(line)
        for line in dimfuzz("replay", "--json", *arguments, status=status).stdout.splitlines()
    ]


def summary(folder):
    return json.loads(Path(folder, "summary.json").read_text())


def findings(folder, status):
    return [finding for finding in summary(folder)["findings"] if finding["status"] == status]


def edit(file, old, new):
    text = Path(file).read_text()
    assert old in text
    Path(file).write_text(text.replace(old, new))


def line_of(file, text):
    return next(number for number, line in enumerate(Path(file).read_text().splitlines(), 1) if text in line)


def before_tanh(*statements):
    """An edit to the NumPy example."""
    start = "def tanh(a: Batch) -> Batch:\n"
    return start, start + "".join(f"    {statement}\n" for statement in statements)


def descendants(pid):
    children = [
        int(each)
        for file in Path(f"/proc/{pid}").glob("task/*/children")
        for each in file.read_text().split()
    ]
    return [each for child in children for each in (child, *descendants(child))]


def example_library(folder, *edits):
    """The `--target` for a copy of the NumPy example, with pairs of old and new text applied."""
    shutil.copytree(ROOT / "examples/numpy-adapter", folder, ignore=shutil.ignore_patterns("*.pyc"))
    for old, new in edits:
        edit(Path(folder, "padded.py"), old, new)
    return f"exec:python3 -B {folder}/adapter.py"


def git(folder, *arguments):
    command = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments]
    return subprocess.check_output(command, text=True)


def copy_release(release, folder):
    source = Path(installed(release)[0], "returnn")
    shutil.copytree(source, Path(folder, "returnn"), ignore=shutil.ignore_patterns("__pycache__"))


def checkout_of(release, folder):
    """The `--target` for a git repository whose one commit holds the release."""
    copy_release(release, folder)
    Path(folder, "__init__.py").touch()  # as upstream has
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        git(folder, *command)
    return f"returnn@{folder}"


def installed(target, *flags):
    """The folders of a release and of what it imports. The flags may name a `--backend`."""
    command = [sys.executable, ROOT / "targets/python/returnn_install.py", "--release", target.split("@")[1]]
    return json.loads(subprocess.check_output([*command, *flags], text=True).splitlines()[-1])["arguments"]
