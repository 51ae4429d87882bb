"""Runs exported pytest files. export/CMakeLists.txt does so for gtest."""

import ast
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import BUGGY, CORPUS, ROOT, SUM, checkout_of, dimfuzz, edit, git, installed, replay

LATER = "returnn@1.20260105.192646"
KNOWN = CORPUS / "known/returnn"

#: Fails on BUGGY, and passes on LATER.
SCATTER = """d1 = dim(2)
d2 = dim(2)
mask1 = tensor([d1, d2], "bool", [[False, True], [True, False]])
d3 = dim(2)
x1 = tensor([d3], "float32", [0, 1])
x2 = tensor([d1, d2], "float32", [[0, 0], [0, 0]])
y1 = masked_scatter(x1, x2, mask=mask1, dims=[d2, d1], in_dim=d3)
"""
EXP = 'd = dim(2)\nx = tensor([d], "{}", {})\ny = exp(x)\n'
TIGHT = "Tighter than usual"


def export(to, target, *paths, status=0, out="tests"):
    return dimfuzz("export", "--to", to, "--target", target, "--out", out, *paths, status=status)


def printed(to, target, text):
    Path("bug.case").write_text(text, newline="")
    return dimfuzz("export", "--to", to, "--target", target, "bug.case", status=0).stdout


def library_of(target):
    if target == "torch-nested":
        return []
    folder = target.partition("@")[2]
    return (
        [str(Path(folder).resolve()), *installed(LATER)[1:]] if Path(folder).is_dir() else installed(target)
    )


def run_files(files, target):
    """For each file, the exception that its test ends in, or ""."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(library_of(target)), "TORCHDYNAMO_DISABLE": "1"}
    command = [sys.executable, "-m", "pytest", "--tb=line", "--junit-xml=results.xml", *files]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stdout + done.stderr
    outcomes = {}
    for test in ElementTree.parse("results.xml").iter("testcase"):
        assert test.find("error") is None, done.stdout
        message = "" if test.find("failure") is None else test.find("failure").get("message")
        # That of a test in its own process holds the output of another pytest.
        inner = re.findall("^E +((?:assert|[\\w.]*(?:Error|Exception|Failed))\\b.*)", message, re.MULTILINE)
        outcomes[test.get("classname").rpartition(".")[2].removeprefix("test_")] = (
            inner[0] if inner else message
        )
    return outcomes


def run_tests(folder, target):
    return run_files(sorted(Path(folder).glob("test_*.py")), target)


def failing(outcomes):
    return {name for name, message in outcomes.items() if message}


def with_exp(body):
    """The `--target` for a checkout of RETURNN in which `rf.exp` has this body."""
    target = checkout_of(LATER, "mine")
    with Path("mine/returnn/frontend/__init__.py").open("a") as module:
        module.write(f"\n\ndef exp(a):\n    {body}\n")
    return target


def fails_alike(verdict, message):
    if verdict["verdict"] != "fail":
        return not message
    if verdict["kind"] == "accepted-invalid":
        return "DID NOT RAISE" in message
    exception = verdict["signature"].partition("raised: ")[2].split(" ")[0]
    is_assert = message.startswith(("assert", "AssertionError"))
    return exception in message.partition(":")[0] if exception not in ("", "AssertionError") else is_assert


def disagreements(target, files):
    Path("cases").mkdir()
    for number, file in enumerate(files):
        shutil.copy(
            file,
            Path("cases", re.sub("[^A-Za-z0-9]+", "_", f"{number}_{file.stem}")[:40].rstrip("_") + ".case"),
        )
    dimfuzz("export", "--to", "pytest", "--target", target, "--out", "tests", "cases", status=0)
    outcomes = run_tests("tests", target)
    verdicts = {Path(each["file"]).stem: each for each in replay("--target", target, "cases", status=1)}
    assert {name for name, each in verdicts.items() if each["verdict"] != "skip"} <= outcomes.keys()
    return {name: message for name, message in outcomes.items() if not fails_alike(verdicts[name], message)}


def corpus_without_known():
    return [file for file in sorted(CORPUS.rglob("*.case")) if CORPUS / "known" not in file.parents]


@pytest.mark.parametrize("target", [LATER, "torch-nested"])
@pytest.mark.slow
def test_the_corpus_fares_alike_as_pytest_files(target):
    wrong = [
        ROOT / f"tests/fixtures/export/failing/fails_{name}.case" for name in ("dtype", "length", "value")
    ]
    assert disagreements(target, corpus_without_known() + wrong) == {}


@pytest.mark.slow
def test_a_wrong_size_shows_in_a_sparse_dim_without_a_name():
    case = CORPUS / "known/returnn/range_over_merged_dims-wrong-size-ragged.case"
    assert disagreements(LATER, [case]) == {}


@pytest.mark.slow
def test_old_bugs_fail_alike_and_pass_once_fixed():
    files = [file for file in corpus_without_known() if "# fails on: returnn@1.2025" in file.read_text()]
    assert disagreements(BUGGY, files) == {}
    (exported,) = Path("tests").glob("*masked_scatter_backup_order.py")
    Path("later").mkdir()
    shutil.copy(exported, "later")
    assert list(run_tests("later", LATER).values()) == [""]


def test_names_and_strings_stay_what_they_are():
    text = SUM.format(3).replace("dim(2)", """dim(2, name='"); raise SystemExit #\\\\\\n')""")
    Path("it's a.case").write_text(text.replace("batch", "lambda").replace("x ", "rf ").replace("(x", "(rf"))
    dimfuzz("export", "--to", "pytest", "--target", BUGGY, "--out", "tests", "it's a.case", status=0)
    assert run_tests("tests", BUGGY) == {"it_s_a": ""}


def test_names_are_short_unique_and_the_same_each_time():
    signature = "Backend-combine-raised-RuntimeError-TorchBackend-combine_raw-The-size-of"
    stems = [f"a/{signature}", f"a/{signature}-another", "a/sum", "b/sum", "a/" + "word_" * 20, "a/和"]
    for stem in stems:
        Path(stem).parent.mkdir(exist_ok=True)
        shutil.copy("good.case", stem + ".case")
    export("gtest", "impl", "a", "b")
    names = sorted(file.name.removesuffix("_test.cpp") for file in Path("tests").iterdir())
    assert sorted(re.sub("_[0-9a-f]{4}$", "", name) for name in names) == [
        *("reduce_sum", "reduce_sum_raised", "reduce_sum_raised", "sum", "sum_2"),
        "_".join(["word"] * 7),
    ]
    assert all(f"TEST(Dimfuzz, {name})" in Path(f"tests/{name}_test.cpp").read_text() for name in names)
    export("gtest", "impl", stems[1] + ".case", out="alone")
    (alone,) = Path("alone").iterdir()
    assert alone.read_text() == Path("tests", alone.name).read_text()


def docstring_of(source):
    return ast.get_docstring(ast.parse(source, feature_version=(3, 10)).body[-1])


@pytest.mark.slow
def test_the_comments_of_a_case_stay_text():
    title, reason, link = 'a """ b \\N \v c\x0c"', "<b>*x*</b> `y` \\", "https://example.org/a_b?c=1"
    text = f"# title: {title}\n# reason: {reason}\n# link: {link}\n{SUM.format(4)}"
    assert docstring_of(printed("pytest", "torch-nested", text)) == f"{title}\n\n{reason}\n\n{link}"
    comment = f'// a """ b \\N   c "\n//\n// {reason} //\n//\n// {link}\nTEST('
    assert comment in printed("gtest", "impl", text)
    assert printed("markdown", "impl", text).splitlines()[:5:2] == [
        r'# a """ b \\N   c "',
        r"**Why it is a bug:** \<b\>\*x\*\</b\> \`y\` \\",
        f"**See also:** <{link}>",
    ]
    assert docstring_of(printed("pytest", BUGGY, '# title: "x"\n' + SUM.format(3))) == '"x"'


@pytest.mark.slow
def test_only_a_failing_case_that_repeats_values_gets_distinct_ones():
    Path("zeros.case").write_text(SCATTER)
    Path("chosen.case").write_text(SCATTER.replace("[[0, 0], [0, 0]]", "[[9, 8], [7, 6]]"))
    Path("passes.case").write_text(EXP.format("float32", [0, 0]))
    Path("unmet.case").write_text(EXP.format("float32", [0, 0]) + "expect(y, [d], [1, 2])\n")
    export("pytest", BUGGY, "zeros.case", "chosen.case", "passes.case", "unmet.case")
    tests = {file.stem.removeprefix("test_"): file.read_text() for file in Path("tests").iterdir()}
    assert "tensor([[3, 4], [5, 6]]" in tests["zeros"]
    assert "tensor([[9, 8], [7, 6]]" in tests["chosen"]
    assert "tensor([0, 0]" in tests["passes"] and "tensor([0, 0]" in tests["unmet"]
    assert docstring_of(tests["zeros"]) == (
        "Regression test: masked_scatter gives wrong values\n\n"
        "The inputs are distinct numbers, in place of those of the shrunk case."
    )
    assert docstring_of(tests["passes"]) == "Checks the results of exp."
    assert failing(run_tests("tests", BUGGY)) == {"zeros", "chosen", "unmet"}
    assert failing(run_tests("tests", LATER)) == {"unmet"}


@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", "1e-5"), ("float64", "1e-7")])
def test_a_right_result_gets_an_ordinary_tolerance(dtype, tolerance):
    test = printed("gtest", "impl", EXP.format(dtype, [1, 2]))
    assert f"}}, {tolerance}));" in test and TIGHT not in test


@pytest.mark.slow
def test_a_small_error_gets_a_tolerance_that_shows_it():
    target = with_exp("return math_.exp(a) * (1 + (4e-6 if a.dtype == 'float32' else 3e-11))")
    cases = {
        "single": EXP.format("float32", [0.5, 0.25]),
        "double": EXP.format("float64", [0.5, 0.25]),
        "tiny": EXP.format("float32", [-10, -11]),
        "many": EXP.format("float64", [n / 300 for n in range(300)]).replace("dim(2)", "dim(300)"),
    }
    for name, text in cases.items():
        Path(f"{name}.case").write_text(text)
    export("pytest", target, *(f"{name}.case" for name in cases))
    assert all(TIGHT in file.read_text() for file in Path("tests").iterdir())
    assert "], 1e-11)" in Path("tests/test_double.py").read_text()
    assert failing(run_tests("tests", target)) == cases.keys()
    assert failing(run_tests("tests", LATER)) == set()


def test_a_fixed_case_is_tested_as_it_was_found():
    record = '# dimfuzz record: {"kind":"crashed","rounding":true,"needs":{"native-off":""}}\n'
    test = printed("pytest", LATER, record + EXP.format("float64", [0, 0]) + "expect(y, [d], [1, 1])\n")
    assert "_native._is_set_up" in test and TIGHT in test
    assert "in_own_process([] {" in printed("gtest", "impl", "# neg: crashed\n" + SUM.format(3))


#: A test of a project, which has chosen its own state.
NEIGHBOUR = """
import returnn.frontend as rf
from returnn.frontend import _native, attention
from returnn.util.basic import BehaviorVersion

AT_IMPORT = rf.get_selected_backend(), BehaviorVersion.get(), _native._is_set_up
rf.select_backend("numpy")
BehaviorVersion.set(17)
attention._sinusoidal_positional_encoding_cache.get = None


def test_the_state_is_ours():
    assert AT_IMPORT == (None, 0, False)
    assert (rf.get_selected_backend(), BehaviorVersion.get()) == ("numpy", 17)
    assert attention._sinusoidal_positional_encoding_cache.get is None
"""


@pytest.mark.slow
def test_verdicts_hang_neither_on_the_order_nor_on_other_tests():
    shutil.copy(KNOWN / "add-wrong-type-native-off.case", "off.case")
    with Path("good.case").open("a") as case:
        case.write("d = dim(4)\nz = sinusoidal_positional_encoding(spatial_dim=batch, feat_dim=d)\n")
    export("pytest", LATER, "off.case", "good.case")
    edit(
        "tests/test_good.py",
        "    batch = Dim(",
        "    assert _native._is_set_up and _native._module\n    batch = Dim(",
    )
    edit("tests/test_good.py", "import torch\n", "import torch\nfrom returnn.frontend import _native\n")
    Path("tests/test_neighbour.py").write_text(NEIGHBOUR)
    for order in (["off", "good", "neighbour"], ["good", "off", "neighbour"]):
        assert failing(run_files([f"tests/test_{name}.py" for name in order], LATER)) == {"off"}


@pytest.mark.slow
def test_a_crash_or_a_hang_fails_only_its_own_test():
    target = with_exp("import os, time; os.abort() if a.dtype == 'float32' else time.sleep(600)")
    Path("crash.case").write_text(EXP.format("float32", [1, 2]))
    Path("hang.case").write_text(EXP.format("float64", [1, 2]))
    export("pytest", target, "crash.case", "hang.case", "good.case")
    assert failing(run_files(["tests/test_crash.py"], LATER)) == set()
    edit("tests/test_hang.py", "timeout=120", "timeout=2")
    outcomes = run_tests("tests", target)
    assert "exit status -6" in outcomes["crash"] and "TimeoutExpired" in outcomes["hang"]
    assert outcomes["good"] == ""


@pytest.mark.parametrize(("to", "file"), [("gtest", "wrong_test.cpp"), ("markdown", "wrong.md")])
def test_an_edited_export_is_not_replaced(to, file):
    file = Path("tests", file)
    export(to, "impl", "wrong.case")
    edit("wrong.case", "[], 4", "[], 56")
    export(to, "impl", "wrong.case")
    edit(file, "56", "57")
    edited = file.read_text()
    shutil.copy("wrong.case", "next.case")
    error = export(to, "impl", "wrong.case", "next.case", status=2).stderr
    assert f"{file} was edited" in error and "move or delete it" in error
    assert file.read_text() == edited
    assert len(list(Path("tests").iterdir())) == 2


@pytest.mark.slow
def test_an_export_for_another_version_is_replaced():
    Path("bug.case").write_text(SCATTER)
    export("pytest", BUGGY, "bug.case")
    before = Path("tests/test_bug.py").read_text()
    export("pytest", LATER, "bug.case")
    assert Path("tests/test_bug.py").read_text() != before


@pytest.mark.slow
def test_markdown_is_a_report_with_a_test_and_a_case():
    report = printed("markdown", BUGGY, SCATTER)
    assert report.startswith("# masked_scatter gives wrong values with backup and another axis order\n")
    assert "Seen on `returnn 1.20250119.205709`" in report
    assert "- `y1` is `[[3, 1], [2, 6]]` over `[d2, d1]`" in report.partition("## Expected")[2]
    _, test, shrunk = re.findall(r"```python\n(.*?)```", report, re.DOTALL)
    Path("test_bug.py").write_text(test)
    assert run_tests(".", BUGGY)["bug"].startswith("assert")
    Path("bug.case").write_text(shrunk)
    assert replay("--target", BUGGY, "bug.case", status=1)[0]["kind"] == "wrong-value"
    assert "nothing to export" in dimfuzz("export", "--to", "markdown", "good.case", status=3).stderr


def test_a_report_names_the_exception_and_the_commit():
    target = with_exp("raise KeyError('no exp')")
    git("mine", "commit", "-qam", "Break exp")
    report = printed("markdown", target, EXP.format("float32", [1, 2]))
    assert report.startswith("# exp raises KeyError: 'no exp'\n")
    assert "`returnn/frontend/__init__.py:" in report.partition("## Where")[2]
    assert f"`returnn at commit {git('mine', 'rev-parse', 'HEAD')[:12]}`" in report and "mine" not in report
