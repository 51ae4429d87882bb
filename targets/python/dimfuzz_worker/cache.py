"""The folder where downloads and compiled code are kept, shared by all runs."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

#: A cache with less room than this is taken for the cause of a failed download or build.
LEAST_ROOM = 64 << 20


class CacheError(OSError):
    """The cache is full or read-only."""

    def __init__(self, folder: Path, cause: OSError) -> None:
        super().__init__(
            f"cannot write to the cache at {folder}: {cause.strerror}. "
            "Make room or allow writing there, or set DIMFUZZ_CACHE to another folder"
        )


def cache_folder(name: str) -> Path:
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = Path(os.environ.get("DIMFUZZ_CACHE") or caches / "dimfuzz").absolute() / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise CacheError(folder, error) from error
    return folder


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Waits until no other process is at work in the folder. The lock ends with its process."""
    try:
        with open(folder / ".lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
    except Exception:
        # uv, git and compilers each have their own words for a full disk.
        _require_room(folder)
        raise


def _require_room(folder: Path) -> None:
    """Tries it out, since the free space of a file system says nothing of quotas."""
    try:
        with open(folder / ".lock", "w"), tempfile.TemporaryFile(dir=folder) as probe:
            os.posix_fallocate(probe.fileno(), 0, LEAST_ROOM)
    except OSError as error:
        raise CacheError(folder, error) from error


@contextmanager
def build_folder(name: str) -> Iterator[Path]:
    """A read-only folder is copied, since RETURNN writes even to load a finished build."""
    folder = cache_folder(name)
    if os.access(folder, os.W_OK):
        with writing_to(folder):
            yield folder
    else:
        with tempfile.TemporaryDirectory() as temporary:
            for file in filter(Path.is_file, folder.rglob("*")):
                copy = temporary / file.relative_to(folder)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)  # unlike `copytree`, leaves the permissions behind
            yield Path(temporary)
