import gc
import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from scoreform.cli import main
from tests import remembering

remembering.install()
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")


def pytest_configure():
    # Each process of the run has one core, on which further threads of NumPy only wait.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    # As in the command, most objects come from imports and live to the end.
    gc.set_threshold(100_000)


@pytest.hookimpl(wrapper=True)
def pytest_pycollect_makeitem():
    """Under `slow_except`, a case is quick only if one of its arguments is named."""
    made = yield
    cases = made if isinstance(made, list) else []
    if marker := cases and cases[0].get_closest_marker("slow_except"):
        unused = set(marker.args)
        for case in cases:
            values = case.callspec.params.values()
            given = {value.stem if isinstance(value, Path) else str(value) for value in values}
            unused -= given
            if given.isdisjoint(marker.args):
                case.add_marker("slow")
        assert not unused, f"No case of {cases[0].originalname} has the arguments {unused}."
    return made


def pytest_collection_finish():
    gc.freeze()


def pytest_terminal_summary(terminalreporter):
    """A green run must not hide what it left out."""
    by_reason = {}
    for report in terminalreporter.stats.get("skipped", []):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        by_reason.setdefault(reason, []).append(report.nodeid)
    if by_reason:
        terminalreporter.section("NOT RUN", yellow=True, bold=True)
    for reason, tests in sorted(by_reason.items()):
        terminalreporter.line("\n  ".join([reason, *sorted(tests)]))


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run `scoreform` with these arguments, in an empty folder of its own (`tmp_path`)."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Run(stop.value.code, *capsys.readouterr())

    return run
