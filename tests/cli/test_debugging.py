"""What `replay` offers to someone who is fixing the bug."""

import subprocess
from pathlib import Path

from conftest import (
    BUGGY,
    DIMFUZZ,
    DOUBLED_TANH,
    INPUTS,
    before_tanh,
    checkout_of,
    dimfuzz,
    edit,
    example_library,
    fuzz,
    git,
    replay,
)

RAISES = before_tanh("print('on the way')", "secret = 6 * 7", "raise KeyError('no')")


def said_by(*flags, edits, status, typed=""):
    target = example_library("library", *edits)
    return dimfuzz("replay", "--target", target, *flags, "tanh.case", status=status, typed=typed)


def test_the_librarys_prints_are_hidden():
    done = said_by(edits=[RAISES], status=1)
    assert "on the way" not in done.stdout + done.stderr


def test_verbose_shows_prints_and_the_traceback_once():
    at_import = "import numpy as np\n", "import numpy as np, sys\nprint('imported', file=sys.stderr)\n"
    said = said_by("--verbose", edits=[RAISES, at_import], status=1).stderr
    assert [said.count(text) for text in ("imported", "on the way", "Traceback", "raise KeyError('no')")] == [
        1
    ] * 4


def test_pdb_stops_where_the_step_raises():
    assert "(Pdb) 42\n" in said_by("--pdb", edits=[RAISES], status=1, typed="p secret\nc\n").stdout


def test_pdb_stops_as_a_silent_step_enters_the_library():
    said = said_by("--pdb", edits=[DOUBLED_TANH], status=1, typed="p float(a.array) + 41\nq\n").stdout
    assert "tanh()" in said
    assert "(Pdb) 42.0\n" in said
    assert "signature: tanh: wrong-value" in said


def test_a_breakpoint_is_no_finding_and_stops_pdb():
    target = example_library("library", before_tanh("secret = 6 * 7", "breakpoint()"))
    command = ["replay", "--target", target, "tanh.case"]
    assert "(Pdb)" not in dimfuzz(*command, status=0).stdout
    assert "(Pdb) 42\n" in dimfuzz(*command, "--pdb", status=0, typed="p secret\nc\n").stdout
    dimfuzz(*command, "--pdb", status=0)  # whose input has ended


def test_pdb_needs_python():
    assert "for Python targets" in dimfuzz("replay", "--pdb", "good.case", status=2).stderr


def test_the_failure_is_printed_before_it_is_shrunk():
    wait = "while os.path.exists('called') and not os.path.exists('read'): pass"
    target = example_library("library", DOUBLED_TANH, before_tanh("import os", wait, "open('called', 'w')"))
    with subprocess.Popen(
        [DIMFUZZ, "replay", "--target", target, "tanh.case"], stdout=subprocess.PIPE, text=True
    ) as run:
        assert "wrong-value in tanh" in run.stdout.readline()
        Path("read").touch()
        rest = run.stdout.read()
    assert "signature: tanh: wrong-value\n" in rest
    assert "time ran out" not in rest


def test_needs_speak_of_the_users_own_case_and_the_signature_of_its_op():
    said = dimfuzz(
        "replay", "--target", "torch-nested", INPUTS / "needs_of_another_case.case", status=1
    ).stdout
    assert "passes when x is stored as [b, t, h, f]" in said
    assert "signature: squeeze_dim: raised" in said


def test_a_skip_says_that_it_is_the_library_that_lacks_the_op():
    Path("new.case").write_text('x = tensor([], "float32", 1)\ny = log_add_exp(x, x)\nz = tanh(x)\n')
    [verdict] = replay("--target", BUGGY, "new.case", status=3)
    assert verdict["reason"] == "line 2: this version of returnn has no log_add_exp"


def test_a_checkout_is_named_by_its_path_and_commit():
    target = checkout_of(BUGGY, "checkout")
    name = f"on returnn@checkout at {git('checkout', 'rev-parse', 'HEAD')[:10]}\n"
    assert name in dimfuzz("replay", "--target", target, "wrong.case", status=1).stdout
    edit("checkout/returnn/frontend/math_.py", "def tanh(", "def  tanh(")
    assert (
        name.replace("\n", " with edits\n")
        in dimfuzz("replay", "--target", target, "wrong.case", status=1).stdout
    )


def test_replay_says_what_has_become_of_a_finding():
    fuzz(example_library("before", DOUBLED_TANH), cases=32, status=1)
    command = ["replay", "out/findings", "--target"]
    assert "tanh-wrong-value.case: passes\n" in dimfuzz(*command, example_library("fixed"), status=0).stdout
    said = dimfuzz(*command, example_library("worse", RAISES), status=1).stdout
    assert "it was found as: tanh: wrong-value\n" in said
