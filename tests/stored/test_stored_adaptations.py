"""Adaptations that were approved before texts had to be confirmed. Never edit a sample."""

from pathlib import Path

import pytest

from scoreform import api
from scoreform.releasing.release import prepare
from scoreform.system.errors import ScoreformError

SAMPLES = Path(__file__).parent / "adaptations-1"


@pytest.mark.parametrize(
    ("id", "status", "has_stale_text"),
    [
        ("older", "secondary", True),
        ("reworded", "local", True),
        ("respelt", "local", True),
        ("displayed", "published", False),
        ("built-on", "published", False),
    ],
)
def test_an_adaptation_keeps_its_approval(id, status, has_stale_text):
    path = SAMPLES / f"{id}.yaml"
    assert prepare(path).localisations[0].approval.state == "approved"
    assert api.show(path).status == status
    assert ("was approved as it stands" in str(api.check(path).remarks)) == has_stale_text


def test_without_its_approval_a_stale_text_stops_it(tmp_path):
    (tmp_path / "older.yaml").write_bytes((SAMPLES / "older.yaml").read_bytes())
    with pytest.raises(ScoreformError, match="Children under 10"):
        api.check(tmp_path / "older.yaml")


@pytest.mark.parametrize("kept", sorted(SAMPLES.glob("definitions/*")), ids=lambda path: path.stem)
def test_a_kept_definition_keeps_its_fingerprint(kept):
    assert prepare(kept).fingerprint == kept.stem
