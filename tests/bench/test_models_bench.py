"""The logic of `./dev bench models`, on small models that need no Transformers."""

import math

import pytest
import torch
from models.architectures import FAMILIES, Architecture, architectures
from models.padded_batch import PaddedBatch, Sequences, batch_of_case
from models.plain import PlainModel, RaisesAlone, difference
from models.verdicts import BREAK, Finding, Outcome, report

SPEECH = Architecture("toy", FAMILIES["speech"], "Toy", features=2, cause="No mask")


class Smoother(torch.nn.Module):
    """A convolution, which reads one frame of padding unless that is masked."""

    def __init__(self, masks, offset=0.0, most_sequences=math.inf):
        super().__init__()
        torch.manual_seed(0)
        self.conv = torch.nn.Conv1d(2, 2, 3, padding=1)
        self.masks, self.offset, self.most_sequences = masks, offset, most_sequences

    def forward(self, data, attention_mask):
        if len(data) > self.most_sequences:
            raise ValueError("too many")
        data = (data + self.offset) * (attention_mask[..., None] if self.masks else 1)
        return {"last_hidden_state": self.conv(data.mT).mT}


def finding(plain_difference=0.3, is_minor=False):
    return Finding("wrong-value", is_minor, True, "layers.0.conv", "3 in 4", plain_difference)


def test_at_least_sixty_architectures_have_names_of_their_own():
    names = [each.name for each in architectures()]
    assert len(set(names)) == len(names) >= 60


def test_reads_the_batch_of_a_case():
    text = """
x1 = sequences([3, 4], width=6, pad="junk", strides="gapped", seeds=[5, 9])
x2 = sequences([2, 1])
model("t5", x1, x2, gradient=True)
"""
    assert batch_of_case(text) == PaddedBatch((Sequences((3, 4), 6, True), Sequences((2, 1), 2)), True)
    with pytest.raises(ValueError, match="calls no model"):
        batch_of_case("x1 = sequences([1])")


def test_difference_looks_only_at_the_valid_side():
    alone, batched = [torch.tensor([1.0, 2.0])], torch.tensor([[9.0, 1.0, 2.0]])
    assert difference(alone, batched, "left") == 0
    assert difference(alone, batched, "right") == 4


@pytest.mark.parametrize("row", [[1.0, math.nan], [1.0]])
def test_a_nan_or_a_missing_frame_is_a_difference(row):
    assert difference([torch.tensor([1.0, 2.0])], torch.tensor([row]), "right") == math.inf


@pytest.mark.parametrize(
    ("masks", "offset", "breaks"),
    [(True, 1, [False, False]), (False, 0, [False, True]), (False, 1, [True, True])],
)
def test_the_survey_tells_clean_padding_from_junk(masks, offset, breaks):
    plain = PlainModel(SPEECH, Smoother(masks, offset))
    assert [plain.survey(has_junk) >= BREAK for has_junk in (False, True)] == breaks


@pytest.mark.parametrize("checks_gradient", [False, True])
@pytest.mark.parametrize(
    ("masks", "width", "breaks"), [(False, 4, True), (False, 3, False), (True, 4, False)]
)
def test_only_a_batch_that_shows_the_leak_confirms_it(masks, width, breaks, checks_gradient):
    batch = PaddedBatch((Sequences((3, 3), width),), checks_gradient)
    assert (PlainModel(SPEECH, Smoother(masks, offset=1)).largest_difference(batch) >= BREAK) == breaks


def test_a_gradient_into_zero_padding_is_a_difference():
    plain, inputs = PlainModel(SPEECH, Smoother(masks=False)), (Sequences((3,), 4),)
    assert plain.largest_difference(PaddedBatch(inputs)) < BREAK
    assert plain.largest_difference(PaddedBatch(inputs, checks_gradient=True)) >= BREAK


def test_raising_is_a_break_only_if_the_lone_runs_work():
    assert PlainModel(SPEECH, Smoother(True, most_sequences=1)).survey(False) == math.inf
    with pytest.raises(RaisesAlone):
        PlainModel(SPEECH, Smoother(True, most_sequences=0)).survey(False)


@pytest.mark.parametrize(
    ("outcome", "problem"),
    [
        (Outcome(findings=[finding(), finding(1e-7)]), "does not confirm"),
        (Outcome(0.2, 0.2), "misses"),
        (Outcome(0.0, 0.2), "with junk"),
        (Outcome(0.2, 0.2, [finding(is_minor=True)]), "misses"),
        (Outcome(error="dimfuzz exits with 3"), "exits with 3"),
    ],
)
def test_a_disagreement_is_a_problem(outcome, problem):
    (said,) = outcome.problems()
    assert problem in said


@pytest.mark.parametrize(
    "outcome", [Outcome(1e-6, 1e-6), Outcome(0, 0, [finding()]), Outcome(0, 0.2, [finding(is_minor=True)])]
)
def test_agreement_is_no_problem(outcome):
    assert outcome.problems() == []


def test_the_cause_is_printed_only_with_a_finding():
    lines = report([(SPEECH, Outcome(1e-6, 2e-6)), (SPEECH, Outcome(findings=[finding()]))]).splitlines()
    assert lines[2:] == [
        "| toy | right | breaks | `layers.0.conv` | 3 in 4 | 3e-01 | No mask |",
        "| toy | right | clean |  |  | 2e-06 |  |",
        "",
        "2 in all: 1 breaks, 1 clean.",
    ]
