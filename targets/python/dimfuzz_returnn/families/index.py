from typing import Any

from dimfuzz_worker import Call, Refusal, Unsupported, own_work
from returnn.tensor import Dim

from ..family import Family


@own_work
def _check_forms(call: Call, _: Any) -> None:
    if call.op == "slice" and any(isinstance(call.kwargs.get(bound), Dim) for bound in ("start", "end")):
        raise Unsupported("a dim as the start or end of a slice")


FAMILY = Family(
    refusals=(
        Refusal("slice", "AssertionError", "step != 1", "slice with a step other than 1"),
        Refusal("slice", "AssertionError", "assert end < 0", "slice with only its start from the end"),
        Refusal("slice", "TypeError", "for end", "slice with only its start from the end"),
        Refusal("smooth_one_hot", "NotImplementedError", "for dynamic dims", "labels of a dynamic dim"),
        *(
            Refusal(op, "NotImplementedError", "scatter_logsumexp: fill_value", "logsumexp with a fill_value")
            for op in ("scatter", "scatter_logsumexp", "scatter_logmeanexp")
        ),
    ),
    form_checks=(_check_forms,),
)
