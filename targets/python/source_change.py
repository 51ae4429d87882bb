"""Compares two versions of a package folder, the base first. Prints one line of JSON: "change" or "error"."""

import gc
import json
import sys
import warnings
from pathlib import Path

from dimfuzz_change.change import change_between
from dimfuzz_worker.source import NoSource, read_sources


def main() -> None:
    # Collections would double the time to parse, and syntax trees hold no garbage.
    gc.disable()
    warnings.simplefilter("ignore")  # the compiler's, about the library's source
    base, target = map(Path, sys.argv[1:])
    try:
        old, new = read_sources(base), read_sources(target)
        # A folder that one side leaves out as a submodule, and the other holds as plain files, is no change.
        old = {name: text for name, text in old.items() if name in new or not (target / name).exists()}
        new = {name: text for name, text in new.items() if name in old or not (base / name).exists()}
        print(json.dumps({"change": change_between(old, new)}), flush=True)
    except NoSource as error:
        print(json.dumps({"error": f"cannot compare the sources: {error}"}), flush=True)


if __name__ == "__main__":
    main()
