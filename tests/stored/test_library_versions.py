"""A released version of a library score never changes, and an adaptation stays on its own."""

from pathlib import Path

import pytest

from scoreform import ScoreformError, api
from scoreform.definition.versions import corrections_since, library_ids, versions_of
from scoreform.releasing.release import prepare

# As the first release printed them.
VERSION_1 = {
    "hcv-hiv-buyze": "20be066f71fa",
    "pneumonia-crb65": "fb067f6f859f",
    "sepsis-qsofa": "eef86a5513e6",
    "tb-child-smith": "c5dfe43920c4",
    "tb-child-who-a": "954cb1f03b1f",
    "tb-child-who-b": "36b8f41e858a",
    "tb-empiric-baik": "41f4bf14dc5e",
    "tb-hiv-auld": "1b2bb9e54ceb",
    "tb-symptoms-who": "c0ea087cc7c5",
    "tbm-full-dong": "2bec399c4f53",
    "tbm-screen-dong": "dfd0dae00ac7",
}
OLD = """\
format: 1
id: ours
version: 7  # Agreed in March.
adapts: tb-hiv-auld
changes:
  - {set: results.high.from, was: 11, to: 12, why: Made up.}
"""


@pytest.mark.parametrize(("id", "fingerprint"), VERSION_1.items())
def test_version_1_keeps_its_fingerprint(id, fingerprint):
    assert prepare(f"{id}@1").fingerprint == fingerprint


def test_it_keeps_its_translations():
    assert prepare("tb-hiv-auld@1", ["en", "fr"]).fingerprint == "8e3c570c1481"


@pytest.mark.parametrize("id", library_ids())
def test_each_version_is_filed_under_its_number_and_says_what_it_corrects(id):
    versions = versions_of(id)
    assert [api.load(file).score.version for file in versions.values()] == list(versions)
    assert list(corrections_since(id, "1")) == list(versions)[1:]


def test_a_users_own_translation_of_a_retired_phrase_keeps_its_approval():
    release = prepare(Path(__file__).parent / "format-1-own-wording" / "score.yaml")
    assert (release.fingerprint, release.localisations[0].approval.state) == (
        "5e71fde76f8d",
        "approved",
    )


def test_an_adaptation_that_names_no_version_stays_on_1_until_it_is_upgraded(cli, tmp_path):
    (file := tmp_path / "ours.yaml").write_text(OLD)
    latest = api.load("tb-hiv-auld").score.version
    assert api.load(file).score.adapted_from[0].version == "1"
    assert "scoreform upgrade ours.yaml" in cli("check", "ours.yaml").out

    assert "would become version 8" in cli("upgrade", "ours.yaml", "--dry-run").out
    assert file.read_text() == OLD
    done = cli("upgrade", "ours.yaml")

    assert "also if worse" in done.out
    assert file.read_text() == OLD.replace("7", "8").replace("auld", f"auld@{latest}")
    assert "upgrade" not in cli("check", "ours.yaml").out
    assert "latest version" in cli("upgrade", "ours.yaml").err


def test_a_version_that_does_not_exist_is_refused():
    with pytest.raises(ScoreformError, match="no version '99' of 'tb-hiv-auld'"):
        api.load("tb-hiv-auld@99")
