import html
import re

from scoreform import api

ANAEMIA = {"points.anaemia.if:0": "9", "points.anaemia:why": "Ours"}
LABEL = "points.anaemia.label"


def confirm_all(page):
    while button := re.search('value="(confirmed=[^"]*)">It is still true', page.html):
        page.type({"put": html.unescape(button[1])})


def is_held_up(page):
    return 'id="held-up"' in page.html


def test_a_confirmation_frees_the_download_for_that_change_only(auld, opened, tmp_path):
    auld.type(ANAEMIA)
    assert "“Severe anaemia” belongs to what was changed" in auld.text
    assert is_held_up(auld)
    confirm_all(auld)
    auld.download().extractall(tmp_path)
    path = tmp_path / "tb-hiv-auld-local.yaml"
    assert api.check(path).fingerprint == auld.fingerprint

    again = opened({path.name: path.read_bytes()}).type({"version": "2"})
    assert not is_held_up(again)
    assert is_held_up(again.type({"points.anaemia.if:0": "10"}))


def test_a_text_and_a_note_can_be_reworded_on_the_page(auld):
    auld.type(ANAEMIA | {"language:fr": "yes"})
    assert auld.value(LABEL) == "Severe anaemia"
    auld.type({LABEL: "Low Hb", f"{LABEL}:why": "Ours", "notes.2": "No.", "notes.2:why": "Ours"})
    assert "Translate the new text" in auld.beside(f"{LABEL}@fr")
    assert not is_held_up(auld.type({f"{LABEL}@fr": "Hb basse"}))
    assert "Low Hb" in auld.card


def test_a_translation_alone_can_be_corrected(auld):
    auld.type({"points.smoked.add:0": "2", "points.smoked:why": "Ours", "language:ar": "yes"})
    assert is_held_up(auld)
    assert auld.value("points.smoked.label@ar") == ""
    auld.type({"points.smoked.label@ar": "مدخن"})
    assert "“مدخن” belongs to what was changed" in auld.text
    confirm_all(auld)
    assert not is_held_up(auld)


def test_a_misleading_text_is_shown_before_the_download(auld):
    auld.type({"results.low.action": "Give {bmy} tablets.", "results.low:why": "Ours"})
    assert "would be printed as it stands" in auld.beside("general")


def test_an_action_in_any_case_is_confirmed_or_turned_off(auld, tmp_path):
    auld.type({"results.moderate.action": "Give syrup.", "results.moderate:why": "Ours"})
    assert is_held_up(auld)
    off = re.search('value="([^"]*)">Do not do it in any case', auld.html)[1]
    assert not is_held_up(auld.type({"put": off}))
    auld.download().extractall(tmp_path)
    assert not api.load(tmp_path / "tb-hiv-auld-local.yaml").score.results["moderate"].also_if_worse
    assert is_held_up(auld.type({"put": re.search('value="([^"]*=yes)">Undo', auld.html)[1]}))
    confirm_all(auld)
    assert not is_held_up(auld)
