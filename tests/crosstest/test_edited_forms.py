"""A programme edits the spreadsheet. Harmless edits must pass, and the others be found."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from scoreform import ScoreformError
from scoreform.api import crosstest
from tests.crosstest.spreadsheet import LABEL, Spreadsheet, built


@pytest.fixture
def sheet(tmp_path):
    return Spreadsheet(tmp_path / "theirs.xlsx")


def within_a_survey(sheet, relevant):
    sheet.insert(2, type="select_one yes_no", name="consent", label="Consent?", required="yes")
    sheet.insert(3, type="integer", name="household", label="Household size")
    sheet.insert(4, type="begin_group", name="tb", label="TB", relevant=relevant)
    sheet.insert(sheet.survey.max_row + 1, type="end_group")


def test_a_score_pasted_into_a_longer_survey_passes(sheet):
    within_a_survey(sheet, "${consent} = 'yes' and ${household} > 2")
    for each in sheet.survey, sheet.book["choices"]:
        english = next(cell.column for cell in each[1] if cell.value == LABEL)
        added = each.max_column + 1
        for row in range(1, each.max_row + 1):
            if text := each.cell(row, english).value:
                each.cell(row, added, "label::Lingala (ln)" if row == 1 else f"Na Lingala {text}")
    test = sheet.crosstest()
    assert (test.mismatches, test.exhaustive, test.not_compared) == (0, True, ())
    assert test.languages == ("English (en)", "Lingala (ln)")
    assert test.caveats == (
        "all the words in 'Lingala (ln)', for which there is no complete translation",
        "the missing hints or messages of "
        "temperature, temperature_missing, weight, weight_missing, height, height_missing, "
        "haemoglobin, haemoglobin_missing, client_id, visit_date, practice, show__the__details",
    )


def test_a_survey_may_use_what_only_a_phone_supplies(sheet):
    for kind in "deviceid", "start-geopoint", "audit":
        sheet.insert(2, type=kind, name=kind.replace("-", "_"))
    sheet.insert(2, type="select_one_from_file villages.csv", name="village", label="Village")
    looked_up = "pulldata('villages', 'chief', 'name', ${village})"
    sheet.insert(3, type="calculate", name="chief", calculation=looked_up)
    assert sheet.crosstest(sample=10).mismatches == 0


def test_a_row_in_another_dialect_is_set_aside_unless_it_is_part_of_the_score(sheet):
    sheet.insert(2, type="caseid", name="case")
    test = sheet.crosstest(sample=10)
    assert (test.mismatches, "rows in another dialect (case)" in test.caveats) == (0, True)
    sheet.change("points_anaemia", "calculation", "< 8", "< ${limit}")
    with pytest.raises(ScoreformError, match=r"cannot convert.*points_anaemia"):
        sheet.crosstest(sample=10)


@pytest.mark.slow
def test_an_attached_list_is_loaded_or_else_named(sheet):
    sheet.change("points_anaemia", "calculation", "< 8", "< pulldata('limits', 'g', 'name', 'hb')")
    assert (
        "what it reads from limits.csv, which was not loaded" in sheet.crosstest(sample=10).caveats
    )
    sheet.path.with_name("limits.csv").write_text("name,g\nhb,8\n")
    assert sheet.crosstest(sample=10).mismatches == 0


@pytest.mark.slow
def test_a_survey_that_never_shows_the_score_is_not_passed(sheet):
    within_a_survey(sheet, "${household} * ${household} = 49")
    with pytest.raises(ScoreformError, match="never shown"):
        sheet.crosstest()
    assert sheet.crosstest(answers={"household": "7"}).mismatches == 0


def test_a_moved_threshold_names_the_simplest_patient_both_answers_and_the_row(sheet):
    sheet.change("points_anaemia", "calculation", "< 8", "<= 8")
    (found,) = sheet.crosstest().diagnoses
    assert (found.field, found.row) == ("points_anaemia", sheet.row("points_anaemia"))
    assert found.patient["haemoglobin"] == "8"
    assert {found.patient[name] for name in ("cough", "fever", "ever_smoked")} == {"no"}
    assert "points_anaemia: the definition gives 0, the form 3" in str(found)
    assert "result: the definition gives 'low', the form 'moderate'" in str(found)


@pytest.mark.slow_except("points_smoked", "constraint", "cough", "blood")
@pytest.mark.parametrize(
    ("name", "column", "old", "new"),
    [
        ("points_underweight", "calculation", "round(${bmi}, 8)", "${bmi}"),
        ("points_symptoms", "calculation", " or ${night_sweats} = 'yes'", ""),
        ("points_smoked", "calculation", "'yes', 1,", "'yes', if(${weight} = 77.7, 0, 1),"),
        ("first__sure", "calculation", ">= 2", ">= 3"),
        ("result__high", "relevant", "'high'", "'moderate'"),
        ("result__high", LABEL, "Do not start", "Start"),
        ("temperature", "constraint", "43", "430"),
        ("temperature", "type", "decimal", "integer"),
        ("cough", "required", "yes", "no"),
        ("weight_missing", "required", "yes", "no"),
        ("weight_known", "calculation", "'no', ''", "'no', 'no'"),
        ("blood", "relevant", "", "${sex} = 'male'"),
    ],
)
def test_a_harmful_edit_is_traced_to_its_row(sheet, name, column, old, new):
    sheet.change(name, column, old, new)
    test = sheet.crosstest()
    assert test.mismatches
    assert sheet.row(name) in [found.row for found in test.diagnoses]


def test_an_action_that_waits_for_the_details_is_found(sheet):
    sheet.change("result__high", "relevant", "'high'", "'high' and ${show__the__details} = 'yes'")
    assert [found.field for found in sheet.crosstest().diagnoses] == ["result__high"]


def test_a_changed_name_within_a_line_is_found(sheet):
    sheet.change("phrases__list/needed_height", "text_en", "Height", "Weight")
    assert [found.field for found in sheet.crosstest().diagnoses] == ["note__undecided"]


def test_an_added_question_that_changes_the_points_is_found(sheet):
    sheet.insert(2, type="select_one yes_no", name="pregnant", label="Pregnant?")
    sheet.change("points_anaemia", "calculation", "< 8, 3", "< 8, if(${pregnant} = 'no', 0, 3)")
    (found,) = sheet.crosstest().diagnoses
    assert found.patient["pregnant"] == "no"


def test_swapped_labels_of_yes_and_no_are_found(sheet):
    yes, no = (row for row in sheet.book["choices"] if row[0].value == "yes_no")
    yes[2].value, no[2].value = no[2].value, yes[2].value
    with pytest.raises(ScoreformError, match="'yes' of 'ever_smoked' is labelled 'No'"):
        sheet.crosstest()


def test_a_preselected_answer_and_a_choice_without_a_rule_are_refused(sheet):
    sheet.change("cough", "default", "", "no")
    sheet.book["choices"].append(["choices__sex", "other", "Other"])
    with pytest.raises(ScoreformError, match=r"(?s)'sex' offers 'other'.*'cough' has a default"):
        sheet.crosstest()


@pytest.mark.slow
def test_a_reworded_question_passes_and_is_listed(sheet):
    sheet.change("cough", LABEL, "Do you have", "Is there")
    test = sheet.crosstest()
    assert (test.mismatches, test.reworded) == (0, ("cough",))


def test_a_lost_result_text_is_refused(sheet):
    sheet.survey.delete_rows(sheet.row("result__high"))
    with pytest.raises(ScoreformError, match="no row 'result__high'"):
        sheet.crosstest()


def test_the_command_exits_1_on_an_edited_xml_file(cli, tmp_path):
    (tmp_path / "theirs.xml").write_text(built().xml.replace("&gt; 37.5", "&gt; 38"), "utf-8")
    run = cli("crosstest", "tb-hiv-auld@1", "--form", "theirs.xml", "--report", "report.html")
    assert (run.status, "At fault: points_temperature" in run.out) == (1, True)
    assert "Do not use this form" in (tmp_path / "report.html").read_text("utf-8")


def zipped(name, content):
    packed = BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xlsx", b"type,name", "neither"),
        ("a.xlsx", zipped("a.txt", "x"), "neither"),
        ("a.xlsx", built().xlsx[:200] + bytes(50) + built().xlsx[250:], "damaged"),
        ("a.xlsx", zipped("[Content_Types].xml", "<Types"), "damaged"),
        ("a.xlsx", zipped("sheet.xml", " " * 21_000_000), "Unpacked"),
        ("a.xml", b"<html/>", "not an XForm"),
        ("a.xml", b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "not an XForm"),
        ("a.xml", built().xml.replace("round(", "ceiling(").encode(), "JavaRosa cannot run"),
    ],
    ids=[
        "text",
        "other zip",
        "bad bytes",
        "bad XML",
        "huge",
        "other xml",
        "entities",
        "unknown function",
    ],
)
def test_a_file_that_is_no_working_form_gets_a_message(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ScoreformError, match=message):
        crosstest("tb-hiv-auld@1", tmp_path / name)
