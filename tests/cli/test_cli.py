"""fuzz, replay, minimize and ops."""

import json
import os
import pty
import re
import shlex
import signal
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import BUGGY, CORPUS, DIMFUZZ, SUM, dimfuzz, replay, summary


def test_replay_gives_a_verdict_for_each_case():
    Path("idle.case").write_text("a = dim(1)")
    good, idle, _tanh, wrong = replay(".", status=1)
    assert good == {"file": "./good.case", "verdict": "pass"}
    assert idle["verdict"] == "skip"
    assert (wrong["verdict"], wrong["op"], wrong["kind"]) == ("fail", "reduce_sum", "wrong-value")
    assert "nothing was compared" in dimfuzz("replay", "idle.case", status=3).stderr


def test_a_bad_file_does_not_stop_the_rest():
    Path("bad.case").write_text("a = dim(1)\nb = dim_ad(a, 1)\n")
    done = dimfuzz("replay", "bad.case", "absent.case", "good.case", status=2)
    assert "bad.case:2:5: unknown op 'dim_ad'; did you mean 'dim_add'?" in done.stderr
    assert "absent.case: no such file" in done.stderr
    assert done.stdout.startswith("1 passed, 0 failed, 0 skipped, 2 not read")


def test_a_file_from_another_editor_gives_the_same_result():
    Path("good.case").write_bytes(
        b"\xef\xbb\xbf# gr\xc3\xbcn\r\n" + SUM.format("3.").strip().replace("\n", "\r\n\t").encode()
    )
    assert replay("good.case", status=0)[0]["verdict"] == "pass"


def test_a_file_name_stays_text():
    name = 'it\'s <a> $(touch x) & "b".case'
    Path("wrong.case").rename(name)
    command = re.search("replay: (.*)", dimfuzz("replay", name, "--junit", "r.xml", status=1).stdout)[1]
    assert shlex.split(command)[1:] == ["replay", name]
    case = ElementTree.parse("r.xml").find("testcase")
    assert case.get("name") == name
    assert "it is 3, not 4" in case.find("failure").get("message")


def test_junit_is_well_formed_for_a_name_that_is_no_utf_8():
    Path("good.case").rename(b"gr\xfcn.case".decode(errors="surrogateescape"))
    subprocess.run([DIMFUZZ, "replay", ".", "--junit", "r.xml"], capture_output=True)
    assert ElementTree.parse("r.xml").find("testcase").get("name") == "./gr\ufffdn.case"


def test_minimize_prints_a_case_that_still_fails():
    shrunk = dimfuzz("minimize", "wrong.case", status=1).stdout
    assert "unrelated" not in shrunk
    Path("shrunk.case").write_text(shrunk)
    assert replay("shrunk.case", status=1)[0]["signature"] == replay("wrong.case", status=1)[0]["signature"]
    assert dimfuzz("minimize", "good.case", status=0).stdout == ""


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "fuzz"),
        (["fuzz", "--ops", "add,slise"], "did you mean 'slice'?"),
        (["fuzz", "--ops", "tensor"], "not an op"),
        (["fuzz", "--target", "imp"], "did you mean 'impl'?"),
        (["fuz"], "did you mean 'fuzz'?"),
        (["fuzz", "--tiem", "5"], "did you mean '--time'?"),
        (["merge", "--otu=x", "empty"], "did you mean '--out'?"),
        (["fuzz", "--target", "exec:"], "needs a command"),
        (["fuzz", "--known", "@shipped"], "only for returnn and torch-nested"),
        (["fuzz", "--time", "-1"], "--time"),
        (["fuzz", "--time", "nan"], "--time"),
        (["fuzz", "--seed", "-1"], "--seed"),
        (["fuzz", "--jobs", "0"], "--jobs"),
        (["fuzz", "--shard", "5/4"], "--shard takes I/N"),
        (["fuzz", "--out", "good.case"], "cannot use the folder"),
        (["fuzz", "--known", "absent"], "no such file"),
        (["replay", "empty"], "no .case file"),
        (["minimize", "empty"], "one case file"),
        (["export", "--to", "gtest", "empty"], "give --out DIR"),
        (["export", "--to", "gtest", "--target", "returnn", "good.case"], "use --to pytest"),
        (["export", "--to", "pytest", "--target", "impl", "good.case"], "use --to gtest"),
        (["bisect", "--target", "impl", "good.case"], "bisect takes --target returnn"),
        (["bisect", "--target", "returnn@empty", "good.case"], "has no commit 'HEAD'"),
        (["report", "empty"], "no summary.json"),
        (["merge", "--out", "out", "empty"], "no summary.json"),
    ],
)
def test_bad_usage_names_its_cause(arguments, cause):
    Path("empty").mkdir()
    assert cause in dimfuzz(*arguments, status=2).stderr


def test_a_target_that_cannot_start():
    assert "no-python" in dimfuzz("fuzz", "--target", "returnn", "--python", "no-python", status=3).stderr


@pytest.mark.skipif(Path("/dev/nvidiactl").exists(), reason="this machine has a GPU")
@pytest.mark.parametrize("target", ["impl", "torch-nested"])
def test_cuda_without_a_gpu(target):
    assert "sees no CUDA device" in dimfuzz("fuzz", "--target", target, "--device", "cuda", status=3).stderr


def test_libfuzzer_guides_a_python_target_and_keeps_its_corpus():
    flags = ["--target", BUGGY, "--engine", "libfuzzer", "--ops", "masked_scatter", "--cases", 200]
    dimfuzz("fuzz", *flags, "--seed", 1, "--out", "out", status=1)
    assert len(list(Path("out/corpus/0/inputs").iterdir())) > 10


def test_ops_lists_what_the_target_has():
    def listed(*arguments):
        return list(map(json.loads, dimfuzz("ops", "--json", *arguments, status=0).stdout.splitlines()))

    assert all(op["supported"] and not op["lacks"] for op in listed())
    *ops, rest = listed("--target", BUGGY)
    by_name = {op["op"]: (op["supported"], op["gradient"]) for op in ops}
    assert by_name["softmax"] == (True, True)
    assert by_name["reduce_argmax"] == (True, False)
    assert by_name["replace_dim_v2"] == (False, False)
    assert "random_uniform" in rest["uncovered"]
    assert not by_name.keys() & set(rest["uncovered"])
    assert "softmax(a, *, axis, use_mask=True)" in dimfuzz("ops", status=0).stdout


@pytest.mark.parametrize("engine", ["random", "libfuzzer"])
def test_a_seed_and_a_count_repeat_a_run(engine):
    def run(seed):
        done = dimfuzz("fuzz", "--engine", engine, "--cases", 500, "--seed", seed, "--jobs", 2, status=0)
        assert "No findings. To try next" in done.stdout
        folder = re.search(r"The report is (.*)/report.html", done.stdout)[1]
        return summary(folder) | {"seconds": None, "seed": None, "streams": None}

    first = run(1)
    assert (first["format"], first["target"], first["cases"], first["findings"]) == (1, "impl", 500, [])
    assert first["steps_checked"] > 0
    assert run(1) == first
    assert run(2) != first


@contextmanager
def fuzzing_on_a_terminal(*arguments):
    """Yields the run once its progress line shows, and waits for its end."""
    ours, theirs = pty.openpty()
    command = [DIMFUZZ, "fuzz", "--out", "out", "--seed", "1", *map(str, arguments)]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    ) as run:
        os.close(theirs)
        shown = b""
        while not re.search(rb"\r\d+ s .* checked", shown):
            shown += os.read(ours, 1000)
        yield run
        with suppress(OSError):  # which is how a terminal says that it has been closed
            while os.read(ours, 1000):
                pass
    os.close(ours)


def test_ctrl_c_leaves_a_summary():
    with fuzzing_on_a_terminal("--cases", 100_000) as run:
        run.send_signal(signal.SIGINT)
    assert run.returncode == 0
    assert 0 < summary("out")["cases"] < 100_000


@pytest.mark.parametrize("engine", ["random", "libfuzzer"])
@pytest.mark.slow
def test_a_crash_is_a_finding_and_the_run_goes_on(engine):
    with fuzzing_on_a_terminal("--engine", engine, "--cases", 4000) as run:
        children = [
            pid
            for task in Path(f"/proc/{run.pid}/task").iterdir()
            for pid in (task / "children").read_text().split()
        ]
        (runner,) = [pid for pid in children if "run-batches" in Path(f"/proc/{pid}/cmdline").read_text()]
        os.kill(int(runner), signal.SIGSEGV)
    assert run.returncode == 1
    (finding,) = summary("out")["findings"]
    assert (finding["kind"], finding["flaky"]) == ("crashed", True)
    assert summary("out")["cases"] > 3900


def test_replay_also_runs_returnn_without_its_native_extension():
    case = CORPUS / "known-bugs/copy_masked_two_ragged.case"
    assert "needs: native-off" in dimfuzz("replay", "--target", BUGGY, case, status=1).stdout


@pytest.mark.slow
def test_fuzzing_a_release_gives_findings_that_replay():
    arguments = ["fuzz", "--target", BUGGY, "--ops", "masked_scatter", "--cases", 200, "--seed", 1]
    dimfuzz(*arguments, "--out", "out", status=1)
    findings = summary("out")["findings"]
    assert "masked_scatter: wrong-value: backup, order" in [finding["signature"] for finding in findings]
    assert {"id", "op", "kind", "signature", "needs", "first_seen_seconds", "case"} <= findings[0].keys()

    files = [Path("out", finding["case"]) for finding in findings]
    replayed = replay("--target", BUGGY, *files, status=1)
    assert [each["signature"] for each in replayed] == [finding["signature"] for finding in findings]
    assert all(each["verdict"] != "fail" for each in replay(*files, status=0))
    assert "known finding" in dimfuzz(*arguments, "--known", "out", "--jobs", 2, status=0).stdout


def headers():
    """For each target, the corpus cases that say how they fare on it."""
    verdicts = {}
    for file in sorted(CORPUS.rglob("*.case")):
        for verb, target in re.findall(r"^# (fails|passes) on: (\S+)$", file.read_text(), re.MULTILINE):
            verdicts.setdefault(target, {})[str(file)] = "fail" if verb == "fails" else "pass"
    return verdicts


@pytest.mark.parametrize("target", headers())
def test_corpus_cases_fare_as_their_headers_say(target):
    wanted = headers()[target]
    replayed = replay("--target", target, *wanted, status=int("fail" in wanted.values()))
    assert {each["file"]: each["verdict"] for each in replayed} == wanted
