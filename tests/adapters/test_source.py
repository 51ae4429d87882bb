"""The digest of a library's source."""

import os
import shutil

import pytest
from dimfuzz_worker import source
from dimfuzz_worker.source import describe_source


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "library"
    (folder / "native").mkdir(parents=True)
    (folder / "a.py").write_text("a = 1")
    (folder / "native/b.cpp").write_text("int b;")
    return folder


def digest(package):
    return describe_source(package)["source_digest"]


def test_a_copy_has_the_same_digest_whatever_else_it_holds(package, tmp_path):
    copy = shutil.copytree(package, tmp_path / "copy")
    for other in ("__pycache__/a.py", ".venv/a.py", "docs/notes.txt", "submodule/.git", "submodule/a.py"):
        (copy / other).parent.mkdir(exist_ok=True)
        (copy / other).touch()
    os.mkfifo(copy / "pipe.py")
    (copy / "dangling.py").symlink_to("nowhere")
    (copy / "loop").symlink_to(".")
    assert describe_source(copy) == {"source_folder": str(copy), "source_digest": digest(package)}


def test_each_edit_changes_the_digest(package):
    digests = {digest(package)}
    (package / "a.py").write_text("a = 2")
    digests.add(digest(package))
    (package / "native/b.cpp").write_text("int c;")
    digests.add(digest(package))
    (package / "a.py").rename(package / os.fsdecode(b"\xff.py"))
    digests.add(digest(package))
    assert len(digests) == 4


@pytest.mark.parametrize("limit", ["MAX_ENTRIES", "MAX_BYTES"])
def test_a_huge_folder_is_no_source(package, monkeypatch, limit):
    monkeypatch.setattr(source, limit, 2)
    assert describe_source(package) == {}


def test_what_is_no_folder_is_no_source(package):
    assert describe_source(None) == describe_source(package / "a.py") == describe_source(package / "no") == {}
