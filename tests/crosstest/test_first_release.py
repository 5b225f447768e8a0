"""Forms that the first release built, which ask `x_known`, are still tested in full."""

from pathlib import Path

import pytest

from scoreform.api import crosstest
from scoreform.system.errors import ScoreformError

FORMS = Path(__file__).parent / "first_release"


def edited(tmp_path, old, new):
    text = (FORMS / "tb-hiv-auld.xml").read_text("utf-8")
    assert old in text
    (tmp_path / "form.xml").write_text(text.replace(old, new), "utf-8")
    return crosstest("tb-hiv-auld@1", tmp_path / "form.xml")


def test_an_untouched_form_agrees():
    """It says "in any case" where the definition does not, and only that is left to a person."""
    test = crosstest("tb-hiv-auld@1", FORMS / "tb-hiv-auld.xml")
    assert (test.mismatches, test.caveats) == (0, ("the added texts of at_least__moderate",))


@pytest.mark.parametrize(
    ("old", "new", "row"),
    [
        ("value__haemoglobin  &lt; 8", "value__haemoglobin  &lt; 7", "points_anaemia"),
        ("see a clinician today", "go home", "result__high"),
    ],
)
def test_a_changed_threshold_or_action_is_a_mismatch(tmp_path, old, new, row):
    test = edited(tmp_path, old, new)
    assert test.mismatches
    assert row in {diagnosis.field for diagnosis in test.diagnoses}


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("Enter the value", "Could not measure", "belongs to the choice 'no'"),
        ("below 8 g/dL", "below 7 g/dL", "other numbers than the definition"),
        ("<practice/>", "<practice>yes</practice>", "has a default"),
    ],
)
def test_a_changed_meaning_is_refused(tmp_path, old, new, said):
    with pytest.raises(ScoreformError, match=said):
        edited(tmp_path, old, new)
