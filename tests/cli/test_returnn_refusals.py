"""Only what RETURNN declares as not offered is a skip."""

from pathlib import Path

from conftest import CORPUS, NEWEST, replay

BUGS = (
    "transposed_conv-raised-AssertionError-TorchBackend-transposed_conv-assert-not-implemented",
    "transposed_conv-wrong-value-remove_padding-strides",
    "_infer_v_feat_dim-raised-ValueError-_infer_v_feat_dim-Cannot-infer-from",
    "TorchBackend-log_softmax-raised-AssertionError-_TensorMixin-get_sequence_mask_broadcast-assert",
)
DECLARED = """
a = dim(1)
b = dim(1)
time = dim(2)
taps = dim(2)
x = tensor([a, time], "float32", [[1, 2]])
w = tensor([a, b, taps], "float32", [[[1, 2]]])
y, out = transposed_conv(x, in_dim=a, out_dim=b, in_spatial_dims=[time], filter=w, filter_size=[taps],
    padding="valid", remove_padding=1)
"""


def test_a_form_that_returnn_offers_fails_and_one_that_it_declines_is_skipped():
    Path("declared.case").write_text(DECLARED)
    cases = [CORPUS / f"known/returnn/{name}.case" for name in BUGS]
    results = replay("--target", NEWEST, *cases, "declared.case", status=1)
    verdicts = {Path(result["file"]).stem: result["verdict"] for result in results}
    assert verdicts == dict.fromkeys(BUGS, "fail") | {"declared": "skip"}
