"""The C++ kernels that newer releases compile on first use, which takes longer than a step may."""

import importlib
import importlib.util
import os
import sys
from typing import Any, NoReturn

from dimfuzz_worker import Unsupported

SWITCH = "DIMFUZZ_RETURNN_KERNELS"
#: Those behind `edit_distance` and the native `ctc_loss`.
KERNELS = ("EditDistanceOp", "GetCtcFsaFastBwOp", "FastBaumWelchOp", "FastViterbiOp")


def prepare_kernels() -> None:
    """Builds them now if the user asks for that, or else has the steps that need one skipped."""
    if importlib.util.find_spec("returnn.torch.util.native_op") is None:
        return
    native_op = importlib.import_module("returnn.torch.util.native_op")
    if os.environ.get(SWITCH) != "1":
        native_op.OpMaker.make_op = _decline
        return
    # Conda keeps PyTorch's headers here, where RETURNN does not look.
    headers = [f"{sys.prefix}/include", f"{sys.prefix}/include/torch/csrc/api/include"]
    os.environ["CPATH"] = os.pathsep.join(filter(None, [os.environ.get("CPATH"), *headers]))
    for name in KERNELS:
        native_op.make_op(getattr(importlib.import_module("returnn.native_op"), name))


def _decline(_maker: Any) -> NoReturn:
    raise Unsupported(f"a kernel that RETURNN compiles, without {SWITCH}=1")
