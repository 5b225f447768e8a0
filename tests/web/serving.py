"""`scoreform serve` as a process of its own, on a free port."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from typing import NamedTuple


class Server(NamedTuple):
    url: str
    process: subprocess.Popen


@contextmanager
def serving(folder, port=0):
    """It works in `folder`, and has `folder/temp` for its temporary files."""
    (temp := folder / "temp").mkdir(exist_ok=True)
    command = [sys.executable, "-m", "scoreform", "serve", "--port", str(port), "--no-browser"]
    command += ["--work", "work"]
    environment = os.environ | {"TMPDIR": str(temp), "TEMP": str(temp)}
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=folder, env=environment, **output) as process:
        try:
            yield Server(re.search(r"http://\S+", process.stdout.readline())[0], process)
        finally:
            process.terminate()
