"""Installs Transformers into the cache, unless the interpreter has it.

Prints JSON Lines: any number of "note"s, then an "error" or the "arguments": the folders to import from.
"""

import importlib.util
import sysconfig
from pathlib import Path

from dimfuzz_worker.cache import cache_folder
from dimfuzz_worker.packages import InstallError, install, own_numpy, say


def transformers_folders() -> list[Path]:
    if importlib.util.find_spec("transformers"):
        return []
    folder = cache_folder("transformers") / sysconfig.get_config_var("SOABI")
    return [install(folder, "transformers", "transformers", *own_numpy())]


if __name__ == "__main__":
    try:
        say("arguments", list(map(str, transformers_folders())))
    except (InstallError, OSError) as error:
        say("error", str(error))
