"""Keeps the bytecode of RETURNN in the cache, by the hash of each source file.

So a checkout gets no `__pycache__`, copies and commits share what they have in common, and an edit that keeps
a file's size and time cannot go unnoticed. `sys.pycache_prefix` would also hide PyTorch's own bytecode.
"""

import contextlib
import hashlib
import marshal
import os
import sys
from importlib import machinery, util
from pathlib import Path
from types import CodeType

from dimfuzz_worker.cache import cache_folder


def cache_bytecode_of(*folders: str) -> None:
    """Call it before anything is imported from them."""
    inside = tuple(os.path.join(folder, "") for folder in folders)
    parents = {os.path.dirname(folder) for folder in folders}

    def finder_for(folder: str) -> machinery.FileFinder:
        # A package's `__init__.py` is found by the finder of the folder above.
        is_ours = folder in parents or os.path.join(folder, "").startswith(inside)
        if not is_ours or not os.path.isdir(folder):
            raise ImportError("left to the next hook")
        return machinery.FileFinder(
            folder,
            (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
            (_CachingLoader, machinery.SOURCE_SUFFIXES),
        )

    sys.path_hooks.insert(0, finder_for)
    for folder in (*folders, *parents):  # it may be on `PYTHONPATH` too
        sys.path_importer_cache.pop(folder, None)


class _CachingLoader(machinery.SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        source = self.get_data(self.path)
        key = hashlib.sha256(util.MAGIC_NUMBER + bytes([sys.flags.optimize]) + source).hexdigest()[:32]
        with contextlib.suppress(OSError, EOFError, ValueError, TypeError):
            return _moved(marshal.loads((cache_folder("bytecode") / key).read_bytes()), self.path)
        code = compile(source, self.path, "exec", dont_inherit=True)
        with contextlib.suppress(OSError):
            _write_whole(cache_folder("bytecode") / key, marshal.dumps(code))
        return code


def _moved(code: CodeType, path: str) -> CodeType:
    if code.co_filename == path:
        return code
    constants = tuple(_moved(each, path) if isinstance(each, CodeType) else each for each in code.co_consts)
    return code.replace(co_filename=path, co_consts=constants)


def _write_whole(path: Path, content: bytes) -> None:
    """Other workers, also on other machines, may read or write it at the same time."""
    partial = path.with_suffix(f".{os.urandom(8).hex()}")
    partial.write_bytes(content)
    partial.replace(path)
