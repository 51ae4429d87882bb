"""RETURNN's frontend on its PyTorch backend, as a dimfuzz target."""

import dimfuzz_worker.python_version  # noqa: F401 (for its check)
