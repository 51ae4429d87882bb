"""docs/manual/bugs.md agrees with corpus/known, and its reproducers fail as it says."""

import ast
import os
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from bug_counts import as_table, read_finding, shipped_counts
from conftest import CORPUS, NEWEST, ROOT, installed

PAGE = ROOT / "docs/manual/bugs.md"
REPRODUCERS = ROOT / "docs/manual/bugs"

#: What each reproducer's failure says.
FAILURES = {
    "assign_key_axis": "assert [[5.0, 6.0], [3.0, 4.0]] == [[5, 2], [6, 4]]",
    "attention_chunk_positions": "At index 0 diff: [-0.0713",
    "attention_nan_gradient": "At index 1 diff: [[nan],",
    "average_pool": "At index 1 diff: [6.0, 4.0,",
    "conv_dilation": "{Dim{'time'['batch'(2)]}: 4} != {Dim{'time'['batch'(2)]}: 6}",
    "cross_entropy_padding": "At index 1 diff: 1.407",
    "int_times_float": "assert ('int32', torch.int32) == ('float32', torch.float32)",
    "jax_cum_concat_step": "At index 0 diff: [1.0, 2.0, 0.0] != [1, 2, 4]",
    "jax_gather_clip": "assert [6.0, 0.0] == [6, 8]",
    "nested_mean_with_holes": "assert 1.5 == 3",
    "nested_narrow": "At index 0 diff: [1.0, 2.0, 3.0, 0.0] != [1, 2, 3]",
    "nested_softmax_gradient": "At index 0 diff: [[[0.3324",
    "nested_transposed_sum": "assert [[3.0, 9.0], [15.0, 19.0]] ==",
    "onnx_strided_lengths": "assert [1, 1] == [2, 1]",
    "packed_gather": "Extra items in the left set:\n  Dim{'time'",
    "packed_short_sequence": "At index 1 diff: [[5.0, 6.0]] != [[4, 5]]",
    "packed_strided_cache": "At index 1 diff: [[8.0,",
    "positional_encoding_cache": "Extra items in the right set:\n  Dim{'time'(1)}",
    "power_minus_one": "assert [-2.0, -4.0] ==",
    "scan_final_state": "assert 14 == 16",
    "scatter_mean_padding": "At index 1 diff: [5.5, 3.5]",
    "slice_end": "assert [3, 3] == [3, 2]",
    "tensorflow_max_pool": "assert [0.0, -2.0, 0.0] == [-1, -2, -4]",
    "transposed_conv_output_padding": "assert [7, 5] == [8, 6]",
    "window_short_sequence": "assert [3, 1] == [3, 0]",
}
#: These run without RETURNN's native extension, which cannot be unloaded, so they share a second process.
WITHOUT_EXTENSION = [
    "int_times_float",
    "power_minus_one",
    "jax_cum_concat_step",
    "jax_gather_clip",
    "tensorflow_max_pool",
]


def links(text, pattern):
    return [(PAGE.parent / path).resolve() for path in re.findall(rf"\]\(({pattern})\)", text)]


def failures(names, backends, **variables):
    """The message that each reproducer fails with. An error in an import or a fixture gives none."""
    path = os.pathsep.join(
        folder for backend in backends for folder in installed(NEWEST, "--backend", backend)
    )
    environment = os.environ | variables | {"PYTHONPATH": path, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    files = [shutil.copy(REPRODUCERS / f"test_{name}.py", ".") for name in names]
    command = [sys.executable, "-m", "pytest", "--tb=line", "--junit-xml=out.xml", *files]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 1, done.stdout + done.stderr
    return {
        test.get("name").removeprefix("test_"): failure.get("message")
        for test in ElementTree.parse("out.xml").iter("testcase")
        for failure in test.iter("failure")
    }


def test_the_table_is_that_of_the_script():
    counts = PAGE.read_text().partition("\n## Counts\n")[2].partition("\n## ")[0]
    assert f"\n\n{as_table(shipped_counts())}\n\n" in "\n" + counts


def test_the_readme_sums_up_that_table():
    rows = list(shipped_counts().values())
    parts = rows[:2], rows[2:5], rows[5:7], rows[7:]
    sums = [(str(sum(row.major for row in part)), str(sum(row.minor for row in part))) for part in parts]
    assert re.findall(r"\| (\d+) \| (\d+) \|$", (ROOT / "README.md").read_text(), re.MULTILINE) == sums


def test_each_listed_bug_is_major_and_has_its_own_reproducer():
    listed = PAGE.read_text().partition("\n## The 25 worst\n")[2].partition("\n## ")[0]
    bugs = re.split(r"^### \d+\. ", listed, flags=re.MULTILINE)[1:]
    assert re.findall(r"^### (\d+)\. ", listed, re.MULTILINE) == [str(rank) for rank in range(1, 26)]
    titles, reproducers = set(), []
    for bug in bugs:
        (known,), (reproducer,) = links(bug, r"\S+\.case"), links(bug, r"\S+\.py")
        title = read_finding(known).title
        assert known.parents[1] == (CORPUS / "known").resolve()
        assert not title.startswith("Minor: ")
        assert bug.partition("\n")[0].replace("`", "") == title.removeprefix("PyTorch: ")
        case = reproducer.with_name(reproducer.stem.removeprefix("test_") + ".case")
        assert read_finding(case).title == title
        assert ast.get_docstring(ast.parse(reproducer.read_text()).body[-1]).splitlines()[0] == title
        titles.add(title)
        reproducers.append(reproducer.name)
    assert len(titles) == 25
    assert sorted(reproducers) == sorted(file.name for file in REPRODUCERS.glob("*.py"))
    assert sorted(reproducers) == sorted(f"test_{name}.py" for name in FAILURES)


@pytest.mark.slow
def test_each_reproducer_fails_for_its_reason():
    found = failures([name for name in FAILURES if name not in WITHOUT_EXTENSION], ["onnx"])
    found |= failures(WITHOUT_EXTENSION, ["jax", "tensorflow"], IN_OWN_PROCESS="1")
    assert found.keys() == FAILURES.keys()
    assert {name: message for name, message in found.items() if FAILURES[name] not in message} == {}
