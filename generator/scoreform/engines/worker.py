"""The other end of `workers`: answers calls from standard input until it closes."""

import gc
import os
import pickle
import signal
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue
from threading import Thread
from typing import BinaryIO


def serve() -> None:
    # Whatever Java prints must not get among the answers.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    # On Windows, loading a library can hang while another thread reads standard input itself.
    incoming = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    requests: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_listen, args=(incoming, requests), daemon=True).start()
    signal.signal(signal.SIGINT, lambda *_: os._exit(1))
    gc.set_threshold(100_000)
    sys.modules["numpy"] = None  # type: ignore[assignment]  # JPype would load it, for nothing.
    with suppress(Exception):  # The first call meets the same fault, and reports it.
        import_module("scoreform.engines.javarosa").warm_up()
        import_module("scoreform.crosstest.shares")
    with suppress(BrokenPipeError):
        while True:
            function, arguments = pickle.loads(requests.get())
            answer: tuple[object, Exception | None]
            try:
                answer = function(*arguments), None
            except Exception as error:
                error.add_note(traceback.format_exc())
                answer = None, error
            pickle.dump(answer, answers)
            answers.flush()
    os._exit(0)


def _listen(incoming: BinaryIO, requests: SimpleQueue[bytes]) -> None:
    """The pipe closes when the caller ends, even by a kill. Then stop, in the middle of a call."""
    try:
        while True:
            requests.put(pickle.load(incoming))
    finally:
        os._exit(0)


if __name__ == "__main__":
    serve()
