"""Lists RETURNN's releases or the commits of a checkout, or unpacks one of those commits into the cache.

Prints one line of JSON: "versions", "folder", "commit", "bad_input" or "error".
"""

import argparse
import re
import subprocess
import zlib
from datetime import datetime, timezone
from pathlib import Path

from dimfuzz_returnn.release_name import padded_release
from dimfuzz_worker.cache import cache_folder
from dimfuzz_worker.packages import InstallError, fill_once, say

#: Where a search starts by default. Earlier versions lack most of the frontend.
EARLIEST = "1.20240101"

Version = dict[str, str]


class BadInput(Exception):
    pass


def output_of(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode != 0:
        raise InstallError(f"{command[0]} failed: {done.stderr.strip()}")
    return done.stdout


def published_releases() -> list[str]:
    """Oldest first. Reads pip's text, since only the newer ones have `--json`."""
    output = output_of("pip", "index", "versions", "returnn")
    listed = re.search("^Available versions: (.*)", output, re.MULTILINE)
    if listed is None:
        raise InstallError(f"pip lists no releases of RETURNN: {output.strip()}")
    return [padded_release(number.strip()) for number in reversed(listed[1].split(","))]


def releases(first: str, last: str) -> list[Version]:
    numbers = published_releases()
    first, last = padded_release(first), padded_release(last)
    for number in filter(None, (first, last)):
        if number not in numbers:
            raise BadInput(f"'{number}' is neither a release of RETURNN nor a checkout")
    start = numbers.index(first) if first else sum(number < EARLIEST for number in numbers)
    end = numbers.index(last) + 1 if last else None
    return [{"name": number, "title": number, "number": number} for number in numbers[start:end]]


def log(checkout: str, *arguments: str) -> list[Version]:
    """Oldest first. A merge stands for its branch, whose commits may never have been on the main line."""
    lines = output_of(
        "git",
        "-C",
        checkout,
        "log",
        "--first-parent",
        "--reverse",
        "--abbrev=9",
        "--format=%h %ct %s",
        *arguments,
    )
    versions = []
    for line in filter(None, lines.split("\n")):
        name, seconds, subject = line.split(" ", 2)
        time = datetime.fromtimestamp(int(seconds), timezone.utc)
        number = f"1.{time:%Y%m%d.%H%M%S}"
        versions.append({"name": name, "title": f"{name} ({time:%Y-%m-%d}) {subject}", "number": number})
    return versions


def commit_at(checkout: str, revision: str) -> str:
    try:
        verify = ("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        return output_of("git", "-C", checkout, *verify).strip()
    except InstallError as error:
        raise BadInput(f"{checkout} has no commit '{revision}': {error}") from error


def has_package(checkout: str, commit: str) -> bool:
    """The path is relative to the checkout, which may be a subfolder of its repository."""
    return bool(output_of("git", "-C", checkout, "ls-tree", commit, "--", "returnn/__init__.py"))


def head(checkout: str) -> str:
    """Empty for a copy that merely lies inside some repository."""
    commit = commit_at(checkout, "HEAD")
    return commit if has_package(checkout, commit) else ""


def has_edits(checkout: str) -> bool:
    status = ("status", "--porcelain", "--", "returnn", ":!*.pyc")
    return bool(output_of("git", "--no-optional-locks", "-C", checkout, *status))


def commits(checkout: str, first: str, last: str) -> list[Version]:
    end = commit_at(checkout, last or "HEAD")
    if not first:
        return [each for each in log(checkout, end, "--", "returnn") if each["number"] >= EARLIEST]
    start = commit_at(checkout, first)
    return log(checkout, "-1", start) + log(checkout, f"{start}..{end}", "--", "returnn")


def unpack(checkout: str, revision: str) -> Path:
    commit = commit_at(checkout, revision)
    # One commit may hold several packages, each in a subfolder.
    subfolder = output_of("git", "-C", checkout, "rev-parse", "--show-prefix").strip()
    name = f"{commit}-{zlib.crc32(subfolder.encode()):08x}" if subfolder else commit

    def extract(folder: Path) -> None:
        folder.mkdir()
        archive = folder / "package.tar"
        output_of("git", "-C", checkout, "archive", f"--output={archive}", commit, "returnn")
        output_of("tar", "-xf", str(archive), "-C", str(folder))
        archive.unlink()

    return fill_once(cache_folder("returnn-commits") / name, extract)


def unpack_base(checkout: str, revision: str) -> Path:
    """For `--since`, whose user names the revision and so needs to hear what is wrong with it."""
    try:
        output_of("git", "-C", checkout, "rev-parse", "--git-dir")
    except InstallError as error:
        raise BadInput(
            f"{checkout} is no git checkout ({error}). "
            "--since needs --target returnn@PATH with its history; --base takes any target"
        ) from error
    try:
        commit = commit_at(checkout, revision)
    except BadInput as error:
        raise BadInput(
            f"{checkout} has no commit '{revision}'. If it is a shallow clone, fetch that commit first, "
            "as with `git fetch --unshallow`"
        ) from error
    if not has_package(checkout, commit):
        raise BadInput(f"'{revision}' has no returnn/__init__.py in {checkout}; --base takes any target")
    return unpack(checkout, commit)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for flag in ("--checkout", "--first", "--last", "--unpack", "--since"):
        parser.add_argument(flag, default="")
    for flag in ("--head", "--has-edits"):
        parser.add_argument(flag, action="store_true")
    options = parser.parse_args()
    try:
        if options.head:
            say("commit", head(options.checkout))
        elif options.has_edits:
            say("has_edits", has_edits(options.checkout))
        elif options.since:
            say("folder", str(unpack_base(options.checkout, options.since)))
        elif options.unpack:
            say("folder", str(unpack(options.checkout, options.unpack)))
        else:
            ends = options.first, options.last
            versions = commits(options.checkout, *ends) if options.checkout else releases(*ends)
            if len(versions) < 2:
                raise BadInput("there are no two versions in that range; --from is the older end")
            say("versions", versions)
    except BadInput as error:
        say("bad_input", str(error))
    except (InstallError, OSError) as error:
        say("error", str(error))


if __name__ == "__main__":
    main()
