"""The RETURNN adapter, on a release whose cache of encodings trips over dead dims."""

import ast
import gc
import inspect
import json
import subprocess
import sys
from pathlib import Path

import pytest
import returnn_install
from dimfuzz_returnn.helper_source import helper_sources
from dimfuzz_returnn.marks import helper, worker_only
from dimfuzz_worker import Call, Unsupported
from dimfuzz_worker.interpreter import reset, run_case
from dimfuzz_worker.supervisor import FORKS_BEFORE_HUGE_PAGES
from dimfuzz_worker.watcher import TOOL, Watcher

RELEASE = "1.20250119.205709"

RAGGED = """
batch = dim(2)
lens = tensor([batch], "int32", [1, 2])
time = dim(lens)
"""

ENCODE_TWICE = """
feat = dim(4)
first = dim(2)
enc, pos = relative_positional_encoding(query_spatial_dim=first, key_value_spatial_dim=first, feat_dim=feat)
{between}
second = dim(2)
_, _ = relative_positional_encoding(query_spatial_dim=second, key_value_spatial_dim=second, feat_dim=feat)
"""


@pytest.fixture(scope="module")
def adapter():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            sys, "path", [str(returnn_install.release(RELEASE)), *sys.path, str(returnn_install.extras())]
        )
        from dimfuzz_returnn.adapter import Returnn

        # The adapter switches compiling off, and other tests need it back.
        patch.setenv("TORCHDYNAMO_DISABLE", "1")
        patch.setattr("torch.compile", None)
        gc.disable()
        adapter = Returnn()
        adapter.set_up("")
        yield adapter
        gc.enable()


def term(node):
    if isinstance(node, ast.Name):
        return {"float" if node.id in ("nan", "inf") else "name": node.id}
    return [term(item) for item in node.elts] if isinstance(node, ast.List) else ast.literal_eval(node)


def step(statement):
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    return {
        "op": statement.value.func.id,
        "results": [name.id for target in targets for name in getattr(target, "elts", [target])],
        "args": [term(argument) for argument in statement.value.args],
        "kwargs": {keyword.arg: term(keyword.value) for keyword in statement.value.keywords},
    }


def run(adapter, text, observe="every_step", announce=lambda index: None, watcher=None):
    reset(adapter)
    steps = [step(statement) for statement in ast.parse(text).body]
    return run_case(adapter, {"steps": steps, "observe": observe}, announce, watcher)


def last_tensor(trace):
    return trace["steps"][-1]["returned"]["results"][0]["tensor"]


@pytest.fixture
def add_op(adapter, monkeypatch):
    """Gives RETURNN's frontend one more function."""

    def add(function):
        monkeypatch.setattr(f"returnn.frontend.{function.__name__}", function, raising=False)
        monkeypatch.setitem(adapter._declared, function.__name__, function)

    return add


@pytest.mark.parametrize("observe", ["every_step", "at_the_end"])
def test_dims_die_after_drop_and_collect(adapter, observe):
    failing_step = "_ = reduce_sum(enc, axis=first)\n"
    trace = run(
        adapter, ENCODE_TWICE.format(between=failing_step + "drop(first, enc, pos)\ncollect()"), observe
    )
    assert "raised" in trace["steps"][3]
    assert trace["steps"][-1]["raised"]["function"] == "Cache.get"


def test_dims_live_until_collect_and_caches_end_with_the_case(adapter):
    for _ in range(2):
        trace = run(adapter, ENCODE_TWICE.format(between="drop(first, enc, pos)"))
        assert all("returned" in outcome for outcome in trace["steps"])


def test_lazy_sizes_are_forced_only_when_let_go(adapter, add_op):
    seen = []

    def lazy(time):
        longer = time + 1
        longer.dyn_size_ext = None
        return longer

    def peek(time):
        seen.append(time.get_same_base()._extra.cache_dim_math.get(("add", 1)).dyn_size_ext is not None)
        return ()

    add_op(lazy)
    add_op(peek)
    for ending in ("peek(time)", "drop(longer)\npeek(time)"):
        trace = run(adapter, RAGGED + "longer = lazy(time)\n" + ending)
        assert trace["dims"][2]["sizes"]["tensor"]["ints"] == [2, 3]
    assert seen == [False, True]


@pytest.mark.parametrize("observe", ["every_step", "at_the_end"])
def test_the_step_that_made_a_lazy_dim_is_announced_before_forcing_it(adapter, add_op, observe):
    def lazy(time):
        longer = time + 1
        longer.dyn_size_ext = None
        return longer

    add_op(lazy)
    announced = []
    run(adapter, RAGGED + "longer = lazy(time)\nlast = dim(1)", observe, announced.append)
    assert announced == [0, 1, 2, 3, 4, 3]


def test_lines_that_a_lazy_dim_runs_count_for_the_step_that_made_it(adapter, add_op):
    def lazy(time):
        longer = time + 1
        longer.dyn_size_ext = None
        return longer

    add_op(lazy)
    source, first = inspect.getsourcelines(sys.modules["returnn.tensor"].Dim.complete_dyn_size)
    watcher = Watcher(adapter.package)
    try:
        watcher.watch([("tensor/_dim_extra.py", first + offset) for offset in range(len(source))])
        trace = run(adapter, RAGGED + "longer = lazy(time)\nlast = dim(1)", watcher=watcher)
    finally:
        watcher.watch([])
        sys.monitoring.set_events(TOOL, 0)
        sys.monitoring.free_tool_id(TOOL)
    assert trace["reached"][-1]["step"] == 3


def test_an_exception_from_forcing_is_reported_with_the_dim(adapter):
    trace = run(adapter, RAGGED + "zero = dim(0)\n_ = dim_add(time, zero)")
    assert trace["dims"][-1]["sizes"]["raised"]["function"] == "_DimMixin.get_dim_value_tensor"


def test_equal_dims_have_numbers_of_their_own(adapter):
    trace = run(adapter, 'a = dim(2, kind="batch")\nb = dim(2)\nc = dim(2, kind="batch")')
    assert [report.get("equals") for report in trace["dims"]] == [None, None, 0]


def test_at_the_end_sees_only_what_is_left(adapter):
    trace = run(adapter, "a = dim(1)\nb = dim(2)\ndrop(a)\n_ = dim(3)", "at_the_end")
    assert [outcome["returned"]["results"] for outcome in trace["steps"]] == [
        [None],
        [{"dim": 0}],
        [],
        [{"dim": 1}],
    ]
    assert trace["dims"] == [{"sizes": 2, "largest": 2}, {"sizes": 3, "largest": 3}]


@pytest.mark.parametrize("strides", ["contiguous", "reversed", "gapped"])
def test_order_and_pad_are_honoured(adapter, strides):
    storage = f"order=[time, batch], pad=nan, strides='{strides}'"
    x = last_tensor(run(adapter, RAGGED + f'x = tensor([batch, time], "float32", [[1], [2, 3]], {storage})'))
    assert x["dims"] == [1, 0]
    assert x["floats"] == [1, 2, {"float": "nan"}, 3]


@pytest.mark.parametrize(
    ("strides", "layout"), [("contiguous", ((3, 1), 0)), ("reversed", ((1, 2), 0)), ("gapped", ((6, 2), 1))]
)
def test_strides_are_honoured(adapter, strides, layout):
    dims = [adapter.call(Call("dim", [size], {}, ["d"])) for size in (2, 3)]
    values = [[1, 2, 3], [4, 5, 6]]
    raw = adapter.call(Call("tensor", [dims, "int32", values], {"strides": strides}, ["x"])).raw_tensor
    assert (raw.stride(), raw.storage_offset()) == layout
    assert raw.tolist() == values


@pytest.mark.parametrize("values", ["[[1]]", "[[1], [2, 3, 4]]"])
def test_values_that_do_not_fit_returnns_dims_raise(adapter, values):
    trace = run(adapter, RAGGED + f'x = tensor([batch, time], "int32", {values})\ny = neg(x)')
    assert "raised" in trace["steps"][-2]
    assert trace["steps"][-1] is None


@pytest.mark.parametrize("values", ["[[1], [2, 2.5]]", "[[1], [2, 4294967296]]"])
def test_values_that_do_not_fit_the_dtype_are_no_fault_of_returnn(adapter, values):
    trace = run(adapter, RAGGED + f'x = tensor([batch, time], "int32", {values})')
    assert trace["steps"][-1]["unsupported"].startswith("our adapter failed: ")


GRADIENT = """
n = dim(2)
x = tensor([n], "float32", [1, 2], requires_grad=True)
y = {}(x)
g = gradient(y, x)
"""


def test_a_call_that_pytorch_does_not_take_is_the_adapters_failure(adapter, monkeypatch):
    monkeypatch.setattr("torch.autograd.grad", lambda outputs, inputs: None)
    reason = run(adapter, GRADIENT.format("neg"))["steps"][-1]["unsupported"]
    assert reason.startswith("our adapter failed: TypeError")


def test_an_exception_in_the_backward_pass_is_returnns(adapter, add_op):
    def overwrite(x):
        y = x.copy_template()
        y.raw_tensor = x.raw_tensor.exp().add_(1)
        return y

    add_op(overwrite)
    assert "inplace operation" in run(adapter, GRADIENT.format("overwrite"))["steps"][-1]["raised"]["message"]


@pytest.mark.parametrize("broken", [abs, lambda: None, lambda x, **_: None, lambda x, **_: (None,) * 3])
def test_a_broken_function_that_raises_in_the_adapters_frame_is_returnns(adapter, monkeypatch, broken):
    monkeypatch.setattr("returnn.frontend.stft", broken)
    trace = run(adapter, RAGGED + "_, _, _, _ = stft(lens, in_spatial_dim=batch)")
    assert "raised" in trace["steps"][-1]


def test_waits_for_the_gpu_after_each_step(adapter, monkeypatch):
    def fail():
        raise RuntimeError("device-side assert triggered")

    monkeypatch.setattr("dimfuzz_worker.torch_device.DEVICE", "cuda")
    monkeypatch.setattr("torch.cuda.synchronize", fail)
    trace = run(adapter, "a = dim(1)\nb = dim(2)")
    assert [list(outcome) for outcome in trace["steps"]] == [["raised"], ["unsupported"]]
    assert trace["restart"]


def test_changed_inputs_and_false_dtypes_show(adapter, add_op):
    def spoil(x, time, batch):
        x.raw_tensor[0] += 1
        result = x.copy()
        result.dtype = "int64"
        return result

    add_op(spoil)
    trace = run(adapter, RAGGED + "y = spoil(lens, time, batch)")
    assert trace["steps"][-1]["returned"]["changed_inputs"] == ["lens", "time"]
    assert last_tensor(trace)["dtype"] == "int64 (raw int32)"


@pytest.mark.parametrize("size", [2, 100])
@pytest.mark.parametrize(("first", "changed"), [(0.0, None), (-0.0, ["x"])])
def test_an_input_changes_with_its_bits(adapter, add_op, size, first, changed):
    def overwrite(x):
        x.raw_tensor[0] = first
        return ()

    add_op(overwrite)
    values = ", ".join(["0"] + ["nan"] * (size - 1))
    trace = run(adapter, f'n = dim({size})\nx = tensor([n], "float32", [{values}])\noverwrite(x)')
    assert trace["steps"][-1]["returned"].get("changed_inputs") == changed


def exported(adapter, text):
    """The test for steps that claim nothing."""
    defaults = {"refused": False, "fails": False, "stored": None, "watched": [], "claims": []}
    statements = [defaults | step(each) | {"result_dims": [None]} for each in ast.parse(text).body]
    plan = {"name": "it", "description": [], "setup": "", "can_end_process": False, "statements": statements}
    return adapter.write_test(plan)


def test_a_new_statement_runs_and_is_exported_from_one_function(adapter, monkeypatch):
    monkeypatch.setitem(adapter._families.statements, "dim_halo", lambda a, b: (2 * b + a).ceildiv_right(b))
    text = "a = dim(5)\nc = dim_halo(a, 2)"
    assert run(adapter, text)["dims"][-1]["sizes"] == 5
    assert exported(adapter, text).endswith('    a = Dim(5, name="a")\n    c = (4 + a).ceildiv_right(2)\n')


def test_a_statement_that_branches_on_a_value_is_not_exported_by_guessing(adapter, monkeypatch):
    monkeypatch.setitem(adapter._families.statements, "dim_static", lambda a: a if a.is_static() else a + 1)
    with pytest.raises(TypeError, match=r"cannot look at a\.is_static\(\)"):
        exported(adapter, "a = dim(5)\nb = dim_static(a)")


@worker_only
def require_positive(number):
    if number <= 0:
        raise Unsupported("not positive")


@helper
def halved(number: int) -> int:
    return number // 2


@helper
def quartered(
    number: int,
    rest: int = 0,
) -> int:
    require_positive(number)
    return halved(halved(number)) + rest


def test_a_helper_is_copied_with_its_helpers_and_without_its_guards():
    assert helper_sources(quartered, globals()) == {
        "halved": "def halved(number):\n    return number // 2",
        "quartered": "def quartered(number, rest=0):\n    return halved(halved(number)) + rest",
    }


def test_many_forks_give_the_same_results_and_leave_no_files():
    worker = Path(returnn_install.__file__).with_name("returnn_worker.py")
    command = [sys.executable, worker, returnn_install.release(RELEASE), returnn_install.extras()]
    case = RAGGED + 'x = tensor([batch, time], "float32", [[1], [2, 3]])\ny = reduce_sum(x, axis=time)'
    request = {"run": {"observe": "every_step", "steps": [step(each) for each in ast.parse(case).body]}}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask(message):
            print(json.dumps(message), file=process.stdin, flush=True)
            return next(reply for reply in map(json.loads, process.stdout) if "step" not in reply)

        assert "welcome" in ask({"hello": {"protocol": 1, "ops": {}}})
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        for _ in range(FORKS_BEFORE_HUGE_PAGES + 2):
            assert last_tensor(ask(request)["trace"])["floats"] == [1, 5]
            fork = children.read_text().strip()
            assert ask({"restart": {}}) == {"ready": {}}
            assert fork and not list(Path("/dev/shm").glob(f"__KMP_REGISTERED_LIB_{fork}_*"))


def test_capabilities_are_those_of_the_release(adapter):
    assert adapter.parameters("replace_dim_v2", ["source"]) is None
    assert adapter.parameters("combine", ["a", "dim_order", "no_such"]) == ["a", "dim_order"]


def test_only_what_returnn_rules_out_is_excused(adapter):
    def outcome(statement):
        x = 'x = tensor([batch, time], "float32", [[1], [2, 3]])\n'
        return run(adapter, RAGGED + x + statement)["steps"][-1]

    def is_refusal(op, arguments):
        error = outcome(f"_, _ = {op}({arguments})")["raised"]
        return any(
            (r.op, r.type) == (op, error["type"]) and r.message in error["message"] for r in adapter.refusals
        )

    assert is_refusal("concat", "[x, time], [x, time]")
    assert is_refusal("pad", "x, axes=[time], padding=[[time, 1]], value=0")
    assert not is_refusal("matmul", "x, x, reduce=time")
    assert "unsupported" in outcome("_, _ = slice(x, axis=time, start=batch)")
    assert "unsupported" in outcome("_ = dim_sub(3, time)")
    assert "unsupported" in outcome("_ = less(1, x)")
    assert "returned" in outcome("_ = less(x, 1)")
