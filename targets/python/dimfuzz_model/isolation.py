"""Runs an experiment in a fork, so that the model keeps no trace of it."""

import os
import pickle
import signal
import sys
from collections.abc import Callable
from typing import TypeVar, cast

import torch
from dimfuzz_worker import openmp
from dimfuzz_worker.supervisor import describe_exit, import_ahead
from dimfuzz_worker.torch_device import DEVICE

from dimfuzz.errors import in_one_line

from .places import lines_of

Value = TypeVar("Value")

LIMIT_SECONDS = 300


class Failed(Exception):
    """The experiment raised, crashed or hung. The message says how."""


def can_fork() -> bool:
    return DEVICE == "cpu" and not torch.cuda.is_initialized()


def in_isolation(experiment: Callable[[], Value]) -> Value:
    """The value must be plain data. Raises Failed."""
    value, failure = _in_fork(experiment) if can_fork() else _attempt(experiment)
    if failure:
        raise Failed(failure)
    return cast(Value, value)


def _attempt(experiment: Callable[[], Value]) -> tuple[Value | None, str]:
    try:
        return experiment(), ""
    except (Exception, SystemExit) as error:
        places = [f", at {place.file}:{place.line}" for place in lines_of(error)]
        return None, in_one_line(error) + "".join(places[:1])


def _in_fork(experiment: Callable[[], Value]) -> tuple[Value | None, str]:
    from_fork, to_parent = os.pipe()
    inherited = len(sys.modules)
    fork = os.fork()
    if fork == 0:
        try:
            signal.alarm(LIMIT_SECONDS)
            with open(to_parent, "wb") as pipe:
                pickle.dump((_attempt(experiment), list(sys.modules)[inherited:]), pipe)
        finally:
            os._exit(0)
    os.close(to_parent)
    with open(from_fork, "rb") as pipe:
        answer = pipe.read()
    openmp.remove_registration(fork)
    status = os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1])
    if status == -signal.SIGALRM:
        raise TimeoutError(f"takes over {LIMIT_SECONDS} s for one call")
    if not answer:
        return None, f"the process ends ({describe_exit(status)})"
    outcome: tuple[Value | None, str]
    outcome, imports = pickle.loads(answer)
    import_ahead(imports)
    return outcome
