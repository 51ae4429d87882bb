import json
import subprocess
import sys

from real_bugs import ROOT, known_bugs


def test_each_known_bug_has_a_witness():
    bugs = known_bugs()
    assert len({bug.witness for bug in bugs if bug.witness.is_file()}) == len(bugs) == 50


def test_a_bug_is_found_by_the_signature_of_its_witness(tmp_path):
    campaign = tmp_path / "torch-nested-seed-1"
    campaign.mkdir()
    seen = {
        "_apply_reduction: raised: RuntimeError in _apply_reduction (reducing along a)": 61,
        "mul: wrong-value": 1,
    }
    findings = [
        {"signature": signature, "first_seen_seconds": seconds, "case": "a.case"}
        for signature, seconds in seen.items()
    ]
    (campaign / "summary.json").write_text(json.dumps({"findings": findings}))
    script = ROOT / "bench/real_bugs.py"
    flags = ["--target", "torch-nested", "--seeds", "1", "--out", tmp_path]
    report = subprocess.check_output([sys.executable, script, *flags], text=True)
    assert "| `njt_broadcast_backward_132695` | 61 |" in report
    assert "| `njt_holes_full_reduce` | missed |" in report
    assert "| Found | 1 |  |\n| In the first minute | 0 |" in report
