"""Importing it turns away a Python that is too old, before newer syntax can fail with a traceback."""

import platform
import sys

OLDEST = (3, 10)

if sys.version_info < OLDEST:
    sys.exit(
        f"dimfuzz needs Python {OLDEST[0]}.{OLDEST[1]} or later, "
        f"and {sys.executable} is Python {platform.python_version()}"
    )
