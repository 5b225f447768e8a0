"""A form's files go to Central with it, and a form of the first release is updated whole."""

from pathlib import Path

import pytest

from scoreform.central.publishing import publish
from scoreform.system.errors import ScoreformError
from tests.central.stand_in import Fault, Form, Version
from tests.form.test_media import SOUND, pictured, png

FIRST_RELEASE = Path(__file__).parents[1] / "crosstest" / "first_release"


def test_nothing_is_released_until_every_file_has_arrived(central, tmp_path):
    score = pictured(tmp_path / "own")
    central.faults.append(Fault(r"attachments/red-\w+\.png", status=500, times=1))
    with pytest.raises(ScoreformError):
        publish(score, release=True, builds=tmp_path)
    assert not central.forms["pictured"].published
    publish(score, release=True, builds=tmp_path)
    assert set(central.forms["pictured"].published[-1].attachments.values()) == {
        ("image/png", png(1)),
        ("image/png", png(255)),
        ("audio/mpeg", SOUND),
    }


def test_a_score_without_a_laboratory_has_no_follow_up_form(central, tmp_path):
    with pytest.raises(ScoreformError, match="no follow-up form"):
        publish(pictured(tmp_path / "own"), follow_up=True, builds=tmp_path)
    assert not central.changes


def test_a_form_of_the_first_release_is_updated_without_loss(central, tmp_path):
    old = Version((FIRST_RELEASE / "tb-hiv-auld.xml").read_text("utf-8"))
    central.forms["tb-hiv-auld"] = Form(published=[old])
    (upload,) = publish("tb-hiv-auld@1", ["en", "fr"], release=True, builds=tmp_path).forms
    assert not upload.losses
    public = {(path, kind) for path, kind in old.fields.items() if "__" not in Path(path).name}
    assert public <= central.forms["tb-hiv-auld"].published[-1].fields.items()
    assert ("/blood/haemoglobin_known", "string") in public
