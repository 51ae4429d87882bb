"""Runs exported pytest files. export/CMakeLists.txt does so for gtest."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import BUGGY, CORPUS, ROOT, SUM, dimfuzz, installed, replay


def run_tests(folder, target):
    """For each file, the exception that its test ends in, or ""."""
    files = sorted(Path(folder).glob("test_*.py"))
    native_off = [file for file in files if "_native" in file.read_text()]
    outcomes = {}
    library = [] if target == "torch-nested" else installed(target)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(library), "TORCHDYNAMO_DISABLE": "1"}
    for group in filter(None, [native_off, [file for file in files if file not in native_off]]):
        command = [sys.executable, "-m", "pytest", "--tb=line", "--junit-xml=results.xml", *group]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert done.returncode in (0, 1), done.stdout + done.stderr
        for test in ElementTree.parse("results.xml").iter("testcase"):
            failure = test.find("failure")
            name = test.get("classname").rpartition(".")[2].removeprefix("test_")
            outcomes[name] = "" if failure is None else failure.get("message")
    return outcomes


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
        shutil.copy(file, Path("cases", re.sub("[^A-Za-z0-9]+", "_", f"{number}_{file.stem}") + ".case"))
    dimfuzz("export", "--to", "pytest", "--target", target, "--out", "tests", "cases", status=0)
    outcomes = run_tests("tests", target)
    verdicts = {Path(each["file"]).stem: each for each in replay("--target", target, "cases", status=1)}
    assert {name for name, each in verdicts.items() if each["verdict"] != "skip"} <= outcomes.keys()
    return {name: message for name, message in outcomes.items() if not fails_alike(verdicts[name], message)}


def corpus_without_known():
    return [file for file in sorted(CORPUS.rglob("*.case")) if CORPUS / "known" not in file.parents]


@pytest.mark.parametrize("target", ["returnn@1.20260105.192646", "torch-nested"])
def test_the_corpus_fares_alike_as_pytest_files(target):
    wrong = [ROOT / f"export/failing/fails_{name}.case" for name in ("dtype", "length", "value")]
    assert disagreements(target, corpus_without_known() + wrong) == {}


def test_a_wrong_size_shows_in_a_sparse_dim_without_a_name():
    case = CORPUS / "known/returnn/range_over_merged_dims-wrong-size-ragged.case"
    assert disagreements("returnn@1.20260105.192646", [case]) == {}


def test_old_bugs_fail_alike_and_pass_once_fixed():
    files = [file for file in corpus_without_known() if "# fails on: returnn@1.2025" in file.read_text()]
    assert disagreements(BUGGY, files) == {}
    (exported,) = Path("tests").glob("*masked_scatter_backup_order.py")
    Path("later").mkdir()
    shutil.copy(exported, "later")
    assert list(run_tests("later", "returnn@1.20260105.192646").values()) == [""]


def test_names_and_strings_stay_what_they_are():
    text = SUM.format(3).replace("dim(2)", """dim(2, name='"); raise SystemExit #\\\\\\n')""")
    Path("it's a.case").write_text(text.replace("batch", "lambda").replace("x ", "rf ").replace("(x", "(rf"))
    dimfuzz("export", "--to", "pytest", "--target", BUGGY, "--out", "tests", "it's a.case", status=0)
    assert run_tests("tests", BUGGY) == {"it_s_a": ""}


def test_markdown_is_a_report_with_a_test_and_a_case():
    case = CORPUS / "packing/masked_scatter_backup_order.case"
    report = dimfuzz("export", "--to", "markdown", "--target", BUGGY, case, status=0).stdout
    assert report.startswith("# wrong-value in `masked_scatter`")
    _, test, shrunk = re.findall(r"```python\n(.*?)```", report, re.DOTALL)
    Path("test_bug.py").write_text(test)
    assert run_tests(".", BUGGY)["bug"].startswith("assert")
    Path("bug.case").write_text(shrunk)
    assert replay("--target", BUGGY, "bug.case", status=1)[0]["kind"] == "wrong-value"
    assert "nothing to export" in dimfuzz("export", "--to", "markdown", "good.case", status=3).stderr
