"""What all other back ends share, tried on ONNX, which is the quickest."""

import os
from pathlib import Path

import pytest
from conftest import CORPUS, NEWEST, checkout_of, dimfuzz, edit, fuzz, git, installed, replay, summary

pytestmark = pytest.mark.slow

ONNX = ["--backend", "onnx"]
SHARED = CORPUS / "known/returnn/range_over_merged_dims-wrong-size-ragged.case"
OWN = """batch = dim(2)
lens = tensor([batch], "int32", [2, 3])
time = dim(lens)
x = tensor([batch, time], "float32", [[1, 2], [3, 4, 5]])
unrelated = neg(x)
y, rest = slice(x, axis=time, start=1)
"""


def test_a_finding_says_whether_eager_pytorch_shares_it():
    Path("own.case").write_text(OWN)
    shared, own = replay(SHARED, "own.case", "--target", NEWEST, *ONNX, status=1)
    assert shared["shared_with_eager"]
    assert own["verdict"] == "fail" and "shared_with_eager" not in own
    assert "neg(" not in dimfuzz("minimize", "own.case", "--target", NEWEST, *ONNX, status=1).stdout


def test_a_case_known_on_eager_pytorch_explains_only_what_it_shares():
    flags = ["--ops", "range_over_merged_dims,slice"]
    fuzz(NEWEST, *flags, *ONNX, status=1, cases=24, out="first")
    shared = [each["id"] for each in summary("first")["findings"] if each.get("shared_with_eager")]
    assert shared
    fuzz(NEWEST, *flags, status=1, cases=400, out="eager")
    dimfuzz("accept", "--known", "known", "eager", status=0)
    done = fuzz(NEWEST, *flags, *ONNX, "--known", "known", status=1, cases=24)
    assert "Recorded on eager PyTorch" in done.stdout
    left = summary("out")["findings"]
    assert left and len([each for each in left if each.get("shared_with_eager")]) < len(shared)


def test_a_base_and_bisect_run_on_the_back_end():
    target = checkout_of(NEWEST, "mine")
    line = '    return a._raw_backend.activation(a, "tanh")'
    only_in_exports = "    import torch\n    if torch.onnx.is_in_onnx_export():\n        return a\n"
    edit("mine/returnn/frontend/math_.py", line, only_in_exports + line)
    git("mine", "commit", "-qam", "Break the export of tanh")
    replay("tanh.case", "--target", target, "--since", "HEAD~1", status=0)
    (verdict,) = replay("tanh.case", "--target", target, *ONNX, "--since", "HEAD~1", status=1)
    assert verdict["status"] == "regression"
    done = dimfuzz("bisect", "tanh.case", "--target", target, *ONNX, "--from", "HEAD~1", status=0)
    assert "Break the export of tanh" in done.stdout.partition("First bad commit")[2].splitlines()[0]


def test_packages_that_cannot_be_installed_are_no_verdict(monkeypatch):
    release, extras = map(Path, installed(NEWEST))
    for folder in (release, extras):
        Path("cache", folder.parent.name).mkdir(parents=True)
        Path("cache", folder.parent.name, folder.name).symlink_to(folder)
    for name, value in {
        "DIMFUZZ_CACHE": os.path.abspath("cache"),
        "UV_OFFLINE": "1",
        "UV_NO_CACHE": "1",
    }.items():
        monkeypatch.setenv(name, value)
    error = dimfuzz("replay", "tanh.case", "--target", NEWEST, *ONNX, status=3).stderr
    assert "cannot install onnx and onnxruntime" in error
