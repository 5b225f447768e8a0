"""Opening a score that has pictures, sound and a list of facilities."""

import pytest

from scoreform.formats.xlsx import archive
from tests.form.test_media import DEFINITION, SOUND, png

SCORE = f"{DEFINITION}record: {{site: {{ask: Facility, choices_file: sites.csv}}}}"
FILES = {
    "pictured.yaml": SCORE.encode(),
    "pictures/Rash.PNG": png(1),
    "red.png": png(255),
    "rash.mp3": SOUND,
    "sites.csv": b"name,label\na1,Ngelehun\n",
}
CHOSEN = {name.removeprefix("pictures/"): content for name, content in FILES.items()}


def zipped(files):
    return {"ours.zip": archive({f"ours/{name}": content for name, content in files.items()})}


def media_in(download):
    return {download.read(name) for name in download.namelist() if "-media/" in name}


@pytest.mark.parametrize("files", [CHOSEN, zipped(FILES)])
def test_it_opens_from_chosen_files_or_a_zip_of_its_folder(opened, files):
    assert "Colour of the tape" in opened(files).html


@pytest.mark.slow
def test_the_download_has_the_media_and_opens_again(opened):
    score = SCORE.replace("{red: {en: rash.mp3}}", "{red: {en: b/rash.mp3}}")
    score = score.replace("audio: {en: rash.mp3}", "audio: {en: a/rash.mp3}")
    own = {"pictured.yaml": score.encode(), "a/rash.mp3": b"ID3 a", "b/rash.mp3": b"ID3 b"}
    download = opened(zipped(FILES | own)).download()
    assert media_in(download) == {png(1), png(255), b"ID3 a", b"ID3 b", FILES["sites.csv"]}
    assert "rash.mp3" not in download.namelist()
    again = archive({name: download.read(name) for name in download.namelist()})
    assert media_in(opened({"again.zip": again}).download()) == media_in(download)


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("red.png", None, "'red.png' is not among these files"),
        ("red.png", b"no picture", "red.png: This is not a whole .png"),
        ("sites.csv", b"name\n", "sites.csv, line 1"),
        ("pictured.yaml", SCORE.replace("red: red.png", "red: a/red.png"), "keep them apart"),
        ("pictured.yaml", SCORE.replace("red: red.png", "red: ../red.png"), "cannot carry"),
        ("pictured.yaml", SCORE.replace("red: red.png", "red: red.gif"), "ends in .png"),
    ],
)
def test_a_refusal_names_the_users_file_and_no_temporary_folder(opened, name, content, said):
    page = opened({n: held for n, held in (CHOSEN | {name: content}).items() if held})
    assert page.status == 422
    assert said in page.text
    assert "scoreform-" not in page.text
