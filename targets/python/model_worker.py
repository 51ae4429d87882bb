"""The worker for models. It takes the text of `--target`."""

import os
import sys

from dimfuzz_worker.server import take_over_process
from dimfuzz_worker.torch_version import require_torch

OLDEST_TORCH = (2, 0)

if __name__ == "__main__":
    channel = take_over_process()
    target = sys.argv.pop()  # the user's file may read its arguments
    os.environ["TORCHDYNAMO_DISABLE"] = "1"  # also for what the model compiles on its first call
    require_torch("a model", OLDEST_TORCH)
    from dimfuzz_model.worker import serve_models

    serve_models(target, channel)
