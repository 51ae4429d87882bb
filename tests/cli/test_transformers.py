"""`--target hf:`, on tiny configurations without weights. Transformers goes into the cache on first use."""

import json
from pathlib import Path

import pytest
from conftest import fuzz, summary

TINY = {
    "vocab_size": 30,
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_attention_heads": 2,
    "num_hidden_layers": 1,
}
PLANTED = "import os\nos.mkdir(os.environ['MARK'])\n"


def folder_with(model_type, **settings):
    Path("net").mkdir()
    Path("net/config.json").write_text(json.dumps({"model_type": model_type} | TINY | settings))
    return "hf:net"


@pytest.fixture
def planted_code(monkeypatch):
    monkeypatch.setenv("MARK", str(Path("ran").absolute()))
    yield {"auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Net"}}
    assert not Path("ran").exists()


def test_a_healthy_model_is_checked_without_the_code_that_comes_with_it(planted_code):
    target = folder_with("llama", architectures=["LlamaForCausalLM"], **planted_code)
    Path("net/own.py").write_text(PLANTED)
    assert "comes with code, which is not run" in fuzz(target, cases=16, status=0).stderr
    assert summary("out")["ops"]["llama"]["steps_checked"] == 16


def test_a_model_that_needs_its_own_code_is_refused(planted_code):
    target = folder_with("own", **planted_code)
    Path("net/own.py").write_text(PLANTED)
    assert "needs code of its own" in fuzz(target, status=2).stderr


def test_the_group_norm_of_wav2vec2_is_blamed():
    convs = {
        "conv_dim": [8, 8],
        "conv_kernel": [4, 3],
        "conv_stride": [3, 2],
        "num_conv_pos_embedding_groups": 2,
    }
    fuzz(folder_with("wav2vec2", feat_extract_norm="group", **convs), cases=8, status=1)
    (place,) = {tuple(each["where"][0].values())[-2:] for each in summary("out")["findings"]}
    assert place == ("feature_extractor.conv_layers.0.layer_norm", "GroupNorm")
