"""Edits that leave the arithmetic alone, and change what is read or what is stored."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from scoreform import ScoreformError
from scoreform.api import crosstest
from scoreform.cases.plan import plan_for
from scoreform.crosstest.run import Run
from scoreform.definition.library import library_ids, load
from scoreform.engines.xform import XForm
from scoreform.i18n.translation import available_languages
from scoreform.releasing.release import prepare
from tests.crosstest.spreadsheet import LABEL, Spreadsheet, built
from tests.support import defined

FRENCH = "label::Français (fr)"
HINT, MESSAGE = "hint::English (en)", "constraint_message::English (en)"
SAMPLED = "combinations of answers outside the sample that was tried"
PROVINCE = Path(__file__).parents[1] / "stored/format-1/province.yaml"


@pytest.fixture
def sheet(tmp_path):
    return Spreadsheet(tmp_path / "theirs.xlsx", languages=("en", "fr"))


def refusal(sheet):
    with pytest.raises(ScoreformError) as error:
        sheet.crosstest()
    assert all(problem.fix for problem in error.value.problems)
    return str(error.value)


@pytest.mark.parametrize(
    ("name", "column", "old", "new", "cause"),
    [
        ("yes_no/no", FRENCH, "", "Oui", "'Oui', which belongs to the choice 'yes'"),
        ("yes_no/yes", LABEL, "", "NO", "belongs to the choice 'no'"),
        ("yes_no/yes", LABEL, "", "**_no._**", "belongs to the choice 'no'"),
        ("yes_no/yes", LABEL, "", "Hapana", "belongs to the choice 'no'"),
        ("yes_no/yes", FRENCH, "", "Yes", "belongs to the language English (en)"),
        ("yes_no/yes", FRENCH, "", None, "is missing"),
        ("missing__yes/yes", LABEL, "", None, "is missing"),
        ("cough", FRENCH, "", "-", "is missing"),
        ("cough", FRENCH, "", None, "is missing"),
        ("weight", LABEL, "(kg)", "in lb", "another unit"),
        ("temperature", HINT, "°C", "°F", "another unit"),
        ("temperature", HINT, "43", "45", "other numbers"),
        ("temperature", MESSAGE, "", "Between 35 and 43, please.", "other limits"),
        (
            "temperature",
            MESSAGE,
            "",
            None,
            "constraint message of the row 'temperature' is missing",
        ),
        ("practice", HINT, "", None, "is missing"),
        ("earned__temperature", FRENCH, "37.5", "38,5", "other numbers"),
        ("earned__smoked", LABEL, "points_smoked", "points_temperature", "other numbers"),
        ("needed__temperature", LABEL, "Temperature", "Haemoglobin", "'needed__haemoglobin'"),
    ],
)
def test_a_text_that_cannot_mean_the_same_is_refused(sheet, name, column, old, new, cause):
    sheet.change(name, column, old, new)
    told = refusal(sheet)
    assert cause in told
    assert re.search(rf"row {sheet.cell(name, column).row}\b.*{re.escape(column[-4:])}: ", told)


@pytest.mark.parametrize(
    ("one", "other"), [("result__high", "result__low"), ("cough", "fever"), ("person", "symptoms")]
)
def test_swapped_french_texts_are_refused_without_asking_for_french(sheet, one, other):
    sheet.swap(one, other, FRENCH)
    assert re.search(rf"\(fr\): The row '{one}' .* belongs to '{other}'", refusal(sheet))


def test_swapped_units_are_refused(tmp_path):
    sheet = Spreadsheet(tmp_path / "theirs.xlsx", "tbm-screen-dong@1")
    main, weeks, _ = (f"{a.value}/{b.value}" for a, b, *_ in sheet.choices if "units__" in a.value)
    sheet.swap(main, weeks, LABEL)
    assert "is labelled 'weeks', which belongs to the choice 'weeks'" in refusal(sheet)


def test_two_choices_reworded_alike_are_refused(sheet):
    sheet.change("choices__sex/male", LABEL, "", "Person")
    sheet.change("choices__sex/female", LABEL, "", "person")
    assert "is also the label of 'male'" in refusal(sheet)


def test_the_users_own_translation_is_compared(tmp_path):
    sheet = Spreadsheet(tmp_path / "theirs.xlsx", PROVINCE, ("en", "fr"))
    sheet.swap("result__high", "result__low", FRENCH)
    assert "belongs to 'result__low'" in refusal(sheet)


@pytest.mark.parametrize(
    ("name", "column", "value", "cause"),
    [
        ("cough", "read_only", "yes", "'cough' is read-only"),
        ("cough", "read_only", "${sex} = 'male'", "'cough' is read-only"),
        ("symptoms", "read_only", "yes", "'cough' is read-only"),
        ("cough", "calculation", "'no'", "'cough' has a calculation"),
        ("cough", "trigger", "${sex}", "'cough' has a trigger"),
        ("weight_missing", "trigger", None, "'weight' no longer clears 'weight_missing'"),
        ("cough", "choice_filter", "name = 'no' or ${sex} = 'female'", "choice filter"),
        ("cough", "type", "select_multiple yes_no", "another type"),
        ("weight", "type", "text", "another type"),
        ("practice", "default", "yes", "'practice' has a default"),
        ("practice", "required", "no", "'practice' is no longer required"),
        ("practice", "relevant", "false()", "'practice' can be hidden"),
        ("practice", "constraint", ". = 'yes'", "'practice' has a constraint"),
        ("visit__screen", "relevant", "false()", "'practice' can be hidden"),
        ("visit_date", "default", "2020-01-01", "'visit_date' has a default"),
        ("visit_date", "calculation", "today()", "'visit_date' has a calculation"),
        ("fingerprint", "calculation", "'0123456789ab'", "'fingerprint' was changed"),
        ("fingerprint", "relevant", "false()", "'fingerprint' can be hidden"),
        ("result__high", "type", "text", "no longer a note"),
    ],
)
def test_an_edit_to_what_gets_stored_is_refused(sheet, name, column, value, cause):
    sheet.change(name, column, "", value)
    assert cause in refusal(sheet)


@pytest.mark.slow_except(FRENCH)
@pytest.mark.parametrize("column", [LABEL, FRENCH])
def test_an_action_with_more_words_is_a_mismatch(sheet, column):
    sheet.change("result__low", column, "", "Do not " + sheet.cell("result__low", column).value)
    (found,) = sheet.crosstest(sample=10).diagnoses
    assert (found.row, found.doing[-4:]) == (sheet.row("result__low"), column[-4:])


@pytest.mark.slow_except("French")
@pytest.mark.parametrize("name", ["Français", "French (fr)", "French", "Français (fr-CD)"])
def test_a_renamed_language_is_still_compared(sheet, name):
    sheet.rename_language("Français (fr)", name)
    assert sheet.crosstest().caveats == (
        f"the name of the language '{name}', which was compared as Français (fr)",
    )
    sheet.change("result__high", f"label::{name}", "Ne commencez pas", "Commencez")
    assert sheet.crosstest(sample=10).mismatches


@pytest.mark.parametrize("name", ["Français (sw)", "Français (de)", "Kiswahili", "Kiswahili (fr)"])
def test_a_language_under_the_name_or_code_of_another_is_refused(sheet, name):
    sheet.rename_language("Français (fr)", name)
    assert f"'{name}' has the texts of Français (fr)" in refusal(sheet)


@pytest.mark.slow_except("weight", "result__high", "site")
@pytest.mark.parametrize(
    ("name", "column", "old", "new", "caveat"),
    [
        ("cough", FRENCH, "", "Une toux ?", "the reworded texts of cough in Français (fr)"),
        ("weight", LABEL, "(kg)", "in kilos", "the reworded texts of weight in English (en)"),
        ("maybe__high", LABEL, "#b71c1c", "green", "the reworded texts of maybe__high in Eng"),
        ("result__high", HINT, "", "Only on Mondays.", "the added texts of result__high"),
        ("cough", "appearance", "", "label", "the changes to cough"),
        ("site", "default", "", "Gulu", "the changes to site"),
        ("note__about", "relevant", "", "false()", "the changes to note__about"),
        ("visit_date", "constraint", "", ". <= today()", "the changes to visit_date"),
    ],
)
def test_an_edit_that_only_a_person_can_judge_is_named(sheet, name, column, old, new, caveat):
    sheet.change(name, column, old, new)
    test = sheet.crosstest()
    assert (test.mismatches, [c[: len(caveat)] for c in test.caveats]) == (0, [caveat])


def test_added_advice_and_removed_rows_are_named(sheet):
    sheet.insert(sheet.row("result__high"), type="note", name="ours", label="Send home.")
    sheet.insert(2, type="note", name="welcome", label="Welcome")
    for name in "practice", "visit_date", "fingerprint":
        sheet.survey.delete_rows(sheet.row(name))
    assert sheet.crosstest().caveats == (
        "the added texts of ours",
        "the missing rows visit_date, practice, fingerprint",
    )


@pytest.mark.slow
def test_a_question_under_a_new_title_is_named(sheet):
    sheet.insert(sheet.row("cough"), type="begin_group", name="then", label="As a child")
    sheet.insert(sheet.row("cough") + 1, type="end_group")
    assert sheet.crosstest().caveats == ("the changes to cough",)


@pytest.mark.slow
def test_emphasis_layout_and_a_dropped_language_pass_cleanly(sheet):
    sheet.change("yes_no/yes", LABEL, "", "**Yes**")
    sheet.change("cough", "appearance", "", "minimal")
    for each in sheet.survey, sheet.choices:
        for cell in reversed(each[1]):
            if cell.value.endswith("(fr)"):
                each.delete_cols(cell.column)
    test = sheet.crosstest()
    assert (test.mismatches, test.caveats) == (0, ())


@pytest.mark.slow
def test_a_form_of_another_release_is_compared_as_far_as_it_goes(tmp_path):
    stamp = prepare("tb-hiv-auld@1").fingerprint
    xml = built().xml.replace(stamp, "0123456789ab").replace("earned__smoked", "earned__old")
    (tmp_path / "old.xml").write_text(xml, "utf-8")
    assert crosstest("tb-hiv-auld@1", tmp_path / "old.xml").caveats == (
        "the form's fingerprint 0123456789ab, which is of another definition or translation",
        "the reworded texts of note__about in English (en)",
        "the added texts of earned__old",
        "the missing rows earned__smoked",
    )


@pytest.mark.slow_except("sepsis-qsofa")
@pytest.mark.parametrize("kind", ["xlsx", "xml"])
@pytest.mark.parametrize("score", library_ids())
def test_a_form_as_built_has_nothing_to_check_by_eye(tmp_path, score, kind):
    languages = tuple(available_languages(load(score)))[::-1]
    form, path = built(score, languages), tmp_path / f"form.{kind}"
    path.write_bytes(form.xlsx if kind == "xlsx" else form.xml.encode())
    test = crosstest(score, path, sample=50)
    assert (test.mismatches, test.fingerprint) == (0, prepare(score, languages).fingerprint)
    assert [c for c in test.caveats if not c.startswith("results that no")] == [SAMPLED]


@pytest.mark.slow
def test_the_first_line_the_report_and_the_json_say_what_was_not_checked(cli, tmp_path, sheet):
    sheet.change("cough", LABEL, "Do you have", "Is there")
    sheet.book.save(sheet.path)
    command, caveat = ("crosstest", "tb-hiv-auld@1", "--form", "theirs.xlsx"), "texts of cough"
    run = cli(*command, "--report", "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert (run.status, "no mismatch" in run.out, "Passed" in page) == (0, False, False)
    assert caveat in run.out.splitlines()[0]
    assert caveat in re.search(r'(?s)<p class="note.*?</p>', page)[0]
    assert caveat in cli(*command, "--json").json["caveats"][0]


def test_only_a_full_run_says_no_mismatch(cli):
    assert "no mismatch." in cli("crosstest", "tb-hiv-auld@1").out
    sampled = cli("crosstest", "tb-hiv-auld@1", "--sample", 200).out
    assert ("no mismatch" in sampled, SAMPLED in sampled.splitlines()[0]) == (False, True)


def test_a_result_that_no_case_reached_is_named():
    score = defined("""
        questions:
          days: {ask: "How many days?", range: 1 to 9, whole: yes}
        results:
          refer: {if: days * days = 5, action: Refer.}
          home: {action: Send home.}
    """)
    assert "results that no case reached (refer)" in crosstest(score).caveats


@pytest.mark.parametrize(
    ("old", "new", "row"),
    [
        (" Aujourd'hui même", " Pas aujourd'hui. Aujourd'hui même", "result__high"),
        ("Fume ou a déjà fumé : ajoute", "Ne fume pas : ajoute", "earned__smoked"),
    ],
)
def test_a_build_reads_its_own_screens_word_for_word(old, new, row):
    release = prepare("tb-hiv-auld@1", ["en", "fr"])
    form = XForm.parse(built(languages=("en", "fr")).xml, "")
    shown = replace(form, xml=form.xml.replace(old, new))
    run = Run(release, plan_for(release.definition.program).sample(50), shown)
    run.begin()
    assert [found.field for found in run.finish().diagnoses] == [row]


@pytest.mark.parametrize(
    "styled", ['<span style="font-size:0">{}</span>', "<font color=white>{}</font>", "~~{}~~"]
)
def test_added_styling_on_an_action_is_refused(sheet, styled):
    sheet.change("result__low", FRENCH, "", styled.format(sheet.cell("result__low", FRENCH).value))
    assert "added styling" in refusal(sheet)


@pytest.mark.parametrize("name", ["result__screen", "result__low", "symptoms"])
def test_a_hidden_row_or_group_is_refused(sheet, name):
    sheet.change(name, "appearance", "", "field-list hidden")
    assert f"'{name}' has the appearance 'hidden'" in refusal(sheet)


def test_another_title_and_default_language_are_named(sheet):
    settings = {title.value: cell for title, cell in sheet.book["settings"].iter_cols(max_row=2)}
    settings["form_title"].value = "Malaria"
    settings["default_language"].value = "Français (fr)"
    assert sheet.crosstest().caveats == (
        "the default language, which is now 'Français (fr)'",
        "the form's title, which is now 'Malaria'",
    )
