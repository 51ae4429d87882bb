from typing import Any

from dimfuzz_worker import Call, Unsupported
from returnn.util.basic import BehaviorVersion

from ..family import Family

FLOAT32_STATISTICS_SINCE = 32


def _require_float32_statistics(call: Call, _function: Any) -> None:
    if call.op not in ("moments", "normalize") or call.kwargs.get("compute_dtype"):
        return
    if call.args[0].dtype in ("float16", "bfloat16") and BehaviorVersion.get() < FLOAT32_STATISTICS_SINCE:
        raise Unsupported(f"statistics of half floats before behavior version {FLOAT32_STATISTICS_SINCE}")


FAMILY = Family(form_checks=(_require_float32_statistics,))
