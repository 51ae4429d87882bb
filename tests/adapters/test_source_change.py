"""Which lines count as changed, and that their markers run just when a call passes them."""

import sys
import textwrap
from pathlib import Path

import pytest
from dimfuzz_change.change import change_between
from dimfuzz_worker.watcher import TOOL, Watcher


@pytest.fixture
def reached_by():
    """For a source and some of its lines, a function that says whether `f(x)` runs one of them."""
    watcher = Watcher(Path("/library"))

    def load(source, lines):
        names = {}
        exec(compile(source, "/library/m.py", "exec"), names)
        watcher.watch([("m.py", line) for line in lines])

        def run(x):
            watcher.begin_case(lambda: 0)
            names["f"](x)
            return bool(watcher.end_case())

        return run

    yield load
    sys.monitoring.set_events(TOOL, 0)
    sys.monitoring.free_tool_id(TOOL)


def encoded(files):
    files = files if isinstance(files, dict) else {"m.py": files}
    return {
        name: text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode()
        for name, text in files.items()
    }


def change(old, new):
    return change_between(encoded(old), encoded(new))


def markers(old, new):
    return {each["line"]: [line for _, line in each["markers"]] for each in change(old, new)["lines"]}


def test_comments_docstrings_layout_and_the_order_of_functions_are_no_change():
    old = "def f(a, b):\n  'old'\n  return g(a, 'x', 16)\ndef g(): pass"
    new = '''
        """New."""
        def g():
            pass

        def f(a,
              b):  # why
            """New."""
            return (g(
                a, u"x", 0x10,
            ))
        '''
    assert change(old, new) == {"lines": [], "other_files": []}


FUNCTION = """
def f(x, k=1):
    "Doc."
    global g
    y = abs(x)
    if x > 0:
        y += 1
        y *= 2
    elif (
        x < -5
    ):
        for i in range(2):
            y -= i
    else:
        y = max(
            y,
            (
                3,
                4,
            )[0],
            abs(k)
            if x
            else round(k),
        )
    try:
        1 / x
    except ZeroDivisionError:
        y = 0
    return y
"""
INPUTS = {1, -9, -1, 0}


@pytest.mark.parametrize(
    ("before", "after", "line", "passed_by"),
    [
        ("y += 1", "y += 2", 6, {1}),
        ("x > 0", "x >= 1", 5, INPUTS),
        ("x < -5", "x < -6", 9, {-9, -1, 0}),
        ("y -= i", "y += i", 12, {-9}),
        ("    4,", "    5,", 18, {-1, 0}),
        ("round(k)", "int(k)", 22, {0}),
        ("except ZeroDivisionError", "except ArithmeticError", 26, {0}),
        ("k=1", "k=2", 1, INPUTS),
        ("global g", "global h", 3, INPUTS),
        ("        y += 1\n", "", 6, {1}),
        ("        y *= 2\n", "", 6, {1}),
        ("        y = 0\n", "        pass\n", 27, {0}),
        ("    y = abs(x)\n", "    y = abs(x)\n    y = +y\n", 5, INPUTS),
    ],
)
def test_a_marker_runs_just_when_its_place_is_passed(reached_by, before, after, line, passed_by):
    source = FUNCTION.replace(before, after)
    found = markers(FUNCTION, source)
    assert list(found) == [line]
    run = reached_by(encoded(source)["m.py"], found[line])
    assert {x for x in INPUTS if run(x)} == passed_by


@pytest.mark.parametrize(
    "source",
    [
        "def f(x, k=1): return x",
        "def f(x, k=1):\n  pass",
        "def f(x, k=1):\n  try:\n    return x\n  finally:\n    pass",
        "def f(x, k=1):\n  while True:\n    break",
        "def f(x, k=1):\n  return (\n    k if\n    x else 2)",
        "def f(x, k=1):\n  @staticmethod\n  def g():\n    pass",
        "def f(x, k=1):\n  match x:\n    case 1:\n      pass",
        "def g(k=1):\n  yield k\ndef f(x):\n  return list(g())",
        "class A:\n  def g(self, k=1):\n    nonlocal __class__\n    super()\nf = lambda x: A().g()",
    ],
)
def test_the_start_of_any_function_has_an_event(reached_by, source):
    (start,) = markers(source.replace("k=1", "k=0"), source).values()
    assert reached_by(source, start)(0)


def test_the_approach_is_the_branches_around_a_line_then_the_start():
    (line,) = change(FUNCTION, FUNCTION.replace("y -= i", "y += i"))["lines"]
    assert [number for _, number in line["approach"]] == [11, 9, 5, 4]


def test_a_changed_condition_leaves_its_block_alone_and_a_new_one_does_not():
    old = "def f(x):\n  a(x)\n  if x:\n    b(x)\n  c(x)"
    assert markers(old, "def f(x):\n  z = 1\n  a(x)\n  if not x:\n    b(x)\n  c(x)") == {2: [2], 4: [4]}
    assert markers(old, "def f(x):\n  a(x)\n  if x:\n    b(x)\n  if a:\n    c(x)") == {5: [5], 6: [6]}


def test_indentation_is_more_than_layout():
    assert markers("def f(x):\n  if x:\n    a()\n    b()", "def f(x):\n  if x:\n    a()\n  b()") == {
        3: [3],
        4: [4],
    }


def test_a_removed_clause_is_marked_by_its_head():
    assert markers("def f(x):\n  if x:\n    a()\n  else:\n    b()", "def f(x):\n  if x:\n    a()") == {2: [2]}


CONSTANTS = """
from math import pi, e
EPS = 1
TWICE = 2 * EPS
class A:
    size = 3
    def get(self, size):
        print(size, self.EPS)
        return self.size
def f(x):
    x += EPS
    x += TWICE
    return pi
def g(x=EPS):
    return e
"""


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("EPS = 1", "EPS = 2", {2: [10, 11, 14]}),
        ("size = 3", "size = 4", {5: [8]}),
        ("pi, e", "tau as pi, e", {1: [12]}),
        ("from math import pi, e\n", "", {1: [11, 13]}),
        ("class A:", "class A(dict):", {4: [7]}),
        ("def g(", "@cache\ndef g(", {13: [15]}),
        ("def g(", "print()\ndef g(", {13: []}),
    ],
)
def test_what_runs_at_import_is_marked_by_its_uses(before, after, expected):
    assert markers(CONSTANTS, CONSTANTS.replace(before, after)) == expected


def test_a_function_that_is_gone_or_renamed_is_marked_by_its_callers():
    old = "def a(): return b()\ndef b(): return 1\ndef c(): return 2"
    assert markers(old, old.replace("def b(): return 1\n", "")) == {2: [1]}
    assert markers(old, old.replace("def b", "def d")) == {2: [1, 2]}


def test_uses_in_other_files_count():
    user = "import m\nfrom m import EPS\ndef f(a):\n  a.EPS\n  m.EPS\n  EPS\n  a.gone()"
    old = "EPS = 1\nclass A:\n  kept = 1\n  def gone(self): pass"
    lines = change({"m.py": old, "u.py": user}, {"m.py": "EPS = 2\nclass A:\n  kept = 1", "u.py": user})[
        "lines"
    ]
    assert [each["markers"] for each in lines] == [[("u.py", 5), ("u.py", 6)], [("u.py", 7)]]


def test_files_without_lines_to_watch_are_listed_apart():
    old = {"a.cpp": "1", "broken.py": "", "gone.py": "x = 1", "same.py": "(", "stamp.py": "version = '1'"}
    new = {
        "a.cpp": "2",
        "broken.py": "(",
        "binary.py": b"\xff\0",
        "same.py": "(",
        "stamp.py": "version = '2'",
    }
    assert change(old, new) == {"lines": [], "other_files": ["a.cpp", "binary.py", "broken.py", "gone.py"]}


def test_all_of_a_new_file_is_changed():
    assert markers({}, "def f():\n  'Doc.'\n  return 1") == {1: [3], 3: [3]}


def test_files_are_read_as_python_reads_them():
    old = "def f():\n\f\n  return 'é'\n".encode("utf-8-sig")
    new = "# coding: latin-1\r\ndef f():\r\n\f\r\n  return 'é'\r\n"
    assert markers({"m.py": old}, {"m.py": new.encode("latin-1")}) == {}
    assert markers({"m.py": old}, {"m.py": new.replace("é", "è").encode("latin-1")}) == {4: [4]}
