"""A small score with its French, written into the current folder."""

from pathlib import Path

import pytest

from scoreform.releasing.release import prepare
from scoreform.system.errors import ScoreformError
from tests.support import text_of

SCORE = Path("score.yaml")
FRENCH = Path("translations/made-up.fr.po")

_BODY = """
questions:
  ill: {ask: Ill for, unit: days, range: 0 to 90, other_units: {weeks: value * 7}}
points:
  ill: {label: Ill for, if: ill > 14, add: 2}
results:
  high: {from: 2, action: Give 2 tablets.}
  low: {action: Do not treat.}
"""
_FRENCH = """\
msgctxt "title"
msgid "A made-up score"
msgstr "Un score inventé"

msgctxt "use_for"
msgid "Nobody."
msgstr "Personne."

msgctxt "questions.ill.ask"
msgid "Ill for"
msgstr "Malade depuis"

msgctxt "questions.ill.unit"
msgid "days"
msgstr "jours"

msgctxt "other_units.weeks"
msgid "weeks"
msgstr "semaines"

msgctxt "results.high.label"
msgid "High"
msgstr "Élevé"

msgctxt "results.high.action"
msgid "Give 2 tablets."
msgstr "Donnez 2 comprimés."

msgctxt "results.low.label"
msgid "Low"
msgstr "Faible"

# Agreed with the nurses.
msgctxt "results.low.action"
msgid "Do not treat."
msgstr "Ne traitez pas."
"""


def write_made_up():
    SCORE.write_text(text_of(_BODY), "utf-8")
    FRENCH.write_text(_FRENCH, "utf-8")


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def adaptation(path, base, key, was, to):
    path = Path(path)
    path.parent.mkdir(exist_ok=True)
    path.write_text(
        f"format: 1\nid: {path.stem}\nversion: 1\nadapts: {base}\n"
        f"changes: [{{set: {key}, was: {was}, to: {to}, why: A test.}}]\n"
    )
    return path


def message(place, source, translation):
    return f'msgctxt "{place}"\nmsgid "{source}"\nmsgstr "{translation}"\n\n'


def french(score=SCORE):
    return prepare(score, ["fr"]).localisations[0]


def first_problem(score=SCORE, language="fr"):
    with pytest.raises(ScoreformError) as raised:
        prepare(score, [language])
    return raised.value.problems[0]
