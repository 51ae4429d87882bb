"""What a known case silences, and what `accept` records."""

import re
from pathlib import Path

import pytest
from conftest import (
    BUGGY,
    CORPUS,
    DOUBLED_TANH,
    UNMASKED_SUM,
    checkout_of,
    dimfuzz,
    edit,
    example_library,
    fuzz,
    summary,
)

LATER = "returnn@1.20260105.192646"


def accept_all(target, *flags):
    fuzz(target, *flags, out="first", status=1)
    dimfuzz("accept", "--known", "known", "first", status=0)


def statuses(folder):
    return {(Path(each["file"]).name.split("-")[0], each["status"]) for each in summary(folder)["known"]}


def forget_records():
    for file in Path("known").iterdir():
        file.write_text(re.sub("# dimfuzz record: .*\n", "", file.read_text()))


def test_a_case_that_fails_in_another_way_is_red_until_it_is_accepted_again():
    target = example_library("library", DOUBLED_TANH)
    accept_all(target)
    said = fuzz(target, "--known", "known", out="same", status=0).stdout
    assert "--known known\n      a longer run" in said

    edit("library/padded.py", "2 * np.tanh", "3 * np.tanh")
    said = fuzz(target, "--known", "known", out="changed", status=1).stdout
    assert "Failing in another way than recorded" in said
    assert "Recorded on another version" in said
    assert statuses("changed") == {("tanh", "changed")}
    assert [finding["known"] for finding in summary("changed")["findings"]][:1] == [False], (
        "it silences nothing"
    )
    dimfuzz("merge", "--out", "merged", "changed", status=1)

    assert "title may no longer hold" in dimfuzz("accept", "--known", "known", "changed", status=0).stdout
    fuzz(target, "--known", "known", out="again", status=0)


def test_a_changed_case_alone_makes_a_run_and_its_merge_red():
    target = example_library("library", DOUBLED_TANH)
    accept_all(target)
    edit("library/padded.py", "2 * np.tanh", "3 * np.tanh")
    fuzz(target, "--known", "known", "--ops", "cumsum", status=1)
    assert summary("out")["findings"] == []
    dimfuzz("merge", "--out", "merged", "out", status=1)


def test_a_known_rounding_error_does_not_silence_a_gross_one_with_its_signature():
    target = example_library(
        "library", ("np.tanh(a.array)", "np.tanh(a.array.astype('f4')).astype(a.array.dtype)")
    )
    accept_all(target, "--ops", "tanh")
    edit("library/padded.py", ".astype(a.array.dtype)", ".astype(a.array.dtype) * (a.array < 50)")
    fuzz(target, "--known", "known", "--ops", "tanh", status=1)
    assert statuses("out") == {("tanh", "failing")}
    assert "tanh: wrong-value" in {each["signature"] for each in summary("out")["known"]}
    assert "tanh: wrong-value" in {each["signature"] for each in summary("out")["findings"]}
    dimfuzz("merge", "--out", "merged", "out", status=1)


def test_prune_removes_the_fixed_cases_and_no_others():
    target = example_library("library", DOUBLED_TANH, UNMASKED_SUM)
    accept_all(target)
    edit("library/padded.py", *reversed(DOUBLED_TANH))
    fuzz(target, "--known", "known", status=0)
    assert statuses("out") == {("tanh", "fixed"), ("reduce_sum", "failing")}
    dimfuzz("accept", "--known", "known", "out", status=0)
    assert list(Path("known").glob("tanh*"))
    dimfuzz("accept", "--known", "known", "--prune", "out", status=0)
    assert {file.name.split("-")[0] for file in Path("known").iterdir()} == {"reduce_sum"}


def test_cases_without_a_record_still_silence_and_get_one():
    target = example_library("library", DOUBLED_TANH)
    accept_all(target)
    forget_records()
    file = next(Path("known").iterdir())
    file.write_bytes(
        b"\xef\xbb\xbf# recorded: last week\r\n" + file.read_bytes().replace(b"\n", b"\r\n") + b"# end"
    )
    assert "for want of a record" in fuzz(target, "--known", "known", status=0).stdout
    dimfuzz("accept", "--known", "known", "out", status=0)
    assert all(comment in file.read_text() for comment in ("# recorded: last week", "# title: tanh", "# end"))
    fuzz(target, "--known", "known", out="again", status=0)
    assert all(each["recorded"] for each in summary("again")["known"])


def test_a_case_without_a_record_does_not_take_on_a_new_bug():
    target = example_library("library", UNMASKED_SUM)
    accept_all(target)
    forget_records()
    edit("library/padded.py", "np.asarray(total)", "np.asarray(total + total.dtype.type(1))")
    fuzz(target, "--known", "known", status=1)
    assert ("reduce_sum", "changed") in statuses("out")


def test_a_bug_that_comes_back_is_red_until_it_is_accepted_against_the_base():
    accept_all(example_library("long_ago", DOUBLED_TANH))
    flags = ["--known", "known", "--base", example_library("fixed")]
    target = example_library("reverted", DOUBLED_TANH, ("def tanh", "# Reverted.\ndef tanh"))
    assert "the bug is back" in fuzz(target, *flags, status=1).stdout
    dimfuzz("accept", "--known", "known", "out", status=0)
    edit("reverted/padded.py", "Reverted.", "Reverted on purpose.")
    fuzz(target, *flags, out="again", status=0)


def test_a_damaged_record_names_its_file():
    Path("known").mkdir()
    Path("known/bug.case").write_text('# dimfuzz record: {"op":\n' + Path("good.case").read_text())
    assert (
        "bug.case: the '# dimfuzz record:' comment is damaged"
        in dimfuzz("fuzz", "--known", "known", status=2).stderr
    )


def test_a_case_is_fixed_only_if_it_fails_here_on_its_own_version():
    Path("known").mkdir()
    note = f"# seen on: {BUGGY.replace('@', ' ')}\n"
    Path("known/real.case").write_text(
        note + (CORPUS / "packing/masked_scatter_backup_order.case").read_text()
    )
    Path("known/elsewhere.case").write_text(note + Path("good.case").read_text())
    said = fuzz(LATER, "--known", "known", "--ops", "neg", cases=2, status=0).stdout
    assert "Recorded on another version, returnn 1.20250119.205709: 2 known cases" in said
    assert statuses("out") == {("real.case", "fixed"), ("elsewhere.case", "passing")}
    dimfuzz("accept", "--known", "known", "--prune", "out", status=0)
    assert [file.name for file in Path("known").iterdir()] == ["elsewhere.case"]


@pytest.mark.parametrize("has_record", [True, False])
@pytest.mark.slow
def test_the_version_of_a_case_tells_a_regression_with_the_same_signature(has_record):
    target = checkout_of(BUGGY, "checkout")
    flags = ["--ops", "matmul"]
    accept_all(target if has_record else BUGGY, *flags)
    if not has_record:
        forget_records()
    fuzz(target, "--known", "known", *flags, out="same", status=0)

    # Wrong only along a ragged dim that is longer than any in a shrunk case.
    with open("checkout/returnn/frontend/matmul.py", "a") as source:
        source.write(
            "\n\ndef matmul(a, b, *, reduce, use_mask=True, _right=matmul):\n"
            "    y = _right(a, b, reduce=reduce, use_mask=use_mask)\n"
            "    is_long = isinstance(reduce, Dim) and reduce.need_masking() and reduce.get_dim_value() > 3\n"
            "    return y + y if is_long else y\n"
        )
    fuzz(target, "--known", "known", *flags, status=1)
    assert {status for _, status in statuses("out")} == {"failing"}
    assert all(finding["differs_from_recorded"] for finding in summary("out")["findings"])
