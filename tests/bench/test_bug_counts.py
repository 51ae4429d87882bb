import pytest
from bug_counts import PARTS, Count, Finding, as_table, count, read_finding

PADDED = PARTS["returnn"]


def counted(*findings):
    return count([Finding(*each) for each in findings])


def test_findings_with_one_title_are_one_bug():
    findings = [("returnn", "slice is off by one")] * 3 + [("returnn", "pad raises")]
    assert counted(*findings) == {PADDED: Count(major=2, findings=4)}


@pytest.mark.parametrize(
    ("title", "counts"),
    [
        ("Minority votes are wrong", {PADDED: Count(major=1, findings=1)}),
        ("Minor: pad raises", {PADDED: Count(minor=1, findings=1)}),
        ("Minor: Not promised: pad raises", {PADDED: Count(unpromised=1, findings=1)}),
        ("PyTorch: conv2d is wrong", {"PyTorch itself": Count(major=1, findings=1)}),
        ("Minor: JAX: pad raises", {"JAX itself": Count(minor=1, findings=1)}),
        ("PyTorch tensors are cast", {PADDED: Count(major=1, findings=1)}),
        ("slice: wrong-size: end, ragged", {PADDED: Count(untraced=1)}),
        ("TorchBackend.pad: raised: TypeError in pad", {PADDED: Count(untraced=1)}),
    ],
)
def test_a_title_gives_the_rank_and_the_library(title, counts):
    assert counted(("returnn", title)) == counts


def test_a_bug_in_several_parts_counts_for_the_first():
    findings = [(part, "slice is off by one") for part in ("returnn-jax", "returnn", "returnn-storage")]
    assert counted(*findings) == {PADDED: Count(major=1, findings=3)}


@pytest.mark.parametrize(
    ("folder", "line", "part"),
    [
        ("returnn", 'x = tensor([d], "int32", [1], packed=True)', "returnn-storage"),
        ("returnn", 'd = dim(sizes, capacity="+2")', "returnn-storage"),
        ("returnn", "y = pack(x)", "returnn-storage"),
        ("returnn", "y, d = pack_padded(x, dims=[batch, time])", "returnn"),
        ("returnn", "\n# reason: It fails with packed=True too.", "returnn"),
        ("returnn-jax", 'd = dim(sizes, capacity="+2")', "returnn-jax"),
    ],
)
def test_only_a_statement_puts_a_finding_under_storage(tmp_path, folder, line, part):
    file = tmp_path / folder / "bug.case"
    file.parent.mkdir()
    file.write_text(f"# title: pad raises\n{line}\n")
    assert read_finding(file) == Finding(part, "pad raises")


def test_the_table_ends_in_the_totals():
    table = as_table({"A": Count(1, 2, 3, 40, 0), "B": Count(5, 0, 1, 7, 2)})
    assert table.splitlines()[2:] == [
        "| A | 1 | 2 | 3 | 40 | 0 |",
        "| B | 5 | 0 | 1 | 7 | 2 |",
        "| All | 6 | 2 | 4 | 47 | 2 |",
    ]
