import itertools

import pytest
from regressions.draw import draws
from regressions.edits import HERE, listed, ops_with_known_bugs, regressions
from regressions.release import text_of
from regressions.rules import Rule, RuleError, apply

SOURCE = """class A:
    def f(self):
        return "é", 1 + 1


def f():
    return 1
"""
EDITS = listed("written") + listed("drawn") + listed("harmless")


@pytest.mark.parametrize(
    ("function", "occurrence", "numbers"),
    [("f", "only", "112"), ("A.f", 2, "121"), ("A.f", "all", "221"), ("", "all", "222")],
)
def test_a_rule_edits_the_matches_that_it_names(function, occurrence, numbers):
    edited = apply(Rule("a.py", function, "1", "2", occurrence), SOURCE)
    assert edited == SOURCE.replace("1", "{}").format(*numbers)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (Rule("a.py", "g", "1", "2"), "0 matches in a.py g"),
        (Rule("a.py", "A.f", "1", "2"), "2 matches in a.py A.f"),
        (Rule("a.py", "A.f", "1", "2", 3), "occurrence '3'"),
        (Rule("a.py", "f", "1", "1"), "changes nothing"),
        (Rule("a.py", "f", "1", "("), "does not compile"),
    ],
)
def test_a_rule_that_does_not_apply_is_an_error(rule, message):
    with pytest.raises(RuleError, match=message):
        apply(rule, SOURCE)


@pytest.mark.parametrize("edit", EDITS, ids=lambda edit: edit.name)
def test_each_rule_applies_and_compiles(edit):
    apply(edit.rule, text_of(edit.rule.file))


def test_the_stored_draws_are_the_first_of_the_seed():
    stored = [(edit.name, edit.rule) for edit in listed("drawn")]
    assert stored == list(itertools.islice(draws(), len(stored)))


def test_each_regression_has_a_witness_of_its_own():
    assert sorted(edit.witness for edit in regressions()) == sorted(HERE.glob("witnesses/*"))


def test_the_edits_have_the_stated_mix():
    edits, buggy = regressions(), ops_with_known_bugs()
    origins = [edit.origin for edit in edits]
    assert min(origins.count("written"), origins.count("drawn")) >= 30
    assert 3 * sum(edit.op in buggy for edit in edits) >= len(edits)
