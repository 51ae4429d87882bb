"""The installer's use of its cache, with a stand-in for uv."""

import os
from pathlib import Path

import pytest
import returnn_history
import returnn_install
from returnn_install import InstallError, newest_release, release


class FakeUv:
    def __init__(self):
        self.newest = "1.10.1"
        self.online = True

    def __call__(self, command, *arguments, **_):
        if command == "install":
            Path(arguments[1]).mkdir()
        if not self.online:
            raise InstallError("offline")
        return f"returnn=={self.newest}\n"


@pytest.fixture
def uv(monkeypatch, tmp_path):
    monkeypatch.setenv("DIMFUZZ_CACHE", str(tmp_path))
    monkeypatch.setattr(returnn_install, "uv_pip", FakeUv())
    monkeypatch.setattr("dimfuzz_worker.packages.uv_pip", returnn_install.uv_pip)
    return returnn_install.uv_pip


def test_looks_for_a_newer_release_once_a_day(uv, tmp_path):
    assert newest_release().name == "1.10.1"
    uv.newest = "1.11.1"
    assert newest_release().name == "1.10.1"
    os.utime(tmp_path / "returnn/newest", (0, 0), follow_symlinks=False)
    assert newest_release().name == "1.11.1"


def test_offline_takes_the_newest_cached_release(uv):
    release("1.9.1")
    release("1.10.1")
    uv.online = False
    assert newest_release().name == "1.10.1"


def test_a_failed_install_leaves_no_release(uv):
    uv.online = False
    with pytest.raises(InstallError, match="offline"):
        release("1.9.1")
    with pytest.raises(InstallError, match="none is cached"):
        newest_release()
    uv.online = True
    assert release("1.9.1").is_dir()


def test_both_spellings_name_one_folder(uv, tmp_path):
    uv.newest = "1.20261016.23644"
    assert newest_release() == release("1.20261016.023644") == release("1.20261016.23644")
    (tmp_path / "returnn/1.20261015.94908").mkdir()
    uv.online = False
    assert release("1.20261015.094908").name == "1.20261015.94908"


@pytest.mark.parametrize("first", ["1.20261016.23644", "1.20261016.023644"])
def test_releases_are_listed_without_pips_json_and_sort_as_text(first, tmp_path, monkeypatch):
    pip = tmp_path / "pip"
    pip.write_text("""#!/bin/sh
        test "$*" = "index versions returnn" || exit 2
        echo "returnn (1.20261016.112054)"
        echo "Available versions: 1.20261016.112054, 1.20261016.23644, 1.20261015.94908"
        """)
    pip.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    numbers = [each["number"] for each in returnn_history.releases(first, "")]
    assert numbers == ["1.20261016.023644", "1.20261016.112054"]
