"""Processes that run the engines, so that Java starts while the caller does other work.

`multiprocessing` would import the caller's script again, which breaks scripts without a main guard.
loky does not, but a file in the user's folder can stand in for a module in its workers.
"""

import atexit
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from queue import Empty, LifoQueue
from typing import Any, TypeVar

from scoreform.system.errors import Problem, ScoreformError

T = TypeVar("T")

_MOST_WORKERS = 8
"""Each holds a Java runtime of some 150 MB."""


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, _MOST_WORKERS)


class Workers:
    """They start as they are needed, and stay for later calls until the caller exits."""

    def __init__(self) -> None:
        self._idle: LifoQueue[subprocess.Popen[bytes]] = LifoQueue()
        self._started: list[subprocess.Popen[bytes]] = []
        self._threads = ThreadPoolExecutor(cores())

    def warm_up(self, count: int = 1) -> None:
        while len(self._started) < min(count, cores()):
            self._idle.put(self._start())

    def submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        """The function, its arguments and its result must pickle."""
        return self._threads.submit(self._call, pickle.dumps((function, arguments)))

    def stop(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._started:
            worker.kill()
        for worker in self._started:
            worker.wait()

    def _start(self) -> subprocess.Popen[bytes]:
        # -P: a file in the user's folder must not stand in for a module.
        command = [sys.executable, "-P", "-m", "scoreform.engines.worker"]
        worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._started.append(worker)
        return worker

    def _call(self, request: bytes) -> Any:
        try:
            worker = self._idle.get_nowait()
        except Empty:
            worker = self._start()
        assert worker.stdin
        assert worker.stdout
        try:
            pickle.dump(request, worker.stdin)
            worker.stdin.flush()
            result, error = pickle.load(worker.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self._started.remove(worker)
            cause = f"The process that runs the form stopped, with status {worker.wait()}."
            raise ScoreformError(Problem(cause, "Free some memory and try again.")) from None
        self._idle.put(worker)
        if error:
            raise error
        return result


@cache
def workers() -> Workers:
    pool = Workers()
    atexit.register(pool.stop)
    return pool
