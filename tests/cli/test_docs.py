"""Runs what the docs show, and compares the output. docs/testing.md lists the kinds of block."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from conftest import NEWEST, ROOT, checkout_of, dimfuzz, replay

README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/**/*.md"))]
UPSTREAM = "https://github.com/rwth-i6/returnn"

#: A finding is no failure of the command. The last exit status is left in the file $STATUS.
AS_WRITTEN = """
noting_status() {
  local status=0
  "$@" || status=$?
  echo $status >"$STATUS"
  ((status <= 1))
}
dimfuzz() { DIMFUZZ_COMMAND=dimfuzz noting_status "$DIMFUZZ" "$@"; }
pytest() { noting_status command pytest "$@"; }
"""
#: Runs a few cases in place of the time that a page gives.
SHORTENED = """
dimfuzz() {
  if [[ $1 == test ]]; then return; fi  # which is what runs this
  local words=()
  while (($#)); do
    if [[ $1 == --time ]]; then shift; else words+=("$1"); fi
    shift
  done
  if [[ ${words[0]} == fuzz && " ${words[*]} " != *" --cases "* ]]; then words+=(--cases 64); fi
  if [[ ${words[0]} == fuzz && " ${words[*]} " != *" --seed "* ]]; then words+=(--seed 1); fi
  noting_status "$DIMFUZZ" "${words[@]}"
}
"""
FENCED = re.compile(r"^```(.*?)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
#: These differ between machines.
MEASURED = re.compile(r"(?<=rounding is about )[\d.e-]+|\b[\d.]+(?= s\b)")


@dataclass
class Block:
    tags: list[str]
    text: str

    def is_run(self):
        return self.tags[:1] == ["sh"] and "untested" not in self.tags

    def option(self, name):
        return next((tag.split("=")[1] for tag in self.tags if tag.startswith(name + "=")), None)


def blocks(page):
    return [Block(tags.split(), text) for tags, text in FENCED.findall(page.read_text())]


def shows(shown, printed):
    """The lines must follow each other, anywhere in the output. `...` stands for any lines, or any text."""

    def lines(text):
        return [line.rstrip() for line in MEASURED.sub("N", text).splitlines()]

    pattern = "".join(
        "(?:.*\n)*?" if line.strip() == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
        for line in lines(shown)
    )
    return re.search("^" + pattern, "\n".join(lines(printed)) + "\n", re.MULTILINE) is not None


def run(commands, is_compared):
    script = AS_WRITTEN + ("" if is_compared else SHORTENED) + commands.replace("./dev ", "dimfuzz ")
    variables = {"PYTHONPATH": str(ROOT / "targets/python"), "STATUS": str(Path("status").absolute())}
    if UPSTREAM in commands:
        checkout_of(NEWEST, "upstream")
        variables |= {
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": f"url.{Path('upstream').absolute().as_uri()}.insteadOf",
            "GIT_CONFIG_VALUE_0": UPSTREAM,
        }
    done = subprocess.run(
        ["bash", "-e", "-c", script],
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0, commands + done.stdout
    return done.stdout


def unindented(text):
    return "\n".join(line.strip() for line in text.splitlines())


def name_of(page):
    return str(page.relative_to(ROOT).with_suffix("")).removeprefix("docs/")


def with_marks(page):
    """Each command on a Python target takes seconds. Those of the README always run."""
    is_slow = page != README and any(block.is_run() and "--target" in block.text for block in blocks(page))
    return pytest.param(page, marks=[pytest.mark.slow] if is_slow else [])


@pytest.mark.parametrize("page", [with_marks(page) for page in PAGES if blocks(page)], ids=name_of)
def test_a_page_shows_what_happens(page):
    if page != README:  # which must work in an empty folder
        for folder in ("corpus", "examples"):
            shutil.copytree(ROOT / folder, folder)
    found = blocks(page)
    printed = None
    for block, following in zip(found, [*found[1:], Block([], "")], strict=True):
        assert block.tags[:1] in (["sh"], ["output"], ["python"], ["cpp"], ["text"]), block
        if name := block.option("file"):
            Path(name).write_text(block.text)
        if source := block.option("from"):
            assert unindented(block.text) in unindented((ROOT / source).read_text()), block.text
        if block.tags[:2] == ["python", "case"]:
            Path("shown.case").write_text(block.text)
            assert replay("shown.case", status=0)[0]["verdict"] == "pass"
        if block.tags == ["output"]:
            assert printed is not None, f"no command comes just before:\n{block.text}"
            assert shows(block.text, printed), f"The page shows:\n{block.text}\nThe output is:\n{printed}"
        else:
            printed = run(block.text, following.tags == ["output"]) if block.is_run() else None
        if status := block.option("status"):
            assert Path("status").read_text().strip() == status, block.text


@pytest.mark.parametrize(
    ("shown", "is_shown"),
    [
        ("b 2\nc\n", True),
        ("a in 7 s\n...\nc\n", True),
        ("b ...\n", True),
        ("a in 1 s\nc\n", False),
        ("c\nb 2\n", False),
        ("b 3\n", False),
        ("b\n", False),
    ],
)
def test_output_is_compared_line_by_line(shown, is_shown):
    assert shows(shown, "a in 1 s\nb 2\nc\n") == is_shown


def test_the_op_table_is_that_of_the_signatures():
    assert (ROOT / "docs/manual/ops.md").read_text() == dimfuzz("ops", "--markdown", status=0).stdout


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    prose = re.sub("`.*?`", "", FENCED.sub("", page.read_text()))
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
