"""Help, completion, and what a terminal and a log are shown."""

import os
import pty
import re
import subprocess

import pytest
from conftest import DIMFUZZ, dimfuzz


def test_help_has_examples_and_the_version_a_number():
    assert re.fullmatch(r"dimfuzz \d+\.\d+\.\d+\n", dimfuzz("--version", status=0).stdout)
    for command in complete(""):
        if not command.startswith("-"):
            assert f"dimfuzz {command} " in dimfuzz(command, "--help", status=0).stdout


def complete(*words):
    script = dimfuzz("completion", "bash", status=0).stdout
    script += 'COMP_WORDS=(dimfuzz "$@"); COMP_CWORD=$#; _dimfuzz; echo "${COMPREPLY[@]}"'
    return subprocess.check_output(["bash", "-c", script, "bash", *words], text=True).split()


def test_completion_knows_commands_flags_and_choices():
    assert complete("re") == ["replay", "report"]
    assert complete("fuzz", "--s") == ["--seed", "--shard", "--since"]
    assert complete("export", "--to", "") == ["pytest", "gtest", "markdown"]
    assert complete("replay", "--target", "t") == ["torch-nested"]


@pytest.mark.parametrize(("no_color", "is_coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_it_is_turned_off(no_color, is_coloured):
    ours, theirs = pty.openpty()
    environment = os.environ | {"NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run([DIMFUZZ, "replay", "wrong.case"], stdout=theirs, env=environment)
    shown = os.read(ours, 1000)
    assert b"wrong-value" in shown
    assert (b"\x1b[" in shown) == is_coloured


@pytest.mark.slow
def test_a_log_gets_plain_lines():
    command = [DIMFUZZ, "fuzz", "--time", "600", "--seed", "1"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
        line = next(line for line in run.stderr if b"checked" in line)
        run.terminate()
    assert re.fullmatch(rb"\d+ s   [\d,]+ cases   [\d,]+ steps checked   0 findings\n", line)
