"""The worker processes, and what they start, as the operating system sees them."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest
from pyxform.xls2xform import convert

from scoreform.engines.workers import Workers
from scoreform.system.errors import ScoreformError
from tests.files.system import posix_only, running

ENDLESS = f"""
| survey |           |      |       |                                          |
|        | type      | name | label | calculation                              |
|        | text      | a    | A     |                                          |
|        | calculate | b    |       | regex(${{a}}, '^{"a*" * 20}b$') |
"""
"""No engine finishes matching this against a long row of a's."""


@posix_only
@pytest.mark.parametrize(
    "engine",
    ["javarosa", *(pytest.param(name, marks=pytest.mark.slow) for name in ("web-forms", "enketo"))],
)
def test_a_busy_engine_ends_when_the_caller_is_killed(engine):
    work = f"""if True:
        from scoreform.crosstest.session import Watch, XForm, open_engine
        form = XForm.parse({convert(ENDLESS, file_type=".md").xform!a}, "")
        record = open_engine({engine!r})(form, Watch(frozenset("b"), frozenset()))
        print("busy", flush=True)
        record.enter("a", "a" * 100)
        record.read()
    """
    script = f"""if True:
        from scoreform.engines.workers import workers
        workers().submit(exec, {work!r}, {{}}).result()
    """
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as caller:
        assert caller.stderr.readline() == b"busy\n"
        time.sleep(1)
        family = {caller.pid}
        while children := {pid for pid, parent in running().items() if parent in family} - family:
            family |= children
        caller.kill()
    deadline = time.monotonic() + 15
    while (left := family & running().keys()) and time.monotonic() < deadline:
        time.sleep(0.1)
    for pid in left:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    assert (caller.returncode, len(family) > 1, left) == (-signal.SIGKILL, True, set())


def test_a_dead_worker_is_explained_and_the_users_files_are_not_imported(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "random.py").write_text("raise SystemExit(3)")
    pool = Workers()
    try:
        with pytest.raises(ScoreformError, match="stopped, with status 7"):
            pool.submit(os._exit, 7).result()
        assert pool.submit(pow, 2, 5).result() == 32
    finally:
        pool.stop()
