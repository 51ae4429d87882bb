"""Short seeded campaigns, whose exit status must tell a regression from a harmless edit."""

import pytest
from regressions import catches
from regressions.edits import listed
from regressions.release import RELEASE, edited_target
from regressions.runs import fuzz

pytestmark = pytest.mark.slow

EDITS = {edit.name: edit for edit in listed("written") + listed("harmless")}
#: Each is in an op with a known bug that could pass for it. The numbers are cases, which a catch cuts short.
REGRESSIONS = {
    "gelu-plus-one": 100,
    "matmul-name-error": 100,
    "mean-valid-share": 300,
    "slice-negative-end": 1000,
}


@pytest.mark.parametrize("catch", [catches.with_base, catches.with_known])
@pytest.mark.parametrize(("name", "cases"), REGRESSIONS.items())
def test_a_regression_is_red(name, cases, catch, tmp_path):
    edit = EDITS[name]
    result = catch(edit, tmp_path, "--ops", edit.op, "--seed", 1, "--cases", cases)
    assert result["caught_by"], (tmp_path / "log.txt").read_text()


@pytest.mark.parametrize("flags", [("--base", RELEASE), ("--known", "@shipped")], ids=["base", "known"])
def test_a_harmless_edit_is_green(flags, tmp_path):
    with edited_target(EDITS["reduce-de-morgan"].rule) as target:
        run = fuzz(
            tmp_path, "--target", target, *flags, "--ops", "reduce_mean,gelu", "--seed", 1, "--cases", 200
        )
    assert run.exit_status == 0, (tmp_path / "log.txt").read_text()
    assert run.summary["cases"] == 200
