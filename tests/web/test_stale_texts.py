import html
import re

import pytest

from scoreform import api

ANAEMIA = {"points.anaemia.if:0": "9", "points.anaemia.if:why": "Ours"}
LABEL = "points.anaemia.label"


def confirm_all(page):
    while button := re.search('value="(confirmed=[^"]*)">It is still true', page.html):
        page.type({"put": html.unescape(button[1])})


@pytest.mark.slow
def test_a_confirmation_frees_the_download_for_that_change_only(auld, opened, tmp_path):
    auld.type(ANAEMIA)
    assert "“Severe anaemia” belongs to what was changed" in auld.text
    assert auld.is_held_up
    confirm_all(auld)
    auld.download().extractall(tmp_path)
    path = tmp_path / "tb-hiv-auld-local.yaml"
    assert api.check(path).fingerprint == auld.fingerprint

    again = opened({path.name: path.read_bytes()}).type({"version": "2"})
    assert not again.is_held_up
    assert again.type({"points.anaemia.if:0": "10"}).is_held_up


def test_a_text_and_a_note_can_be_reworded_on_the_page(auld):
    auld.type(ANAEMIA | {"language:fr": "yes"})
    assert auld.value(LABEL) == "Severe anaemia"
    auld.type({LABEL: "Low Hb", f"{LABEL}:why": "Ours", "notes.2": "No.", "notes.2:why": "Ours"})
    assert "has changed since" in auld.beside(f"{LABEL}@fr")
    assert not auld.type({f"{LABEL}@fr": "Hb basse"}).is_held_up
    assert "Low Hb" in auld.card


def test_a_translation_alone_can_be_corrected(auld):
    auld.type({"points.smoked.add:0": "2", "points.smoked.add:why": "Ours", "language:ar": "yes"})
    assert auld.is_held_up
    assert auld.value("points.smoked.label@ar") != ""
    auld.type({"points.smoked.label@ar": "مدخن"})
    assert "“مدخن” belongs to what was changed" in auld.text
    confirm_all(auld)
    assert not auld.is_held_up


def test_a_misleading_text_is_shown_before_the_download(auld):
    auld.type({"results.low.action": "Give {bmy} tablets.", "results.low.action:why": "Ours"})
    assert "would be printed as it stands" in auld.beside("results.low.action")


@pytest.mark.slow
def test_an_action_in_any_case_is_confirmed_or_turned_off(auld, tmp_path):
    auld.type({"results.moderate.action": "Give syrup.", "results.moderate.action:why": "Ours"})
    assert auld.is_held_up
    off = re.search('value="([^"]*)">Do not do it in any case', auld.html)[1]
    assert not auld.type({"put": off}).is_held_up
    auld.download().extractall(tmp_path)
    assert not api.load(tmp_path / "tb-hiv-auld-local.yaml").score.results["moderate"].also_if_worse
    assert auld.type({"put": re.search('value="([^"]*=yes)">Undo', auld.html)[1]}).is_held_up
    confirm_all(auld)
    assert not auld.type({"version": "2"}).is_held_up
