"""Input as people really give it, files past the limits, and files of format 1, which must always open."""

import json
import resource
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import DIMFUZZ, INPUTS, ROOT, dimfuzz, example_library, fuzz, replay, summary

FORMAT_1 = ROOT / "tests/fixtures/format-1"
MODEL = "v = dim(3)\nd = dim(4)\nm = {}"

PAST_LIMITS = {
    "brackets": ("y = neg(" + "[" * 200_000, "nest deeper than 32"),
    "bytes": ("#" * (16 << 20) + "\nn = dim(1)", "limit of 16 MiB"),
    "statements": ("dim(1)\n" * 10_001, ":10001:1: the case is above the limit of 10000 statements"),
    "size": ("n = dim(2000000000)\ny = range_over_dim(n)", ":1:5: a size is above the limit"),
    "elements": ("a = dim(60000)\nb = dim(60000)\ny = zeros([a, b])", "limit of 1048576 elements"),
    "rank": (
        "".join(f"{d} = dim(1)\n" for d in "abcdefghijklm") + f"zeros([{','.join('abcdefghijklm')}])",
        "12 dims",
    ),
    "in all": ("n = dim(1000000)\n" + "range_over_dim(n)\n" * 1000, "elements in all"),
    "padding": ("n = dim(1)\nx = ones([n])\npad(x, axes=[n], padding=[(0, 2000000000)])", "above the limit"),
    "layers": (
        MODEL.format("TransformerEncoder(v, d, num_layers=2000000000, num_heads=1)"),
        "above the limit",
    ),
    "weights": ("d = dim(1000000)\nm = Linear(d, d)", "above the limit"),
}


@pytest.mark.parametrize("name", PAST_LIMITS)
def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_time(name):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    text, cause = PAST_LIMITS[name]
    Path("big.case").write_text(text)
    done = subprocess.run([DIMFUZZ, "replay", "big.case"], preexec_fn=cap, capture_output=True, text=True)
    assert done.returncode == 2, done.stderr
    assert cause in done.stderr


def test_a_file_without_an_end_or_without_a_statement():
    assert "limit of 16 MiB" in dimfuzz("replay", "/dev/zero", status=2).stderr
    Path("größe.case").touch()
    assert "größe.case:1:1: the case has no statements" in dimfuzz("replay", "größe.case", status=2).stderr


def test_a_folder_is_read_as_people_keep_it():
    for name in ("cases/BUG.CASE", "elsewhere/linked.case"):
        Path(name).parent.mkdir()
        shutil.copy("good.case", name)
    Path("cases/link").symlink_to("../elsewhere")
    Path("cases/circle").symlink_to(".")
    Path("cases/._a.case").write_bytes(b"\0\5\x16\7")
    Path("cases/.#a.case").symlink_to("someone@somewhere.123")
    assert [each["file"] for each in replay("cases", status=0)] == [
        "cases/BUG.CASE",
        "cases/link/linked.case",
    ]


def test_a_title_ends_at_a_lone_cr():
    fuzz("impl", "--known", INPUTS / "cr_line_ends.case", cases=8, status=0)
    assert summary("out")["known"][0]["title"] == "With CR line ends the whole file becomes the title"


def test_junit_is_well_formed_whatever_the_text():
    Path("\uffff\ufffe\1.case").write_text(Path("wrong.case").read_text())
    dimfuzz("replay", "\uffff\ufffe\1.case", INPUTS / "junit_noncharacter.case", "--junit", "r.xml", status=1)
    assert "it is 3" in ElementTree.parse("r.xml").find("testcase/failure").text
    target = example_library("library", ("np.tanh(", "1 + np.tanh("))
    fuzz(target, "--known", INPUTS / "junit_noncharacter.case", "--ops", "cumsum", cases=8, status=0)
    dimfuzz("report", "out", "--junit", "r.xml", status=0)
    assert "U+FFFF (\ufffd)" in ElementTree.parse("r.xml").find("testcase/skipped").text


def test_numbers_with_leading_zeros_are_decimal():
    dimfuzz("fuzz", "--seed", "010", "--cases", "010", "--jobs", "01", "--out", "out", status=0)
    assert (summary("out")["seed"], summary("out")["cases"]) == (10, 10)


@pytest.mark.parametrize("target", ["impl", "exec:python3 adapter.py"])
def test_an_interpreter_that_would_not_be_used(target):
    said = dimfuzz("replay", "--target", target, "--python", "python3", "good.case", status=2).stderr
    assert "--python is for models, returnn and torch-nested" in said


def test_a_case_of_format_1():
    assert replay(FORMAT_1 / "every-statement.case", status=0)[0]["verdict"] == "pass"


def test_a_known_folder_of_format_1():
    dimfuzz("fuzz", "--known", FORMAT_1 / "known", "--cases", 8, "--seed", 1, "--out", "out", status=0)
    (witness,) = summary("out")["known"]
    assert witness["title"] == "A sum takes in the padding"
    assert witness["link"] == "https://example.org/1"
    assert witness["reason"] == "The first row has one element."


@pytest.mark.parametrize("name", ["output", "output-without-streams"])
def test_an_output_folder_of_format_1(name):
    stored = json.loads((FORMAT_1 / name / "summary.json").read_text())
    shutil.copytree(FORMAT_1 / name, "old")
    dimfuzz("report", "old", status=0)
    dimfuzz("merge", "--out", "new", "old", status=1)
    new = summary("new")
    assert all(
        new[key] == stored[key] for key in ("target", "seed", "cases", "steps_checked", "steps_skipped")
    )
    by_id = (sorted(each["findings"], key=lambda finding: finding["id"]) for each in (stored, new))
    for old_finding, new_finding in zip(*by_id, strict=True):
        assert old_finding.items() <= new_finding.items()
        _, _, statements = Path("old", old_finding["case"]).read_text().partition("format(1)")
        assert statements and Path("new", new_finding["case"]).read_text().endswith(statements)
