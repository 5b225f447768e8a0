"""With SCOREFORM_TEST_CENTRAL, the tests that take `office` run on a real Central.

It names pyodk's configuration for an administrator of a Central on this computer. Each test
leaves a new project there.
"""

import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from scoreform.central import publishing
from tests.central.office import Office
from tests.central.stand_in import StandIn
from tests.support import text_of

SCORE = """
questions:
  cough: {ask: Cough}
  age: {ask: Age, range: 0 to 120}
  village: {ask: "From the village?"}
screens:
  first: {questions: [cough, age, village]}
points:
  cough: {if: cough, add: 2}
  age: {if: age > 60, add: 1}
results:
  high: {from: 2, action: Test.}
  low: {action: Go home.}
"""
NEW_CUT_OFF = {"from: 2": "from: 3"}


@pytest.fixture
def central(tmp_path, monkeypatch):
    """An empty Central, which pyodk's configuration points to."""
    with StandIn() as stand_in:
        monkeypatch.setenv("PYODK_CONFIG_FILE", str(stand_in.write_config(tmp_path)))
        monkeypatch.setenv("PYODK_CACHE_FILE", str(tmp_path / "token.toml"))
        yield stand_in


@pytest.fixture
def office(central, tmp_path):
    """What people do on Central and on phones, in the project that the commands use."""
    config = tmp_path / "pyodk_config.toml"
    if real := os.environ.get("SCOREFORM_TEST_CENTRAL"):
        Office(Path(real)).start_project(config)
    return Office(config)


@pytest.fixture
def publish(cli, central, tmp_path, monkeypatch):
    """The cross-test takes most of the time, so it is left out where it is not the point."""
    cross_test = publishing._cross_tested

    def run(*options, score="score.yaml", edits=None, tested=False):
        test = cross_test if tested else lambda *_: SimpleNamespace(cases=0, caveats=())
        monkeypatch.setattr(publishing, "_cross_tested", test)
        text = text_of(SCORE)
        for old, new in (edits or {}).items():
            assert old in text
            text = text.replace(old, new)
        (tmp_path / "score.yaml").write_text(text)
        return cli("publish", score, *options)

    return run
