"""Who is blamed for an exception: the adapter, the library, or the step whose kernel failed."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from conftest import DIMFUZZ, edit, example_library, fuzz, replay, summary

CALL = "return getattr(padded, call.op)(*call.args, **call.kwargs)"
END_OF_CLASS = "        return dim.size\n"


def verdict_with(old, new, status):
    target = example_library("library")
    edit("library/adapter.py", old, new)
    return json.dumps(replay("--target", target, "sum.case", status=status))


@pytest.fixture(autouse=True)
def a_case_that_the_example_can_run(in_empty_folder):
    Path("sum.case").write_text(Path("good.case").read_text().replace("unrelated = neg(x)\n", ""))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (CALL, "return misspelt"),
        (CALL, "return self.misspelt"),
        (CALL, "return {}[call.op]"),
        (CALL, "return call.args[0]._private"),
        (CALL, "return __import__('dimfuzz_worker').own_work(lambda: np.zeros(-1))()"),
        (END_OF_CLASS, END_OF_CLASS + "    def set_up(self, setup): raise OSError\n"),
        (END_OF_CLASS, END_OF_CLASS + "    def largest(self, dim): return misspelt\n"),
    ],
)
def test_an_adapters_own_exception_is_a_skip(old, new):
    assert "our adapter failed: " in verdict_with(old, new, status=3)


@pytest.mark.parametrize(
    "call",
    [
        "return abs(call.args[0])",
        "return set().remove(1)",
        "return padded.reduce_sum(*call.args, renamed=1)",
        "return padded.removed(*call.args)",
        "return call.args[0].removed()",
        "return None._private",
        "return call.args[0], call.args[0]",
    ],
)
def test_what_a_regression_could_raise_in_the_adapter_is_a_finding(call):
    assert "raised" in verdict_with(CALL, call, status=1)


#: Like CUDA, `tanh` returns at once, and all work after it fails.
FAILING_KERNEL = """
    is_spoilt = False

    def call(self, call, launch=call):
        self.synchronize()
        self.is_spoilt = call.op == "tanh"
        return launch(self, call)

    def synchronize(self):
        if self.is_spoilt:
            raise RuntimeError("CUDA error: device-side assert triggered")
"""


@pytest.mark.parametrize("engine", ["random", "libfuzzer"])
def test_a_failed_kernel_is_blamed_on_its_step_and_spoils_no_later_case(engine):
    target = example_library("library")
    edit("library/adapter.py", END_OF_CLASS, END_OF_CLASS + FAILING_KERNEL)
    fuzz(target, "--engine", engine, cases=128, status=1)
    assert {finding["op"] for finding in summary("out")["findings"]} == {"tanh"}
    assert summary("out")["ops"]["reduce_sum"]["steps_checked"] > 30


@pytest.mark.parametrize(("device", "is_limited"), [("cpu", True), ("cuda", False)])
def test_a_cpp_worker_limits_its_memory_except_on_cuda(device, is_limited):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [DIMFUZZ, "worker"], env=os.environ | {"DIMFUZZ_DEVICE": device}, **pipes
    ) as worker:
        print('{"hello": {"protocol": 1, "ops": {}}}', file=worker.stdin, flush=True)
        assert "welcome" in worker.stdout.readline()
        assert (str(4 << 30) in Path(f"/proc/{worker.pid}/limits").read_text()) == is_limited
