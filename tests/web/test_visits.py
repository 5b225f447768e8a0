"""The page of a score with classifications and tables."""

import pytest

from scoreform.definition.library import library_ids
from scoreform.formats.xlsx import archive
from scoreform.web.opening import Folder, from_upload
from tests.support import MADE_UP, text_of

CHILD = {name: (MADE_UP / name).read_bytes() for name in ("sick-child.yaml", "amoxicillin.csv")}
USING = text_of("classifications: {child: {use: sick-child.yaml}}")


@pytest.mark.parametrize("id", library_ids())
def test_every_library_score_opens(opened, id):
    assert opened(id).status == 200


def test_a_threshold_in_a_classification_is_edited(opened):
    page, key = opened(CHILD), "classifications.danger.results.refer"
    assert "MUAC below [115] mm" in page.text
    assert "Weight 14 to 19 kg. Amoxicillin tablets: [3]" in page.text
    page.type({f"{key}.if:0": "110", f"{key}.if:why": "A test."})
    assert "Danger signs: Some move to a less urgent result" in page.text


def test_a_dose_typed_into_an_action_is_not_said_to_affect_nobody(opened):
    key = "classifications.stool.results.diarrhoea"
    page = opened(CHILD).type(
        {f"{key}.action": "Give zinc, 2 tablets.", f"{key}.action:why": "A test."}
    )
    assert "may get another dose" in page.text
    assert "Nobody yet" not in page.text


def test_a_used_file_and_its_table_are_carried(opened):
    assert "MUAC below [115] mm" in opened({"visit.yaml": USING, **CHILD}).text


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"sick-child.yaml": CHILD["sick-child.yaml"]}, "'amoxicillin.csv' is not among these"),
        ({"visit.yaml": USING}, "neither in the library nor among these files"),
        ({"visit.yaml": USING.replace("use: ", "use: ../"), **CHILD}, "cannot carry a used score"),
    ],
)
def test_a_file_that_cannot_be_carried_is_refused(opened, files, cause):
    page = opened(files)
    assert page.status == 422
    assert cause in page.text


def test_a_table_goes_into_the_files_of_the_zip_and_a_register_does_not():
    packed = archive({**CHILD, "register.csv": b"name\nAmina\n"})
    _, files = from_upload([("ours.zip", packed)], folder := Folder())
    folder.remove()
    assert set(files) == {"made-up-sick-child.yaml", "amoxicillin.csv"}
