"""An adaptation of Auld that the first release approved, in English and French."""

import json
import shutil
from pathlib import Path

import pytest
from pypdf import PdfReader

from scoreform.releasing.release import prepare

FINGERPRINT = "2820503e096c"
LATER = "This uses version 1 of tb-hiv-auld, and a later version corrects it."


@pytest.fixture(autouse=True)
def stored(tmp_path):
    shutil.copytree(Path(__file__).parent / "approved-auld", tmp_path, dirs_exist_ok=True)


def test_it_builds_as_approved_with_the_same_fingerprint(cli, tmp_path):
    run = cli("build", "ministry.yaml")

    manifest = json.loads((tmp_path / "build/stored-ministry/manifest.json").read_text("utf-8"))
    assert (manifest["fingerprint"], manifest["languages"]) == (FINGERPRINT, ["en", "fr"])
    assert manifest["approval"] == {
        "state": "approved",
        "by": "A made-up committee",
        "on": "2027-01-02",
    }
    assert LATER in run.out
    assert "scoreform upgrade ministry.yaml" in run.out


@pytest.mark.slow
def test_its_pack_tells_the_committee_of_the_later_version(cli, tmp_path):
    assert cli("pack", "ministry.yaml").err == ""

    page = PdfReader(tmp_path / f"stored-ministry-pack-{FINGERPRINT}.pdf").pages[0]
    assert LATER in " ".join(page.extract_text().split())


def test_once_upgraded_it_keeps_its_cut_off_and_french_but_needs_a_new_approval(cli, tmp_path):
    assert cli("upgrade", "ministry.yaml").status == 0

    release = prepare(tmp_path / "ministry.yaml")
    english, french = release.localisations
    assert (english.approval.state, french.language) == ("void", "fr")
    assert "serious" in release.definition.score.classifications
    assert release.definition.score.data()["results"]["moderate"]["from"] == "3"
