"""The built form, as a health worker meets it in JavaRosa."""

import csv
import re
from collections import Counter
from io import BytesIO

import pytest
from openpyxl import load_workbook

from scoreform.authoring.scoring import evaluate
from scoreform.crosstest.screens import as_read
from scoreform.definition.document import parse_document
from scoreform.definition.library import load
from scoreform.engines.javarosa import JavaRosaRecord
from scoreform.engines.protocol import Watch
from scoreform.engines.xform import XForm
from scoreform.releasing.release import prepare
from scoreform.system.resources import SCORES
from scoreform.targets.xlsform.forms import follow_up_form, score_form
from tests.support import MADE_UP, defined, study_data

NO_SYMPTOMS = dict.fromkeys(["cough", "fever", "night_sweats", "weight_loss"], "no")
WELL_WOMAN = {
    "sex": "female",
    "ever_smoked": "no",
    **NO_SYMPTOMS,
    "temperature": "36.8",
    "weight": "60",
    "height": "160",
    "haemoglobin": "12",
}


class Phone:
    def __init__(self, score):
        self.form = XForm.parse(score_form(prepare(score).localisations).xml, "form")
        calculated = frozenset(n for n, node in self.form.nodes.items() if "calculate" in node.bind)
        self.record = JavaRosaRecord(self.form, Watch(calculated, frozenset()))

    def enter(self, **answers):
        for field, text in answers.items():
            if self.record.is_shown(field):
                assert self.record.enter(field, str(text))
        return self.record.read()

    def shown(self):
        return [
            n for n, node in self.form.nodes.items() if node.control and self.record.is_shown(n)
        ]

    def result_screen(self):
        notes = (n for n in self.shown() if "result__screen" in self.form.groups_around(n))
        labels = (self.record.label(n, None) for n in notes if self.form.nodes[n].is_note)
        return [" ".join(re.sub(r"\*\*|</?span.*?>|\u200b", "", text).split()) for text in labels]


def test_an_empty_form_shows_no_result():
    phone = Phone("tb-hiv-auld")
    assert [phone.enter()[field] for field in ("result", "total", "total_min")] == ["", "", ""]
    assert phone.result_screen() == []


def test_the_action_comes_first_then_the_result_the_total_and_the_reasons():
    phone = Phone("tb-hiv-auld@1")
    phone.enter(**WELL_WOMAN | {"cough": "yes", "weight": "53.4", "height": "170"})
    assert phone.result_screen() == [
        "### ◆ Test for TB. Wait for the result before starting preventive therapy.",
        "Result: Moderate risk",
        "Total: 9",
        "Points for: Any TB symptom + Underweight (BMI below 18.5 kg/m²)",
        "BMI: 18.4 kg/m²",
    ]
    phone.enter(show__the__details="yes")
    *_, symptoms, underweight, about = phone.result_screen()
    assert (symptoms, underweight) == (
        "Any TB symptom: adds 7",
        "Underweight (BMI below 18.5 kg/m²): adds 2",
    )
    assert "PLOS Medicine" in about
    assert "Approval: None recorded." in about


def test_a_well_woman_without_haemoglobin_is_told_what_to_measure():
    phone = Phone("tb-hiv-auld@1")
    phone.enter(**WELL_WOMAN | {"haemoglobin": "", "haemoglobin_missing": "yes"})
    assert phone.result_screen() == [
        "### ◐ Needed to decide: Haemoglobin – Take the missing measurement."
        " If you can't, test for TB before preventive therapy.",
        "Result: Undecided",
        "Total: 0 to 3",
        "BMI: 23.4 kg/m²",
    ]


def test_a_coughing_man_without_haemoglobin_is_tested_in_any_case():
    phone = Phone("tb-hiv-auld")
    phone.enter(
        **WELL_WOMAN
        | {"sex": "male", "cough": "yes", "haemoglobin": "", "haemoglobin_missing": "yes"}
    )
    first, second, *rest = phone.result_screen()
    assert first.startswith("### 1. ◆ In any case: Test for TB.")
    assert second.startswith("### 2. ◐ Take the missing measurement.")
    assert "Needed to decide: Haemoglobin" in rest


def test_going_back_to_could_not_measure_takes_the_points_away():
    phone = Phone("tb-hiv-auld")
    assert phone.enter(**WELL_WOMAN | {"haemoglobin": "6"})["total"] == 3
    state = phone.enter(haemoglobin="", haemoglobin_missing="yes")
    assert [state[f] for f in ("points_anaemia", "total", "total_min", "total_max")] == [
        "",
        "",
        0,
        3,
    ]


def test_a_bmi_of_exactly_18_5_is_not_underweight():
    assert Phone("tb-hiv-auld").enter(**WELL_WOMAN | {"weight": "47.36"})["points_underweight"] == 0


def test_an_apri_of_exactly_0_45_scores_one():
    state = Phone("hcv-hiv-buyze").enter(ast=9, ast_upper_limit=40, platelets=50)
    assert state["points_apri"] == 1


@pytest.mark.parametrize(
    ("field", "slip"), [("temperature", 375), ("height", 1.7), ("haemoglobin", 80)]
)
def test_a_slipped_point_or_unit_is_refused(field, slip):
    phone = Phone("tb-hiv-auld")
    phone.enter(**WELL_WOMAN)
    assert not phone.record.enter(field, str(slip))


def test_baik_shows_the_papers_percentages():
    phone = Phone("tb-empiric-baik@1")
    phone.enter(age=30, sex="male", **NO_SYMPTOMS | {"cough": "yes"})
    phone.enter(over_two_weeks="no", hiv="no", diabetes="no")
    shown = {}
    for field in "cough", "fever", "weight_loss", "night_sweats", "over_two_weeks":
        total = phone.enter(**{field: "yes"})["total"]
        shown[total] = phone.result_screen()[3]
    assert [shown[total] for total in (3, 4, 5, 7)] == [
        f"Probability: {p}%" for p in (4, 9, 17, 43)
    ]


@pytest.mark.slow
def test_the_baik_study_gives_its_counts_per_total():
    phone, baik = Phone("tb-empiric-baik"), load("tb-empiric-baik")
    words = {"1": "yes", "0": "no", "": "unknown"}
    columns = {**{name: name for name in NO_SYMPTOMS}, "diabetes": "diabetes"}
    columns |= {"hiv": "hiv_pos", "over_two_weeks": "over_14_days"}
    counts = Counter()
    for row in csv.DictReader(study_data("baik-south-africa.csv").read_text().splitlines()):
        answers = {
            "age": int(row["age_group"][1:3]) + 3,
            "sex": ["female", "male"][int(row["male"])],
        }
        answers |= {name: words[row[column]] for name, column in columns.items()}
        state, reference = phone.enter(**answers), evaluate(baik, answers)
        assert (state["total"], state["result"]) == (reference.total, reference.result)
        assert state["probability"] == pytest.approx(float(reference.probability), abs=1e-8)
        counts[row["tb"], state["total"]] += 1
    assert [counts["1", t] for t in range(1, 11)] == [6, 34, 62, 109, 144, 136, 126, 61, 23, 1]
    assert [counts["0", t] for t in range(1, 11)] == [63, 171, 185, 123, 89, 43, 17, 12, 2, 0]


@pytest.mark.parametrize(
    ("row", "probability"),
    [
        ("yes 14 6 1.8 200 1.8 5 280 14 5", 0.9677),
        ("no 4 6 3.8 60 0.6 2.2 80 15 5", 0.1636),
        ("no 7 6.5 2.6 60 1 4 112 12 27", 0.2910),
    ],
)
def test_the_worked_meningitis_cases_match_to_four_places(row, probability):
    phone = Phone("tbm-full-dong")
    absent = ["hiv", "tb_contact", "focal_deficit", "nerve_palsy", "cryptococcus", "gram_stain"]
    phone.enter(**dict.fromkeys(absent, "no"), xray="neither", csf_eosinophils=0)
    names = ["tb_symptoms", "symptom_days", "blood_glucose", "csf_glucose", "csf_lymphocytes"]
    names += ["csf_protein", "csf_lactate", "csf_white_cells", "gcs", "csf_red_cells"]
    state = phone.enter(
        **dict(zip(names, row.split(), strict=True)), smear="not_done", xpert="not_done"
    )
    assert round(state["probability"], 4) == probability


def test_a_child_with_a_danger_sign_reaches_refer_now_on_the_next_screen():
    phone = Phone("tb-child-who-a")
    phone.enter(danger_sign="yes")
    shown = phone.shown()
    assert shown[shown.index("danger_sign") + 1] == "result__refer_now"


@pytest.mark.parametrize(("fahrenheit", "asked"), [("99.5", True), ("99.49", False)])
def test_another_unit_is_exact_at_the_threshold(fahrenheit, asked):
    phone = Phone(MADE_UP / "tree.yaml")
    phone.enter(convulsions="no", temperature_unit="f", temperature_in_f=fahrenheit)
    assert phone.record.is_shown("rapid_test") == asked


@pytest.mark.parametrize(
    ("birth", "visit", "points"),
    [
        ("1960-02-29", "2025-02-28", 0),
        ("1960-02-29", "2025-03-01", 1),
        ("1960-03-30", "2025-03-30", 1),
    ],
)
def test_an_age_comes_from_the_birth_date_and_the_visit(birth, visit, points):
    phone = Phone("pneumonia-crb65")
    phone.record.store("visit_date", visit)
    state = phone.enter(age_unit="birth_date", age_birth_date=birth)
    assert (state["points_age"], state["worked_out__age"]) == (points, 64 + points)


@pytest.mark.parametrize(
    "text",
    [
        "=5 points",
        "> 10 points",
        "${cough}",
        "instance('x')/root",
        "<b>a</b> & b",
        "2*3*4 _a_ #",
        "{0}\\",
    ],
)
def test_awkward_text_reaches_the_phone_as_text(text):
    quoted = '"' + text.replace("\\", "\\\\") + '"'
    phone = Phone(
        defined(f"""
            questions: {{cough: {{ask: {quoted}, hint: {quoted}}}}}
            points: {{cough: {{label: {quoted}, if: cough, add: 1}}}}
            results: {{one: {{from: 1, action: {quoted}}}, none: {{action: Wait.}}}}
        """)
    )
    phone.enter(cough="yes")
    labels = [phone.record.label(row, None) for row in ("cough", "earned__cough")]
    assert as_read(phone.record.label("sources__of_points", None)) == as_read(f"Points for: {text}")
    as_rendered = [re.sub(r"\\([*_#])|\u200b", r"\1", label) for label in labels]
    assert (as_rendered[0], as_rendered[-1]) == (text, f"{text}: adds 1")
    assert not re.search(r"<\w|^>|(?<!\\)[*_#]", labels[0])


def test_the_larger_of_two_negative_numbers_is_negative():
    phone = Phone(
        defined("""
            questions: {z: {ask: Z-score, range: -6 to 6}}
            points: {z: {add: "max(z, -3)"}}
            results: {normal: {from: -1, action: Wait.}, low: {action: Act.}}
        """)
    )
    assert phone.enter(z=-2)["total"] == -2


def survey_of(score):
    book = load_workbook(BytesIO(score_form(prepare(score).localisations).xlsx))
    assert {cell.data_type for sheet in book for row in sheet for cell in row if cell.value} == {
        "s"
    }
    header, *rows = book["survey"].values
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_no_answer_is_preselected_and_no_name_is_asked():
    rows = survey_of("tb-child-who-a")
    assert {row["name"]: row["default"] for row in rows if row["default"]} == {
        "site": "${last-saved#site}",
        "visit_date": "today()",
        "practice": "no",
    }
    assert [row["name"] for row in rows if row["type"] == "text"] == ["client_id", "site"]


def test_each_row_of_a_checklist_is_a_required_field_of_its_own():
    """The appearance `list` leaves a label so little room that its words break."""
    listed = ("headache", "fever", "neck_stiffness", "psychosis", "nerve_palsy")
    rows = [row for row in survey_of("tbm-screen-dong@1") if row["name"] in listed]
    assert [(row["type"], row["required"], row["appearance"]) for row in rows] == [
        ("select_one yes_no", "yes", "columns-pack")
    ] * 5


def test_programme_fields_are_recorded_and_not_scored():
    form = Phone(MADE_UP / "questionnaire.yaml").form
    assert form.nodes["site"].choices == ("north", "south")
    assert {"interviewer", "next_visit", "practice"} <= form.nodes.keys() - set(
        form.dependencies(["result"])
    )


def test_a_change_of_threshold_points_or_wording_keeps_every_field_and_changes_the_fingerprint():
    text = (SCORES / "tb-hiv-auld.yaml").read_text("utf-8")
    original = Phone("tb-hiv-auld")
    for old, new in (
        ("< 8,", "< 8.5,"),
        ("add: 3}", "add: -2.5}"),
        ("add: 3}", "add: 0}"),
        ("High risk", "Severe"),
    ):
        changed = Phone(parse_document(text.replace(old, new), "changed.yaml"))
        places = [
            {(n.path, n.bind.get("type")) for n in p.form.nodes.values()}
            for p in (original, changed)
        ]
        assert places[0] == places[1]
        assert changed.enter()["fingerprint"] != original.enter()["fingerprint"]


def test_comments_layout_and_examples_leave_the_fingerprint_alone():
    text = (SCORES / "tb-hiv-auld.yaml").read_text("utf-8")
    tidied = "# Ours\n" + text.replace("haemoglobin < 8", "haemoglobin<8.0").split("examples:")[0]
    assert prepare(parse_document(tidied, "x")).fingerprint == prepare("tb-hiv-auld").fingerprint


def test_the_follow_up_form_asks_for_the_outcome():
    form = XForm.parse(follow_up_form(prepare("tb-hiv-auld").localisations).xml, "form")
    asked = [name for name, node in form.nodes.items() if node.is_question]
    assert asked == ["client_id", "follow_up_date", "practice", "lab_result", "treatment_started"]
