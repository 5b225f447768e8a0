"""What tests ask of the operating system, and the files of a made-up build."""

import json
import stat
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

import pytest

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Needs modes, links or signals")


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


def running():
    """Each process and its parent."""
    listed = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,stat="], text=True)
    rows = map(str.split, listed.splitlines())
    return {int(pid): int(parent) for pid, parent, state in rows if not state.startswith("Z")}


def a_build(id="score", **texts):
    files = {name: text.encode() for name, text in texts.items()}
    digests = {name: sha256(content).hexdigest() for name, content in files.items()}
    return {**files, "manifest.json": json.dumps({"id": id, "files": digests}, indent=2).encode()}
