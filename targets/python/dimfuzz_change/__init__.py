"""Finds the lines whose code differs between two versions of a package, and how to tell that they ran."""

import dimfuzz_worker.python_version  # noqa: F401 (for its check)
