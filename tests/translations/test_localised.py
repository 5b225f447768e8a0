import subprocess
import sys
from pathlib import Path

import pytest

from scoreform.definition.library import load
from scoreform.i18n.translation import available_languages
from scoreform.releasing.release import prepare
from scoreform.targets.xlsform.forms import score_form
from tests.translations.made_up import (
    FRENCH,
    SCORE,
    adaptation,
    edit,
    first_problem,
    french,
    message,
)

WORDING = Path("translations/fr.po")


def test_a_localised_score_has_the_translated_texts_and_the_same_logic():
    english, localised = prepare(SCORE, ["en", "fr"]).localisations

    assert localised.program.decision.results["low"].action == "Ne traitez pas."
    assert localised.program.items["points.ill"].label == "Malade depuis"
    assert (
        localised.program.items["points.ill"].branches
        == english.program.items["points.ill"].branches
    )
    assert list(localised.program.questions["ill"].other_units) == ["weeks"]
    assert (localised.unit("weeks"), localised.say("words.no")) == ("semaines", "Non")
    assert (english.reviewed, localised.reviewed) == (True, False)


def test_the_form_says_that_the_translation_is_not_reviewed():
    xml = score_form(prepare(SCORE, ["en", "fr"]).localisations).xml

    assert 'lang="Français (fr)"' in xml
    assert "Traduction non révisée." in xml
    assert "Translation not reviewed." not in xml


def test_changing_a_threshold_outdates_nothing():
    edit(SCORE, "ill > 14", "ill > 21")

    assert french().program.about.title == "Un score inventé"


def test_changing_a_translation_changes_the_fingerprint():
    before = prepare(SCORE, ["en", "fr"]).fingerprint
    edit(FRENCH, "Faible", "Bas")

    assert prepare(SCORE, ["en", "fr"]).fingerprint != before


def test_a_text_without_a_translation_is_named_at_its_line():
    edit(SCORE, "unit: days", "unit: days, hint: Count today.")

    problem = first_problem()

    assert (problem.file, problem.line, problem.place) == (SCORE, 9, "questions.ill.hint")
    assert "'Count today.' has no translation" in problem.cause


@pytest.mark.parametrize(
    ("file", "old", "new", "line", "cause"),
    [
        (SCORE, "Do not treat.", "Treat.", 35, "'Do not treat.', but the text is now 'Treat.'"),
        (FRENCH, "Ne traitez pas.", " ", 35, "has no translation"),
        (FRENCH, "# Agreed with the nurses.", "#, fuzzy", 35, "needing work"),
        (FRENCH, "Donnez 2", "Donnez 20", 26, "lacks the number 2"),
        (FRENCH, "Faible", "Fai\\able", 30, "control character"),
        (FRENCH, "Faible", "a" * 2_001, 30, "longer than"),
        (FRENCH, '"Ne traitez pas."', "Ne traitez pas.", 36, "cannot be read"),
        (FRENCH, '"Ne traitez pas."', "“Ne traitez pas.”", 36, "cannot be read"),
        (FRENCH, 'msgctxt "results.low.label"\nmsgid "Low"\n', "", 29, "out of place"),
        (FRENCH, 'msgstr "Ne traitez pas."\n', "", 36, "no msgstr"),
        (FRENCH, "# Agreed", message("use_for", "Nobody.", "Tous.") + "#", 34, "twice"),
        (FRENCH, "# Agreed", 'msgid ""\nmsgstr "Language: pt\\n"\n#', 33, "says 'pt'"),
        (FRENCH, "# Agreed", 'msgid ""\nmsgstr "X-Scoreform-Format: 2"\n#', 33, "later format"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_doubtful_translation_stops_the_build_at_its_line(file, old, new, line, cause):
    edit(file, old, new)

    problem = first_problem()

    assert (problem.file, problem.line) == (FRENCH, line)
    assert cause in problem.cause


@pytest.mark.parametrize(
    "broken",
    ["sous", "sous {valeur}", "{value", "{value} {}", "{value:>9}", "{value!r}", "{value.real}"],
)
def test_a_broken_placeholder_stops_the_build(broken):
    WORDING.write_text(message("words.below", "below {value}", broken))

    problem = first_problem()

    assert (problem.file, problem.line, problem.place) == (WORDING, 2, "words.below")
    assert "Keep {value}" in problem.fix


@pytest.mark.parametrize("number", ["1 250,5", "1250.5", "1.250,5", "١٢٥٠٫٥"])
def test_a_number_may_be_written_as_the_language_writes_it(number):
    edit(SCORE, "Give 2 tablets.", '"Give 1,250.5 mg."')
    edit(FRENCH, "Give 2 tablets.", "Give 1,250.5 mg.")
    edit(FRENCH, "2 comprimés", f"{number} mg")

    assert french().program.decision.results["high"].action == f"Donnez {number} mg."


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_file_as_a_translators_tool_saves_it_reads_the_same(newline):
    before = french()
    edit(FRENCH, 'msgstr "Ne traitez pas."', 'msgstr ""\n"Ne traitez "\n"pas."')
    header = 'msgid ""\nmsgstr ""\n"PO-Revision-Date: soon\\n"\n"Language: fr_SN\\n"\n\n#: a.py\n'
    leftovers = '\n#~| msgid "Older"\n#~ msgid "Old"\n#~ msgstr "Vieux"\n#-----\n'
    FRENCH.write_text(header + FRENCH.read_text("utf-8") + leftovers, "utf-8-sig", newline=newline)

    assert french() == before


def test_a_ministry_corrects_shipped_translations_in_its_own_folder():
    Path("translations/tb-hiv-auld.fr.po").write_text(message("x", "Cough", "Quinte"))
    assert french("tb-hiv-auld").program.questions["cough"].label == "Toux"

    own = message("questions.cough.label", "Cough", "Quinte")
    Path("translations/tb-hiv-auld.fr.po").write_text(own)
    WORDING.write_text(message("form.site", "Site", "Centre"))

    localised = french("tb-hiv-auld")
    assert localised.program.questions["cough"].label == "Quinte"
    assert (localised.say("form.site"), localised.say("words.yes")) == ("Centre", "Oui")


def test_a_province_inherits_from_its_nation_and_from_the_library():
    adaptation("nation.yaml", "tb-hiv-auld", "results.low.label", "Low risk", "Green")
    Path("translations/nation.fr.po").write_text(message("results.low.label", "Green", "Vert"))
    province = adaptation("north/north.yaml", "../nation.yaml", "results.moderate.from", 2, 3)

    program = french(province).program

    assert (program.decision.results["low"].label, program.decision.results["high"].label) == (
        "Vert",
        "Risque élevé",
    )
    assert program.about.adapted_from.startswith("Score de risque de TB")


def test_an_adaptation_never_inherits_the_translation_of_a_text_that_it_changed():
    nation = adaptation("nation.yaml", "tb-hiv-auld", "results.low.label", "Low risk", "Green")

    problem = first_problem(nation)

    assert (problem.file, problem.line, problem.place) == (nation, 5, "results.low.label")
    assert "now 'Green'" in problem.cause


def test_a_score_written_in_french_needs_no_file_for_french_but_one_for_english():
    FRENCH.unlink()
    edit(SCORE, "status:", "language: fr\nstatus:")

    (localised,) = prepare(SCORE).localisations

    assert (localised.program.about.title, localised.say("words.yes")) == ("A made-up score", "Oui")
    assert "no translation into 'en' (ready: fr)" in first_problem(language="en").cause


def test_a_language_is_understood_in_any_letter_case_and_built_once():
    assert [e.language for e in prepare(SCORE, ["FR", "en", "fr"]).localisations] == ["fr", "en"]
    assert "not the code of a language" in first_problem(language="../fr").cause


def test_only_finished_languages_are_available():
    Path("translations/made-up.pt.po").write_text(message("use_for", "Nobody.", "Nada."))
    Path("translations/made-up.sw.po").write_text("damaged")

    assert available_languages(load(SCORE)) == {"en": "English", "fr": "Français"}


def test_english_does_not_import_babel():
    code = (
        "import sys, scoreform.releasing.release as r; r.prepare('tb-hiv-auld');"
        " print(*sys.modules)"
    )

    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()

    assert "scoreform.releasing.release" in modules
    assert "babel" not in modules
