"""The source files of a library, and a digest that tells two versions of them apart."""

import contextlib
import functools
import hashlib
import os
import sys
from pathlib import Path

SUFFIXES = (".py", ".pyx", ".pxd", ".c", ".cc", ".cpp", ".cxx", ".cu", ".cuh", ".h", ".hh", ".hpp", ".rs")
#: An adapter may name a folder such as `site-packages` or a home, and reading that would hold up each start.
MAX_ENTRIES = 20_000
MAX_BYTES = 64 << 20


class NoSource(Exception):
    """Says why a folder cannot be taken for a library's source."""


def read_sources(package: Path) -> dict[str, bytes]:
    """By relative name, in order. Leaves out links to folders, and what cannot be read."""
    if not os.path.isdir(package):
        raise NoSource(f"{package} is no folder")
    sources = {}
    entries = size = 0
    for folder, folders, names in os.walk(package):
        entries += len(folders) + len(names)
        if entries > MAX_ENTRIES:
            raise NoSource(f"{package} holds over {MAX_ENTRIES} files")
        folders[:] = [name for name in folders if _may_hold_source(Path(folder, name))]
        for path in (Path(folder, name) for name in names if name.endswith(SUFFIXES)):
            with contextlib.suppress(OSError):
                if path.is_file():  # reading a pipe would never end
                    size += path.stat().st_size
                    if size > MAX_BYTES:
                        raise NoSource(f"{package} holds over {MAX_BYTES >> 20} MB of source")
                    sources[os.path.relpath(path, package)] = path.read_bytes()
    return dict(sorted(sources.items()))


def _may_hold_source(folder: Path) -> bool:
    """A revision that git unpacks lacks its submodules, so they would count as new."""
    return folder.name != "__pycache__" and folder.name[0] != "." and not os.path.exists(folder / ".git")


@functools.cache
def name_in(package: Path, file: str) -> str | None:
    """The relative name of a file of the library. The worker's own script may lie there too, and is none."""
    script = getattr(sys.modules["__main__"], "__file__", None)
    inside = f"{package}{os.sep}"
    return file.removeprefix(inside) if file.startswith(inside) and file != script else None


def describe_source(package: Path | None) -> dict[str, str]:
    """The welcome's `source_folder` and `source_digest`, or neither."""
    if package is None:
        return {}
    try:
        sources = read_sources(package)
    except NoSource:
        return {}
    if not sources:
        return {}
    digest = hashlib.sha256()
    for name, content in sources.items():
        digest.update(b"%b\0%d\0" % (os.fsencode(name), len(content)))
        digest.update(content)
    return {"source_folder": os.path.abspath(package), "source_digest": digest.hexdigest()[:16]}
