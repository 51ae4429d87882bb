"""Makes a release or checkout of RETURNN ready to run, by default the newest release.

Prints JSON Lines: any number of "note"s, then an "error" or the "arguments" for returnn_worker.py.
With --name-newest, the last line is the number of the newest release, or the exit status is 3.
"""

import argparse
import contextlib
import importlib.util
import sys
import sysconfig
import time
from pathlib import Path

from dimfuzz_returnn.release_name import padded_release
from dimfuzz_worker.cache import CacheError, cache_folder, writing_to
from dimfuzz_worker.packages import InstallError, install, own_numpy, say, uv_pip

DAY = 24 * 60 * 60
LOOKUP_SECONDS = 30
#: RETURNN imports these without declaring them.
EXTRAS = ("dm-tree", "h5py")
#: The modules that each back end beside PyTorch needs.
BACKEND_MODULES = {"jax": ("jax", "optax"), "onnx": ("onnx", "onnxruntime"), "tensorflow": ("tensorflow",)}
#: The package of each module whose name is another. TensorFlow has a smaller one, but only for x86.
PACKAGES = {"tensorflow": "tensorflow-cpu"} if sysconfig.get_platform() == "linux-x86_64" else {}


def cached_releases() -> dict[str, Path]:
    """A folder may have either spelling."""
    return {padded_release(folder.name): folder for folder in sorted(cache_folder("returnn").glob("[0-9]*"))}


def release(version: str) -> Path:
    name = padded_release(version)
    folder = cached_releases().get(name, cache_folder("returnn") / name)
    return install(folder, f"returnn {name}", "--no-deps", f"returnn=={name}")


def look_up_newest() -> str:
    flags = ["--no-deps", "--no-header", "--no-annotate", "--refresh"]
    pinned = uv_pip("compile", "-", *flags, stdin="returnn", timeout=LOOKUP_SECONDS)
    return pinned.strip().removeprefix("returnn==")


def newest_release() -> Path:
    releases = cache_folder("returnn")
    newest = releases / "newest"
    if newest.exists() and time.time() - newest.lstat().st_mtime < DAY:
        return newest.resolve()
    try:
        folder = release(look_up_newest())
    except (InstallError, CacheError) as error:
        cached = cached_releases().values()
        if not cached:
            raise InstallError(f"cannot get the newest returnn, and none is cached: {error}") from error
        folder = max(cached, key=lambda each: [int(part) for part in each.name.split(".")])
        say("note", f"cannot get the newest returnn, so using the cached {folder.name}. The cause: {error}")
    # The link only saves the next look-up.
    with contextlib.suppress(CacheError), writing_to(releases):
        newest.unlink(missing_ok=True)
        newest.symlink_to(folder.name)
    return folder


def extras() -> Path:
    """They hold compiled code, so each kind of interpreter has its own."""
    folder = cache_folder("returnn-extras") / sysconfig.get_config_var("SOABI")
    return install(folder, " and ".join(EXTRAS), *EXTRAS, *own_numpy())


def backend_folders(backend: str | None) -> list[Path]:
    """None if the interpreter has the packages itself."""
    modules = BACKEND_MODULES[backend] if backend else ()
    if all(map(importlib.util.find_spec, modules)):
        return []
    packages = [PACKAGES.get(module, module) for module in modules]
    folder = cache_folder(f"returnn-{backend}") / sysconfig.get_config_var("SOABI")
    return [install(folder, " and ".join(packages), *packages, *own_numpy())]


def name_newest() -> None:
    try:
        print(padded_release(newest_release().name))
    except (InstallError, OSError) as error:
        print(f"dimfuzz: {error}", file=sys.stderr)
        sys.exit(3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--release")
    source.add_argument("--checkout")
    source.add_argument("--name-newest", action="store_true")
    parser.add_argument("--backend", choices=BACKEND_MODULES)
    options = parser.parse_args()
    if options.name_newest:
        return name_newest()
    try:
        if importlib.util.find_spec("torch") is None:
            raise InstallError(f"{sys.executable} has no PyTorch; choose another interpreter with --python")
        library = options.checkout or (release(options.release) if options.release else newest_release())
        say("arguments", list(map(str, [library, extras(), *backend_folders(options.backend)])))
    except (InstallError, OSError) as error:
        say("error", str(error))


if __name__ == "__main__":
    main()
