"""What tests ask of the operating system."""

import stat
import sys
from pathlib import Path

import pytest

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Needs modes, links or signals")


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)
