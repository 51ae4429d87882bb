"""The oldest Python and PyTorch that docs/manual/targets.md states. They go into the cache on first use."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import BUGGY, CORPUS, NEWEST, ROOT, checkout_of, dimfuzz, edit, findings, fuzz, replay, summary
from dimfuzz_worker.cache import cache_folder, writing_to

pytestmark = pytest.mark.slow


def interpreter(name, *packages):
    folder = cache_folder("oldest") / name
    with writing_to(folder.parent):  # tests run side by side
        if not (folder / ".complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            create = [os.environ["DIMFUZZ_INSTALLER"], "create", "--yes", "--quiet", "--prefix", folder]
            subprocess.run(
                [*create, "--override-channels", "--channel", "conda-forge", *packages], check=True
            )
            (folder / ".complete").touch()
    return folder / "bin/python"


@pytest.fixture(scope="module")
def torch_2_0():
    return interpreter("torch-2.0", "python=3.10", "pytorch=2.0.0=cpu_generic*", "numpy=1", "setuptools=69")


@pytest.fixture(scope="module")
def torch_2_6():
    return interpreter("torch-2.6", "python=3.10", "pytorch=2.6.0=cpu_generic*", "numpy=2")


def assert_gradients_are_right(target, python):
    cases = [CORPUS / f"gradient/{name}.case" for name in ("kink", "no_path")]
    assert [each["verdict"] for each in replay("--target", target, "--python", python, *cases, status=0)] == [
        "pass"
    ] * 2


def test_returnn_runs_on_the_oldest(torch_2_0):
    assert_gradients_are_right(BUGGY, torch_2_0)
    assert_gradients_are_right(NEWEST, torch_2_0)
    fuzz(BUGGY, "--python", torch_2_0, "--ops", "neg,gradient", "--engine", "libfuzzer", cases=64, status=1)
    # That release has bugs in `dim` itself.
    assert {each["op"] for each in summary("out")["findings"]} == {"dim"}
    assert summary("out")["ops"]["gradient"]["steps_checked"] > 0
    assert "our adapter failed" not in Path("out/summary.json").read_text()


def test_an_exception_has_one_signature_on_every_python(torch_2_0):
    case = CORPUS / "known/returnn/slice-raised-RuntimeError-TorchBackend-slice-start-length-exceeds.case"
    old, new = (
        replay("--target", BUGGY, *flags, case, status=1)[0] for flags in (["--python", torch_2_0], [])
    )
    assert "TorchBackend.slice" in old["signature"] == new["signature"]


def test_the_scripts_for_a_base_run_on_the_oldest(torch_2_0):
    target = checkout_of(BUGGY, "checkout")
    edit("checkout/returnn/frontend/math_.py", '"tanh"', '"sin"')
    fuzz(target, "--python", torch_2_0, "--since", "HEAD", "--ops", "tanh", cases=32, status=1)
    assert findings("out", "regression")
    command = [torch_2_0, ROOT / "targets/python/source_change.py", "checkout/returnn", "checkout/returnn"]
    assert subprocess.check_output(command, text=True).startswith('{"change"')


def test_nested_tensors_run_on_the_oldest(torch_2_6):
    assert_gradients_are_right("torch-nested", torch_2_6)
    fuzz("torch-nested", "--python", torch_2_6, status=1)  # for PyTorch's own bugs
    assert summary("out")["ops"]["gradient"]["steps_checked"] > 0
    assert "our adapter failed" not in Path("out/summary.json").read_text()


def test_a_model_is_checked_on_the_oldest(torch_2_0):
    fuzz(f"model:{ROOT}/examples/model/encoder.py", "--python", torch_2_0, cases=64, status=1)
    (finding,) = summary("out")["findings"]
    assert (finding["op"], finding["where"][0]["module"]) == ("leaky", "layers.0.conv.depthwise")
    assert summary("out")["ops"]["fixed"]["checked_with"]["gradient"] > 0


def refusal(target, *flags):
    said = dimfuzz("replay", "--target", target, *flags, "good.case", status=3).stderr
    assert "Traceback" not in said
    return said


def test_an_older_pytorch_is_refused(torch_2_0, monkeypatch):
    said = refusal("torch-nested", "--python", torch_2_0)
    assert "needs PyTorch 2.6 or later" in said and "has PyTorch 2.0.0" in said
    Path("torch.py").write_text('__version__ = "1.13.1+cpu"')
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()))
    assert "needs PyTorch 2.0 or later" in refusal(BUGGY)


def test_an_older_python_is_refused():
    python = interpreter("python-3.9", "python=3.9")
    for said in (
        refusal(BUGGY, "--python", python),
        refusal("torch-nested", "--python", python),
        refusal(f"exec:'{python}' -c 'import dimfuzz_worker'"),
        dimfuzz("bisect", "--python", python, "good.case", status=3).stderr,
    ):
        assert "needs Python 3.10 or later" in said and "is Python 3.9" in said
