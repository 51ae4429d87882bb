"""A cache that is read-only or full."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import BUGGY, DIMFUZZ, dimfuzz, installed

#: Permissions do not bind root otherwise.
WITHOUT_PRIVILEGE = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


@pytest.fixture
def cache():
    """Holds all that the release needs."""
    dimfuzz("replay", "--target", BUGGY, "good.case", status=0)
    release, extras = map(Path, installed(BUGGY))
    usual = release.parent.parent
    for folder in (release, extras, usual / "returnn-native"):
        shutil.copytree(folder, "cache" / folder.relative_to(usual))
    yield Path("cache")
    subprocess.run(["chmod", "-R", "u+w", "cache"], check=True)


def replay_under(prefix, target, status):
    command = [*prefix, DIMFUZZ, "replay", "--target", target, "good.case"]
    done = subprocess.run(
        command, env=os.environ | {"DIMFUZZ_CACHE": "cache"}, capture_output=True, text=True
    )
    assert done.returncode == status and "Traceback" not in done.stderr, done.stdout + done.stderr
    return done.stderr


def replay_read_only(target, status):
    subprocess.run(["chmod", "-R", "a-w", "cache"], check=True)
    return replay_under(WITHOUT_PRIVILEGE, target, status)


def test_a_read_only_cache_serves_what_it_holds(cache):
    replay_read_only(BUGGY, status=0)
    assert "using the cached 1.20250119.205709" in replay_read_only("returnn", status=0)
    assert "set DIMFUZZ_CACHE" in replay_read_only("returnn@1.20260105.192646", status=3)


def test_a_read_only_cache_without_the_folder_for_builds_names_the_remedy(cache):
    shutil.rmtree(cache / "returnn-native")
    assert "set DIMFUZZ_CACHE" in replay_read_only(BUGGY, status=3)


@pytest.mark.parametrize("missing", ["returnn", "returnn-native"])
def test_a_full_cache_names_the_remedy(cache, missing):
    """A limit on the size of files stands in for the full disk."""
    shutil.rmtree(cache / missing)
    full = ["env", "UV_CACHE_DIR=uv-cache", "sh", "-c", 'trap "" XFSZ; exec prlimit --fsize=64 "$@"', "sh"]
    assert "set DIMFUZZ_CACHE" in replay_under(full, BUGGY, status=3)
