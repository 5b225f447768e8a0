"""Serving the page to this machine alone."""

import errno
import logging
import os
import socket
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from waitress.server import create_server

from scoreform.system.errors import Problem, ScoreformError
from scoreform.web.app import application
from scoreform.web.guards import LOOPBACK
from scoreform.web.view import MAX_UPLOAD_BYTES


@dataclass(frozen=True)
class Server:
    url: str
    _waitress: Any

    def run(self) -> None:
        """Until `KeyboardInterrupt` or `SystemExit`."""
        self._waitress.run()


def listen(port: int, work: Path) -> Server:
    """With 0, the system chooses a free port. Edits are saved in the folder `work`."""
    try:
        listening = socket.create_server((LOOPBACK, port))
    except OSError as error:
        is_taken = error.errno == errno.EADDRINUSE
        cause = f"Port {port} " + (
            "is in use." if is_taken else f"cannot be used: {os.strerror(error.errno or 0)}."
        )
        fix = "If scoreform is running already, use its page. Or choose another port with --port."
        raise ScoreformError(Problem(cause, fix)) from None
    port = listening.getsockname()[1]
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    # Waitress would keep a body that overflows its buffer in a temporary file.
    most = MAX_UPLOAD_BYTES + 1
    waitress = create_server(
        application(port, work),
        sockets=[listening],
        threads=16,
        max_request_body_size=most,
        inbuf_overflow=most,
    )
    return Server(f"http://{LOOPBACK}:{port}/", waitress)
