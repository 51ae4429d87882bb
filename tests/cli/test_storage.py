"""A target declares its storage at the handshake, here in copies of the NumPy example."""

from pathlib import Path

import pytest
from conftest import dimfuzz, edit, example_library, fuzz, replay, summary

OPTION = 'Storage(options=[StorageOption("alignment", "tensor", [8, 16], "ragged")])'
ALIGNED = """batch = dim(2)
sizes = tensor([batch], "int32", [1, 2])
time = dim(sizes)
x = tensor([batch, time], "float32", [[1], [2, 3]], alignment=8)
y = tanh(x)
"""


def library_with(attribute, before_each_call="pass"):
    target = example_library("library")
    adapter = "library/adapter.py"
    edit(adapter, "Call, TensorFields", "Call, Storage, StorageOption, TensorFields")
    edit(adapter, '    version = "1.0"\n', f'    version = "1.0"\n    {attribute}\n')
    edit(adapter, '        if call.op == "dim":', f'        {before_each_call}\n        if call.op == "dim":')
    return target


def test_a_new_option_is_drawn_and_becomes_a_need():
    target = library_with(f"storage = {OPTION}")
    edit(
        "library/adapter.py",
        "            return tensor(*call.args, **call.kwargs)\n",
        "            x = tensor(*call.args, **call.kwargs)\n"
        '            self.aligned[id(x)] = call.kwargs.get("alignment") == 16\n'
        "            return x\n"
        '        if call.op == "tanh" and self.aligned.get(id(call.args[0])):\n'
        "            return call.args[0]\n",
    )
    edit(
        "library/adapter.py",
        "    def is_dim",
        "    def reset(self):\n        self.aligned = {}\n\n    def is_dim",
    )
    fuzz(target, "--ops", "tanh", status=1)
    (finding,) = summary("out")["findings"]
    assert "alignment" in finding["signature"]
    assert "alignment=16" in Path("out", finding["case"]).read_text()
    assert replay(Path("out", finding["case"]), "--target", target, status=1)[0]["verdict"] == "fail"


def test_the_limits_hold_for_every_literal():
    check = "assert call.op != 'tensor' or sum(type(d.size) is not int for d in call.args[0]) < 2"
    check += " and 'order' not in call.kwargs"
    fuzz(library_with("storage = Storage(max_ragged_dims=1, lacks=['order', 'dynamic'])", check), status=0)
    assert summary("out")["steps_checked"] > 100
    assert not any("adapter failed" in reason for reason in summary("out")["steps_skipped"])


def test_an_option_that_the_target_lacks_is_bad_input():
    target = library_with(f"storage = {OPTION}")
    Path("a.case").write_text(ALIGNED)
    replay("a.case", "--target", target, status=0)
    assert "a.case:4:5: tensor has no argument 'alignment'" in dimfuzz("replay", ".", status=2).stderr
    edit("a.case", "alignment", "alignmnt")
    assert "did you mean 'alignment'" in dimfuzz("replay", "a.case", "--target", target, status=2).stderr


def test_a_finding_with_an_option_that_the_target_lacks_is_skipped():
    Path("a.case").write_text("# tanh: wrong-value: alignment\n" + ALIGNED)
    (result,) = replay("a.case", status=3)
    assert result["reason"] == "line 5: impl has no storage option 'alignment' for tensor"


def test_an_adapter_may_use_the_name_storage_for_something_else():
    replay("tanh.case", "--target", library_with("storage = {}"), status=0)


def test_a_slip_in_an_option_of_the_language_is_bad_input():
    Path("a.case").write_text(ALIGNED.replace("alignment=8", "stride='gapped'"))
    assert "did you mean 'strides'" in dimfuzz("replay", "a.case", status=2).stderr


def test_is_jagged_stands_for_the_options_of_nested_tensors():
    log = "print(*call.kwargs, file=open('keywords', 'a'))"
    fuzz(library_with("is_jagged = True", log), status=0)
    keywords = set(Path("keywords").read_text().split())
    assert {"jagged", "max_seqlen", "leading_ones"} <= keywords
    assert "feature_dim" not in keywords


@pytest.mark.parametrize(
    ("storage", "cause"),
    [
        ("Storage(lacks=['nestd'])", "nestd"),
        ("Storage(options=[StorageOption('pad', 'tensor', [1])])", "has that keyword already"),
        ("Storage(options=[StorageOption('two words', 'dim', [1])])", "two words"),
        ("Storage(options=[StorageOption('packed', 'tensor', [])])", "has no values"),
    ],
)
def test_a_wrong_declaration_is_named(storage, cause):
    assert cause in fuzz(library_with(f"storage = {storage}"), status=3).stderr
