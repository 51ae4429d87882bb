import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import peer
import pytest


def test_trust_reports_shares_by_op_and_the_size_of_findings(tmp_path):
    counts = {"steps": 10, "steps_checked": 8, "elements": 200, "elements_unspecified": 5}
    finding = {"case": "a.case", "shrink_seconds": 0.5}
    summary = {**counts, "ops": {"neg": {**counts, "elements": 0}}, "findings": [finding]}
    (tmp_path / "summary.json").write_text(json.dumps(summary))
    (tmp_path / "a.case").write_text("# title\nformat(1)\na = dim(1)\nb = dim_add(a, 1)\nexpect(b, [], 2)\n")
    script = Path(peer.__file__).with_name("trust.py")
    report = subprocess.check_output([sys.executable, script, "--out", tmp_path], text=True)
    assert "| All | 8 | 80.0% | 2.5% |\n| `neg` | 8 | 80.0% | - |" in report
    assert "The median has 2 statements and took 0.50 s" in report


def test_the_peer_notices_a_skipped_mask(monkeypatch):
    rows = [np.ones((1, 2)), np.ones((3, 2))]
    peer.check(rows, list(peer.OPS))
    monkeypatch.setitem(peer.OPS, "softmax", peer.OPS["softmax"]._replace(on_batch=lambda x, _: x.softmax(1)))
    with pytest.raises(AssertionError):
        peer.check(rows, ["softmax"])
