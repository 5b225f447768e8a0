import pytest

from scoreform.definition.library import load
from scoreform.i18n.localised import LocalisedScore
from scoreform.i18n.words import Words
from scoreform.targets.xlsform.labels import LabelRenderer, escape
from scoreform.web.phone import as_html
from tests.support import text_of

VISIT = {"answer:client_id": "1", "answer:practice": "yes"}
SCORE = text_of("""
    questions:
      confused: {ask: Confused}
      cough: {ask: Cough}
      days: {ask: Days of cough, range: 1 to 99, whole: yes, ask_if: cough, if_not_asked: 1}
    points:
      long: {if: days > 14, add: 1}
    rules:
      - {if: confused, result: refer, stop: yes}
    results:
      refer: {action: Refer now.}
      test: {from: 1, action: Take sputum.}
      wait: {action: Send home., test_anyway: 0.5}
""")


def screen(page, **answers):
    sent = {f"answer:{name}": answer for name, answer in answers.items()}
    return page.post("phone", VISIT | sent | {"screen": "99"}).text.partition("Start again")[2]


@pytest.mark.parametrize(
    "text", ["2*3*4", "**a**", "_a_", "# 1", "a\\", "\\*", '<span style="color:#ff0000">x</span>']
)
def test_users_text_stays_text_on_the_screen(text):
    localised = LocalisedScore(load("sepsis-qsofa").program)
    labels = LabelRenderer(localised, Words(localised))
    bold, coloured = labels.bold(text), labels.heading(labels.shape("green"), text)
    for markdown, tags in (escape(text), 0), (bold, 2), (coloured, 6):
        shown = as_html(markdown)
        assert shown.count("<") == tags
        assert shown.striptags().replace("\u200b", "").removeprefix("● ") == text


def test_markup_that_the_forms_do_not_use_is_shown_as_text():
    assert as_html("<img src=x> **<i>**") == "&lt;img src=x&gt; <strong>&lt;i&gt;</strong>"


@pytest.mark.slow
def test_the_phone_stops_at_what_is_missing_or_refused_and_skips_what_is_not_asked(opened):
    page = opened({"score.yaml": SCORE})
    assert "Confused Yes No An answer is required." in screen(page)
    assert "Refer now." in screen(page, confused="yes")
    for refused in "100", "1.5", "many":
        assert "Send home" not in screen(page, confused="no", cough="yes", days=refused)
        assert "1 to 99" in page.beside("answer:days")
    assert "Take sputum." in screen(page, days="15")
    assert "Take sputum." not in screen(page, cough="no")


@pytest.mark.slow
def test_the_phone_runs_the_changed_form_on_the_same_answers(opened):
    page = opened({"score.yaml": SCORE})
    assert "Take sputum." in screen(page, confused="no", cough="yes", days="15")
    page.type({"points.long.if:0": "21"})
    assert "Load the new form" in page.text
    after = screen(page)
    assert "Take sputum." not in after
    assert {screen(page) for _ in range(8)} == {after}  # The random draw is made once.


@pytest.mark.slow
def test_the_phone_clears_a_tick_when_its_number_changes(opened):
    score = text_of("""
        questions:
          temp: {ask: Temperature, range: 30 to 43, usual: 35 to 41, too_low: 32}
        results: {cold: {if: temp < 35.5, action: Warm them.}, home: {action: Send home.}}
        if_undecided: Measure.
    """)
    page = opened({"score.yaml": score})
    assert "Warm them." in screen(page, temp_missing="too_low")
    assert "Send home." in screen(page, temp="42", temp_missing="too_low", temp_confirmed="yes")
    assert "An answer is required." in screen(page, temp="31", temp_confirmed="yes")
    assert "Warm them." in screen(page, temp="31", temp_confirmed="yes")
    assert "Warm them." not in screen(page, temp="")
