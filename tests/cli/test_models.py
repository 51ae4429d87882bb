"""`--target model:FILE`, from the first run to a gate in CI."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import NEWEST, ROOT, dimfuzz, edit, findings, fuzz, installed, line_of, replay, summary

MODELS = ROOT / "tests/fixtures/models"
HEAD = "import torch\nfrom torch import nn\nimport dimfuzz\n"
LEAKY = "model:encoder.py::leaky"
MASKS_EVERY_LAYER = "Layer(16, masks_padding) for _ in range(2)"


@pytest.fixture(autouse=True)
def example(in_empty_folder):
    shutil.copy(ROOT / "examples/model/encoder.py", ".")


def model_file(function, inputs="dimfuzz.floats(4)", before=""):
    Path("mine.py").write_text(f"{HEAD}{before}\nmine = dimfuzz.model({inputs})({function})\n")
    return "model:mine.py"


def with_leaks(file, *leaks):
    """A copy of the example, in which `leaky` leaks in these layers."""
    shutil.copy("encoder.py", file)
    edit(file, MASKS_EVERY_LAYER, f"Layer(16, layer not in {leaks}) for layer in range(2)")
    return f"model:{file}::leaky"


def leads(folder):
    return {each["op"]: each for each in summary(folder)["findings"] if each["id"] == each["group"]}


def run_pytest(*arguments, status, cwd="."):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *arguments]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "targets/python"), "TMPDIR": os.getcwd()}
    done = subprocess.run(command, env=environment, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def test_the_example_leaks_and_its_fix_does_not():
    said = fuzz("model:encoder.py", cases=64, status=1).stdout
    line = line_of("encoder.py", "self.depthwise(")
    assert said.startswith("wrong-value in leaky: a sequence's result depends on its padding\n")
    assert f"first goes wrong in layers.0.conv.depthwise (Conv1d), called at encoder.py:{line}\n" in said
    assert "needs: ragged (passes when both sequences have length 1)" in said
    (finding,) = summary("out")["findings"]
    assert (finding["op"], finding["severity"], finding["flaky"]) == ("leaky", "major", False)
    assert [place["module"] for place in finding["where"]] == [f"layers.{n}.conv.depthwise" for n in (0, 1)]
    assert summary("out")["ops"]["fixed"]["steps_checked"] == 32

    case = Path("out", finding["case"])
    assert (
        case.read_text().endswith('x1 = sequences([1, 2])\nmodel("leaky", x1)\n')
        or "[2, 1]" in case.read_text()
    )
    (replayed,) = replay("--target", LEAKY, case, status=1)
    assert (replayed["signature"], replayed["where"]) == (finding["signature"], finding["where"])
    assert len(finding["breach"]["by_frame"]) == 9
    page = Path("out/report.html").read_text()
    assert "Difference by frame" in page and "<mark>layers.0.conv.depthwise</mark>" in page


@pytest.mark.slow
def test_each_kind_of_fault_is_one_group_with_its_needs():
    wanted = {
        "batch_mates": "major wrong-value: middle, batched",
        "spare_width": "major wrong-value: middle, ragged, width",
        "needs_zeros": "minor wrong-value: middle, padding, ragged",
        "strides": "major wrong-value: middle, strides",
        "growing_cache": "major wrong-value: middle, repeat, ragged",
        "averaged_gradient": "major wrong-gradient: middle, input-gradient, batched",
        "looks_ahead": "major wrong-value: middle, causal",
        "multiplies_by_mask": "minor wrong-value: middle, nonfinite-padding, ragged",
        "raises_in_batch": "major raised: RuntimeError in raises_in_batch (shape is invalid)",
    }
    fuzz(f"model:{MODELS}/broken.py", "--ops", ",".join(wanted), cases=50 * len(wanted), status=1)
    found = leads("out")
    assert {
        op: f"{each['severity']} {each['signature'].split(': ', 1)[1]}" for op, each in found.items()
    } == wanted
    assert len({each["group"] for each in summary("out")["findings"]}) == len(wanted)
    assert {each["where"][0]["module"] for each in found.values()} == {"middle"}


@pytest.mark.parametrize(("name", "lengths"), [("one_pair", [19, 37]), ("long_mate", [1, 257])])
def test_a_rare_fault_is_found_and_shrunk(name, lengths):
    fuzz(f"model:{MODELS}/broken.py::{name}", cases=128, status=1)
    text = Path("out", leads("out")[name]["case"]).read_text()
    assert f"sequences({lengths}" in text or f"sequences({lengths[::-1]}" in text


def test_a_model_that_a_short_input_changes_for_good_is_found():
    fuzz(f"model:{MODELS}/broken.py::switches_for_good", cases=33, status=1)
    assert leads("out")["switches_for_good"]["signature"].split(": ")[2].startswith("middle, repeat")


def test_healthy_models_give_no_finding():
    fuzz(f"model:{MODELS}/healthy.py", "--min-checked", 0.7, cases=240, status=0)
    assert len(summary("out")["ops"]) == 12


@pytest.mark.parametrize(("version", "status"), [(23, 1), (24, 0)])
@pytest.mark.slow
def test_the_conformer_of_returnn_leaks_until_its_fix(version, status, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(installed(NEWEST)))
    monkeypatch.setenv("BEHAVIOR_VERSION", str(version))
    fuzz(f"model:{MODELS}/returnn_conformer.py", cases=16, status=status)
    assert [each["where"][0]["module"][:-1] for each in leads("out").values()] == [
        "input_layer.conv_layers."
    ] * status
    assert summary("out")["steps_checked"] == 16


def test_a_model_that_takes_no_spare_width_gets_a_minor_finding_and_a_hint():
    target = model_file("lambda x: x.data * (torch.arange(x.lengths.max()) < x.lengths[:, None])[..., None]")
    assert "cut the input to x.lengths.max()" in fuzz(target, cases=64, status=1).stdout
    assert [(each["kind"], each["severity"]) for each in summary("out")["findings"]] == [("raised", "minor")]


def test_a_cache_that_raises_on_a_longer_sequence_is_a_finding():
    table = "cache.setdefault('table', torch.zeros(x.data.shape[1], 4))"
    function = f"lambda x: x.data + {table}[torch.arange(x.data.shape[1])]"
    fuzz(model_file(function, before="cache = {}"), cases=8, status=1)
    assert leads("out")["mine"]["kind"] == "raised"


def test_a_crash_in_a_batch_is_a_finding():
    fuzz(
        model_file("lambda x: x.data if x.mask.all() else os.abort()", before="import os"), cases=4, status=1
    )
    finding = leads("out")["mine"]
    assert (finding["kind"], finding["where"][0]["file"], finding["where"][0]["module"]) == (
        "crashed",
        "mine.py",
        "mine",
    )


@pytest.mark.parametrize(
    ("function", "before", "words"),
    [
        (
            "lambda x: x.data",
            "import missing_package",
            "mine.py:4: cannot import the file: ModuleNotFoundError",
        ),
        ("lambda x: x.data.sum()", "", "no batch axis in front: result has the shape []"),
        ("lambda x: x.data.transpose(0, 1)", "", "no batch axis in front"),
        ("lambda x: 'text'", "", "returns no tensor, only result (str)"),
        ("lambda x: net(x.data)", "net = nn.Dropout()", "eval() may be missing"),
        ("lambda x: x.data + random.SystemRandom().random()", "import random", "is random"),
        (
            "lambda x: net(x.data)",
            "net = nn.Linear(5, 2)",
            "raises on every input: RuntimeError: mat1 and mat2",
        ),
        ("lambda x: net(x.data.mT)", "net = nn.Conv1d(4, 2, 7)", "so give min_length=7"),
    ],
)
def test_bad_input_gets_a_message_and_is_no_finding(function, before, words):
    done = fuzz(model_file(function, before=before), cases=8, status=2)
    assert words in done.stderr and "Traceback" not in done.stderr
    assert not list(Path("out/findings").iterdir())


def test_a_wrong_target_is_named():
    Path("empty.py").write_text("x = 1\n")
    for target, words in [
        ("model:empty.py", "has no model; put @dimfuzz.model"),
        ("model:absent.py", "no such file"),
        ("model:encoder.py::leeky", "it has leaky, fixed"),
        ("encoder.py", "did you mean 'model:encoder.py'?"),
        ("model:", "name the model"),
    ]:
        assert words in fuzz(target, status=2).stderr


def test_a_bad_model_does_not_stop_the_others_and_is_never_green():
    with open("encoder.py", "a") as file:
        file.write("\nscalar = dimfuzz.model(dimfuzz.floats(2))(lambda x: x.data.sum())\n")
    fuzz("model:encoder.py", "--ops", "fixed,scalar", cases=8, status=2)
    assert summary("out")["ops"]["fixed"]["steps_checked"] == 8
    assert "The model scalar returns" in summary("out")["streams"][0]["gaps"][0]


def test_the_longest_length_is_found_and_said():
    target = model_file(
        "lambda x: net(torch.arange(x.data.shape[1])) + x.data", before="net = nn.Embedding(20, 4)"
    )
    assert "raises above length 20" in fuzz(target, "--min-checked", 1, cases=96, status=0).stderr
    assert json.loads(dimfuzz("ops", "--json", "--target", target, status=0).stdout)["lengths"] == [[1, 20]]


def test_a_model_that_stacks_frames_gets_no_false_limit():
    target = model_file("lambda x: x.data.view(len(x.data), -1, 20)", "dimfuzz.floats(4, min_length=5)")
    assert json.loads(dimfuzz("ops", "--json", "--target", target, status=0).stdout)["lengths"] == [[5, 1020]]


def test_a_causal_input_that_no_result_follows_is_bad_input():
    inputs = "dimfuzz.floats(4), dimfuzz.floats(4, causal=True)"
    target = model_file("lambda x, y: (x.data + y.data[:, :1], y.mask)", inputs)
    assert "causal=True checks nothing" in fuzz(target, cases=4, status=2).stderr


def test_a_compiled_model_is_checked_eagerly():
    before = "net = torch.compile(nn.Sequential(nn.GroupNorm(1, 4)), backend='aot_eager')"
    fuzz(model_file("lambda x: net(x.data.mT)", before=before), cases=4, status=1)
    assert leads("out")["mine"]["where"][0]["module_class"] == "GroupNorm"


def test_a_case_names_no_code_and_is_a_skip_without_its_model():
    Path("stranger.case").write_text("x = sequences([3, 4])\nmodel(\"__import__('os').mkdir('ran')\", x)\n")
    for flags in ([], ["--target", "model:encoder.py"]):
        assert replay(*flags, "stranger.case", status=3)[0]["verdict"] == "skip"
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("statements", "words"),
    [
        ("x = sequences([])", "1 to 64 sequences"),
        ("x = sequences([3, 0])", "'lengths' of sequences takes ints from 1"),
        ("x = sequences([3, None])", "'lengths' of sequences takes ints from 1"),
        ("x = sequences([3], width=2)", "'width' is below"),
        ("x = sequences([3], cut=3)", "'cut' must be below"),
        ("x = sequences([3], seeds=[1, 2])", "one seed for each length"),
        ("x = sequences([3])\ny = sequences([1, 2])\nmodel('m', x, y)", "the same number of sequences"),
        ("x = sequences([3])\nd = dim(2)", "cannot use dim"),
    ],
)
def test_an_invalid_case_is_bad_input(statements, words):
    Path("bad.case").write_text(statements)
    assert words in dimfuzz("replay", "--target", LEAKY, "bad.case", status=2).stderr


@pytest.mark.slow
def test_an_exported_test_fails_until_the_fix():
    Path("leak.case").write_text(
        '# title: """ \\ end\nx = sequences([3, 4], pad="junk")\nmodel("leaky", x)\n'
    )
    dimfuzz(
        "export", "--to", "pytest", "--target", "model:encoder.py", "--out", "tests", "leak.case", status=0
    )
    assert "first goes wrong in layers.0.conv.depthwise" in run_pytest(status=1, cwd="tests")
    report = dimfuzz("export", "--to", "markdown", "--target", LEAKY, "leak.case", status=0).stdout
    assert "`layers.0.conv.depthwise`, at `encoder.py:" in report
    edit("encoder.py", "Encoder(masks_padding=False)", "Encoder(masks_padding=True)")
    run_pytest("tests", status=0)


@pytest.mark.slow
def test_a_known_leak_is_green_and_a_new_one_behind_it_is_red():
    old, new = with_leaks("old.py", 0), with_leaks("new.py", 0, 1)
    fuzz(old, cases=8, status=1)
    dimfuzz("accept", "--known", "known", "out", status=0)
    edit("old.py", "masks_padding=False))", "masks_padding=False), seed=5)")
    assert (
        "Not reported: 1 known finding"
        in fuzz(old, "--known", "known", out="same", cases=16, status=0).stdout
    )
    assert (
        "now wrong-value in layers.0.conv.depthwise, layers.1"
        in fuzz(new, "--known", "known", out="more", cases=8, status=1).stdout
    )
    assert (
        "now fixed" in fuzz(with_leaks("mended.py"), "--known", "known", out="less", cases=8, status=0).stdout
    )


@pytest.mark.slow
def test_against_a_base_only_a_new_leak_is_red():
    old, new = with_leaks("old.py", 0), with_leaks("new.py", 0, 1)
    fuzz(old, "--base", old, out="same", cases=16, status=0)
    assert findings("same", "old")
    said = fuzz(new, "--base", old, cases=8, status=1).stdout
    assert "newly goes wrong in layers.1.conv.depthwise" in said
    assert findings("out", "regression")[0]["where"][0]["module"] == "layers.1.conv.depthwise"


@pytest.mark.slow
def test_shards_merge():
    for shard in (1, 2):
        fuzz(LEAKY, "--shard", f"{shard}/2", out=f"shard{shard}", cases=4, status=1)
    dimfuzz("merge", "--out", "all", "shard1", "shard2", status=1)
    assert (summary("all")["cases"], list(leads("all"))) == (8, ["leaky"])
    assert "Difference by layer" in Path("all/report.html").read_text()


def test_pytest_runs_each_model_as_a_test():
    said = run_pytest("encoder.py", "--dimfuzz-time", "0.1", status=1)
    assert "FAILED encoder.py::leaky" in said and "1 failed, 1 passed" in said
    assert "In pytest, --known is --dimfuzz-known." in said
    assert "first goes wrong in layers.0.conv.depthwise" in said
