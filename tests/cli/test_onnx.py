"""RETURNN exported to ONNX at other sizes than a case has."""

from pathlib import Path

import pytest
from conftest import CORPUS
from test_jax import SEQUENCES, exported_outcomes, verdicts_with_baked_in_size

pytestmark = pytest.mark.slow

CHAIN = """longer = dim_add(time, 1)
padded, _ = pad(x, axes=[time], padding=[(1, 0)], value=5, out_dims=[longer])
y = reduce_sum(padded, axis=longer)
expect(y, [batch], [6, 14])
"""
SLICE = "y, rest = slice(x, axis=time, start=1)\n"


def test_chains_bugs_and_their_exports():
    corpus = {Path(name).name: (CORPUS / f"{name}.case").read_text() for name in ["index/one_hot"]}
    passing = corpus | {"chain": SEQUENCES + CHAIN}
    verdicts = verdicts_with_baked_in_size("onnx", passing | {"slice": SEQUENCES + SLICE})
    assert {name: verdicts[name]["verdict"] for name in passing} == dict.fromkeys(passing, "pass")
    assert verdicts["slice"]["signature"] == "slice: raised: InvalidModel in slice (Slice mixes dtypes)"
    assert verdicts["baked"]["kind"] == "wrong-value"

    output = exported_outcomes("onnx", "chain", "slice", "baked")
    assert "PASSED tests/test_chain.py" in output
    assert "test_slice - onnxruntime" in output
    assert "test_baked - assert" in output
