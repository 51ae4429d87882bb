"""Runs the cases and commands that the manual shows. Blocks marked `untested` need a network or minutes."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT, dimfuzz, replay

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]

#: Runs a few cases in place of the time that a page gives. A finding is no failure of the command.
SHORTENED = """
dimfuzz() {
  if [[ $1 == test ]]; then return; fi  # which is what runs this
  local words=()
  while (($#)); do
    if [[ $1 == --time ]]; then shift; else words+=("$1"); fi
    shift
  done
  if [[ ${words[0]} == fuzz ]]; then words+=(--cases 64); fi
  if [[ ${words[0]} == fuzz && " ${words[*]} " != *" --seed "* ]]; then words+=(--seed 1); fi
  "$DIMFUZZ" "${words[@]}" || (($? == 1))
}
"""


def blocks(kind):
    pattern = re.compile(f"^```{kind}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [
        pytest.param(block, id=page.stem) for page in PAGES for block in pattern.findall(page.read_text())
    ]


@pytest.mark.parametrize("text", blocks("python case"))
def test_a_case(text):
    Path("shown.case").write_text(text)
    assert replay("shown.case", status=0)[0]["verdict"] == "pass"


@pytest.mark.parametrize("commands", blocks("sh"))
def test_commands(commands):
    Path("docs").mkdir()
    for folder in ("corpus", "examples"):
        shutil.copytree(ROOT / folder, folder)
    script = SHORTENED + commands.replace("./dev ", "dimfuzz ")
    done = subprocess.run(["bash", "-e", "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_op_table_is_that_of_the_signatures():
    assert (ROOT / "docs/manual/ops.md").read_text() == dimfuzz("ops", "--markdown", status=0).stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = re.sub("`.*?`", "", page.read_text())
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
