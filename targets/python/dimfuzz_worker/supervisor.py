"""Runs cases in forks, so that a restart needs no new import."""

import contextlib
import gc
import importlib
import itertools
import os
import select
import signal
import sys
import traceback
from collections.abc import Callable
from typing import Any, NoReturn, Protocol

from . import openmp
from .channel import Channel
from .debugger import Ask
from .huge_pages import move_heap_to_huge_pages
from .progress import Progress

#: The exit status of a fork that was asked to make way for a fresh one.
RESTARTING = 75
#: How often the harness hears which step a long case is at.
REPORT_SECONDS = 0.05
#: A step that has taken this long prints its stack, which says where it is if it turns out to hang.
SLOW_SECONDS = 5
SHOW_STACK = signal.SIGUSR2
#: Moving the heap takes as long as it saves on this many forks, so a short command is better off without.
FORKS_BEFORE_HUGE_PAGES = 32


class CannotGoOn(Exception):
    """The worker itself has failed. The command prints the message, and exits with status 3."""


class Runner(Protocol):
    def run(self, request: dict[str, Any]) -> dict[str, Any]:
        """Returns the trace for the body of a `run` request."""

    def reset(self) -> None:
        """Called after the trace has been sent."""


#: Takes a function that announces a step, and one that asks the user.
MakeRunner = Callable[[Callable[[int], None], Ask], Runner]


def run_cases(channel: Channel, runner: Runner, before_reply: Callable[[], None] = lambda: None) -> bool:
    """Returns True at a request to restart, and False once the harness has gone."""
    while (request := channel.receive()) is not None and "run" in request:
        reply: tuple[str, object]
        try:
            reply = "trace", runner.run(request["run"])
        except CannotGoOn as failure:
            reply = "error", str(failure)
        before_reply()
        channel.send(*reply)
        runner.reset()
    return request is not None


def describe_exit(status: int) -> str:
    return f"killed by {signal.Signals(-status).name}" if status < 0 else f"exit status {status}"


def _describe_death(status: int) -> dict[str, Any]:
    """A fork may set an alarm to limit its own time."""
    if status == -signal.SIGALRM:
        return {"message": "a call went past its time limit", "timed_out": True}
    return {"message": describe_exit(status)}


def supervise(channel: Channel, make_runner: MakeRunner) -> None:
    """This process runs no case itself, so each of its forks starts from a library that is just loaded."""
    progress = Progress()
    for earlier_forks in itertools.count():
        if earlier_forks == FORKS_BEFORE_HUGE_PAGES:
            move_heap_to_huge_pages()
        progress.rest()
        # The fork names its imports in this pipe. It ends when the fork does, and unlike `waitpid` can be
        # waited for with a limit.
        from_fork, to_supervisor = os.pipe()
        fork = os.fork()
        if fork == 0:
            _be_fork(make_runner, channel, progress, earlier_forks > 0, to_supervisor)
        os.close(to_supervisor)
        imports = b""
        while more := _read_while_reporting(from_fork, fork, progress, channel):
            imports += more
        os.close(from_fork)
        openmp.remove_registration(fork)
        status = os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1])
        progress.report(channel.announce)
        import_ahead(imports.decode().split())
        if status != RESTARTING:
            channel.send("died", _describe_death(status))
            if not channel.skip_to_restart():
                return


def _read_while_reporting(pipe: int, fork: int, progress: Progress, channel: Channel) -> bytes:
    reports_in_step = 0
    while not select.select([pipe], [], [], REPORT_SECONDS)[0]:
        reports_in_step = reports_in_step + 1 if progress.report(channel.announce) else 0
        if reports_in_step == round(SLOW_SECONDS / REPORT_SECONDS):
            os.kill(fork, SHOW_STACK)
    return os.read(pipe, 1 << 16)


def import_ahead(modules: list[str]) -> None:
    """What a library imports on first use would otherwise take much of each fork's time."""
    for name in modules:
        # Some entries of `sys.modules` cannot be imported by their names.
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    gc.freeze()


def _be_fork(
    make_runner: MakeRunner, channel: Channel, progress: Progress, restarted: bool, to_supervisor: int
) -> NoReturn:
    def ask(prompt: str) -> str:
        with progress.paused():
            return channel.ask(prompt)

    inherited = len(sys.modules)
    try:
        if restarted:
            channel.send("ready", {})
        is_restarting = run_cases(channel, make_runner(progress.reach, ask), progress.rest)
        # From the end, since to touch the name of an inherited module is to copy the page that it is on.
        imports = list(itertools.islice(reversed(sys.modules), max(0, len(sys.modules) - inherited)))
        os.write(to_supervisor, " ".join(reversed(imports)).encode())
        os._exit(RESTARTING if is_restarting else 0)
    except BaseException:
        traceback.print_exc()
        sys.stderr.flush()
        os._exit(1)
