"""The wheel's `dimfuzz` command. It starts the real program, with this environment's Python and tools."""

import os
import shutil
import signal
import sys

from uv import find_uv_bin

from .command import WHEEL_PROGRAM


def main() -> None:
    # Printed commands start with this name.
    name = "dimfuzz" if shutil.which("dimfuzz") == sys.argv[0] else sys.argv[0]
    os.environ.setdefault("DIMFUZZ_PYTHON", sys.executable)
    # Last, so that a command given as `exec:` still means what it does in the user's shell.
    os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), os.path.dirname(find_uv_bin())])
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(WHEEL_PROGRAM, [name, *sys.argv[1:]])
