"""The words and the layouts that follow a score's shape. The expected texts are worked by hand."""

from xml.etree.ElementTree import fromstring

import pytest

from scoreform.crosstest.paper.text import every
from scoreform.system.errors import ScoreformError
from tests.paper.printing import card, cross_tested, from_library, lines, pages, printed, texts
from tests.support import MADE_UP, defined

RESULTS = "results: {high: {from: 1, action: Refer.}, low: {action: Go home.}}"


def made_up(score, document="card"):
    return fromstring(from_library(MADE_UP / f"{score}.yaml")[f"{document}-en.html"])


def test_a_box_of_negatives_is_asked_the_other_way_round():
    page = card("""
        questions:
          age: {ask: Age, unit: years, range: 0 to 99, whole: yes}
          hiv: {ask: Living with HIV, optional: yes}
          lasting: {ask: Symptoms last, ask_if: age >= 2, if_not_asked: unknown}
        rules: [{if: age >= 2 and not hiv and not lasting, result: wait}]
        results: {treat: {if: age >= 0, action: Treat.}, wait: {action: Wait.}}
        if_undecided: Test for HIV.
    """)
    assert (
        texts(page, "when")[0]
        == "Any of these? Age below 2 years Living with HIV Symptoms last Age years"
    )
    assert texts(page, "answer")[:2] == ["No", "Yes"]
    # Under 2 years the box is answered without it, so nothing need be said about not asking.
    assert texts(page, "only-if") == []


def test_a_question_that_is_skipped_needs_a_stand_in_only_if_that_earns_something():
    body = """
        questions:
          cough: {ask: Cough}
          days: {ask: Days, range: 0 to 99, whole: yes, ask_if: cough, if_not_asked: 0}
        points: {days: {if: days %s 14, add: 1}}
        """
    assert texts(card(body % ">=" + RESULTS), "only-if", "if-not-asked") == ["Ask only if: Cough."]
    assert texts(card(body % "<" + RESULTS), "if-not-asked") == ["If not asked, count as: 0."]


def test_a_negative_is_speech_and_has_no_tick_box():
    page = card(
        """
        questions:
          hiv: {ask: Living with HIV, if_no: Does not have HIV}
          cough: {ask: Cough}
          fever: {ask: Fever}
          vaccinated: {ask: Vaccinated}
        points:
          signs: {if: cough and fever and not hiv, add: 1}
          vaccinated: {if: not vaccinated, add: 2}
        """
        + RESULTS
    )
    assert texts(page, "listed")[:3] == ["Cough", "Fever", "• Does not have HIV"]
    assert [len([*every(line, "tick")]) for line in every(page, "listed")][:3] == [1, 1, 0]
    assert lines(page, "item")[1:] == [["VaccinatedNo", "+2"], ["Yes", "0"]]


def test_an_authors_wording_takes_its_number_from_the_logic():
    page = card(
        """
        questions: {breaths: {ask: Breaths, unit: a minute, range: 4 to 99, whole: yes}}
        points: {fast: {if: breaths >= 30, say: "Breathing {breaths}", add: 1}}
        """
        + RESULTS
    )
    assert texts(page, "said") == ["Breathing 30 a minute or more"]


def test_a_formula_without_a_name_is_never_printed():
    page = card(
        """
        questions:
          body_kg: {ask: Weight, range: 30 to 99, whole: yes}
          body_cm: {ask: Height, range: 150 to 160, whole: yes}
        points:
          thin: {if: body_kg / (body_cm / 100)^2 < 18.5, add: 1}
          odd: {if: body_kg * body_cm = 9000, add: 1}
        """
        + RESULTS
    )
    assert texts(page, "condition") == [
        "Weight low for Height",
        "The figure from Weight and Height exactly 9000",
    ]


def test_a_missing_measurement_gets_the_totals_that_are_still_sure():
    page = card("""
        questions:
          cough: {ask: Cough}
          fever: {ask: Fever}
          rash: {ask: Rash}
          hb: {ask: Haemoglobin, range: 2 to 22, optional: yes}
        points:
          cough: {if: cough, add: 7}
          fever: {if: fever, add: 6}
          rash: {if: rash, add: 2}
          anaemia: {if: hb < 8, add: 3}
        results:
          high: {from: 11, action: Refer.}
          moderate: {from: 2, action: Test.}
          low: {action: Go home.}
        if_undecided: Measure it.
    """)
    # 3 more points leave 7 below 11, and lift even 0 out of the lowest band.
    assert texts(page, "missing") == [
        "If an answer is missing: Do not guess it. Add up the other points. Haemoglobin not known? "
        "Total 11 or more: High. Total 2 to 7: Moderate. Otherwise: Undecided – Measure it."
    ]


def test_a_questionnaire_is_a_grid_under_its_stem_with_a_table_for_missing_answers():
    page = made_up("mood")
    assert lines(page, "questionnaire")[:2] == [
        [
            "Over the last 2 weeks, how often have you had this?",
            "Never",
            "Some days",
            "Most days",
            "Every day",
        ],
        ["No wish to do things", "0", "1", "2", "3"],
    ]
    sums, one, two = lines(page, "block")[:3]
    # 8 × 9/8 = 9, and 8 × 9/7 = 10.3.
    assert (one[sums.index("8")], two[sums.index("8")]) == ("9", "10")


def test_an_early_warning_score_has_a_row_for_each_sign_and_scale():
    page = made_up("vital-signs")
    assert [row[:-1] for row in lines(page, "signs")[:6]] == [
        ["Points", "3", "2", "1", "0", "1", "2", "3"],
        [
            "Breaths (per minute)",
            "7 or less",
            "",
            "8 to 10",
            "11 to 21",
            "",
            "22 to 27",
            "28 or more",
        ],
        [
            "Saturation (%) Long-term lung disease On oxygen",
            "80 or less",
            "",
            "81 to 86",
            "87 to 95",
            "",
            "96 or more",
            "",
        ],
        [
            "Saturation (%) Long-term lung disease On air",
            "80 or less",
            "",
            "81 to 86",
            "above 86",
            "",
            "",
            "",
        ],
        [
            "Saturation (%) No lung disease",
            "89 or less",
            "90 to 92",
            "93 to 94",
            "above 94",
            "",
            "",
            "",
        ],
        ["On oxygen", "", "", "", "No", "", "Yes", ""],
    ]
    assert (
        texts(page, "when")[1] == "Any of these: Points on any one line 3 or more Total 5 or more"
    )


def test_a_visit_has_a_part_for_each_classification_and_its_doses_beside_the_action():
    page = made_up("sick-child")
    assert texts(page, "part") == ["1Danger signs", "2Cough", "3Diarrhoea", "4Fever"]
    cough = [*every(page, "decision")][1]
    assert texts(cough, "action")[0] == "Give amoxicillin, B tablets twice a day for 5 days."
    assert lines(cough, "value-block") == [
        ["Age (months)", "below 12", "12 or more"],
        ["A", "50", "40"],
        ["Weight (kg)", "4 to under 10", "10 to under 14", "14 to 19"],
        ["B", "1", "2", "3"],
    ]
    assert "Weight kg" in texts(cough, "blanks")


def test_a_dose_from_a_formula_becomes_bands_of_weight():
    page = card("""
        questions: {weight: {ask: Weight, unit: kg, range: 4 to 19, decimals: 1}, ill: {ask: Ill}}
        calculated: {spoons: {formula: round(weight / 8), decimals: 0}}
        results: {treat: {if: ill, action: "Give {spoons} spoons."}, well: {action: Go home.}}
    """)
    # 12 / 8 = 1.5, which rounds up.
    assert lines(page, "value-block") == [
        ["Weight (kg)", "4 to under 12", "12 to 19"],
        ["A", "1", "2"],
    ]


def test_a_risk_table_is_a_grid_in_the_colours_of_the_results():
    cells = [cell for row in every(made_up("risk-chart"), "numbers") for cell in row.iter("td")]
    colours = {"".join(cell.itertext()).strip(): cell.get("data-colour") for cell in cells}
    assert len(cells) == 700
    assert [colours[risk] for risk in ("9", "10", "19", "20")] == [
        "green",
        "yellow",
        "yellow",
        "red",
    ]


@pytest.mark.parametrize(
    ("score", "sides"), [("mood", 1), ("vital-signs", 1), ("sick-child", 2), ("z-score", 2)]
)
def test_each_shape_fits_one_card_and_one_chart(score, sides):
    files = from_library(MADE_UP / f"{score}.yaml")
    assert len(pages(files["card-en.pdf"])) <= sides
    assert len(pages(files["wall-chart-en.pdf"])) == 1


def test_the_chart_lists_the_usual_range_and_leaves_the_rest_and_the_small_print_to_the_card():
    files = printed(
        defined(
            """
        questions:
          weight: {ask: Weight, range: 20 to 200, decimals: 1}
          height: {ask: Height, range: 100 to 220, usual: 160 to 170, whole: yes}
        calculated: {bmi: {formula: weight / (height / 100)^2}}
        points: {thin: {if: bmi < 18.5, add: 1}}
        """
            + RESULTS
        )
    )
    chart = fromstring(files["wall-chart-en.html"])
    top, weights = lines(chart, "block")
    # 18.5 × 1.6² = 47.36, and 18.5 × 1.7² = 53.465.
    assert (top[1], weights[1], top[-1], weights[-1]) == ("160", "47.3", "170", "53.4")
    assert "Source" not in texts(chart, "about")[0]
    assert b"<td>220<" in files["card-en.html"]


def test_only_the_reply_is_printed_on_the_back_of_the_referral_slip():
    front, back = pages(from_library("tb-hiv-auld")["card-en.pdf"])

    def heights(page):
        found = {}
        page.extract_text(
            visitor_text=lambda text, cm, tm, *_: found.setdefault(
                text.strip(), tm[5] * cm[3] + cm[5]
            )
        )
        return {text: height for text, height in found.items() if text and height}

    foot_of_slip = next(
        height for text, height in heights(front).items() if "Treatment given" in text
    )
    behind = " ".join(text for text, height in heights(back).items() if height > foot_of_slip - 30)
    assert behind == (
        "Reply. Please send it back. Date, and seen by What was found"
        " Treatment, and what to do next"
    )


def test_a_programmes_own_field_replaces_ours():
    page = made_up("questionnaire")
    assert lines(page, "fields")[0] == ["Client ID", "Clinic North South", "Date of visit"]
    labels, names, *_ = lines(made_up("questionnaire", "register"), "register")
    assert (labels[1], names.count("site")) == ("Clinic", 1)


def test_a_practice_patient_has_no_answer_to_a_question_that_is_not_asked():
    files = printed(
        defined("""
        questions:
          cough: {ask: Cough}
          days: {ask: Days, range: 0 to 99, whole: yes, ask_if: cough, if_not_asked: 0}
        points: {long: {if: days >= 14, add: 1}, none: {if: not cough, add: -1}}
        results: {high: {from: 1, action: Go.}, mid: {from: 0, action: Wait.}, low: {action: Sit.}}
    """)
    )
    cough, days = (row[1:] for row in lines(fromstring(files["training-en.html"]), "patients")[:2])
    assert set(zip(cough, days, strict=True)) >= {("No", "—"), ("Yes", "13"), ("Yes", "14")}
    assert [answer == "No" for answer in cough] == [answer == "—" for answer in days]


def test_a_nest_of_ands_and_ors_that_counts_signs_says_so():
    page = card("""
        questions: {a: {ask: Sleepy}, b: {ask: Sunken eyes}, c: {ask: Thirsty, optional: yes}}
        results:
          severe: {if: a and (b or c) or b and c, action: Refer.}
          well: {action: Go home.}
        if_undecided: Offer a drink.
    """)
    assert texts(page, "when") == ["2 or more of these? Sleepy Sunken eyes Thirsty"]


def test_a_wording_that_leaves_out_the_signs_is_followed_by_them():
    page = card(
        """
        questions: {a: {ask: Fits}, b: {ask: Sleepy}}
        points: {ill: {if: a or b, say: Very sick, add: 1}}
        """
        + RESULTS
    )
    assert texts(page, "detail") == ["Very sick: Any of these: Fits Sleepy"]


@pytest.mark.parametrize(
    ("formula", "dose"),
    [
        ("15 * weight", "15 × Weight (kg)"),
        ("min(400, weight * 15)", "15 × Weight (kg), at most 400"),
        ("min(weight, 20) * 15", "15 × Weight (kg), at most 300"),
    ],
)
def test_a_dose_by_weight_and_a_part_with_one_result(formula, dose):
    page = card(
        """
        questions:
          weight: {ask: Weight, unit: kg, range: 2 to 30, decimals: 1}
          blood: {ask: Blood}
        calculated: {dose: {formula: "FORMULA"}}
        classifications:
          stool: {applies_if: blood, results: {treat: {action: "Give {dose} mg."}}}
          size: {results: {small: {if: weight < 3, action: Refer.}, usual: {label: Usual}}}
    """.replace("FORMULA", formula)
    )
    ((sign, _, _, action),) = lines(page, "one-row")
    assert (sign[2:], action.partition("]")[0]) == ("Stool Blood", f"Give [{dose}")


NAMED = """
    questions:
      fits: {ask: Fits}
      drowsy: {ask: Drowsy, optional: yes}
      cough: {ask: Cough}
    screens:
      signs: {title: Look first, stem: no, questions: [fits, drowsy]}
      chest: {title: "In the past week:", questions: [cough]}
    calculated:
      danger: {label: Danger sign, if_no: No danger sign, formula: fits or drowsy}
    classifications:
      first:
        results: {refer: {if: danger, action: Refer.}, none: {label: Not in danger}}
        if_undecided: Try to wake them.
      chest:
        results:
          severe: {if: cough and danger, action: Inject.}
          mild: {if: cough and not danger, action: Give syrup.}
          none: {label: No cough}
        if_undecided: Try to wake them.
"""


def test_a_named_set_of_signs_is_listed_once_and_a_mere_heading_is_left_out():
    assert [text for text in texts(card(NAMED), "when") if text != "Otherwise"] == [
        "Danger sign – Any of these: Fits Drowsy",
        "All of these: Danger sign 1 In the past week: Cough",
        "All of these: • No danger sign 1 In the past week: Cough",
    ]


def test_the_absence_of_a_set_of_signs_says_which_set():
    page = card(NAMED.replace("No danger sign", "Looks well"))
    assert texts(page, "named")[-1] == "Looks well (Danger sign: No)"


CHECKED = """
    questions:
      white: {ask: White cells, range: 0 to 9, whole: yes}
      age: {ask: Age, range: 0 to 9, whole: yes}
    tables:
      most: {by: [age], rows: [{age: under 5, cells: 4}, {age: 5 or more, cells: 7}]}
    checks: {likely: {require: white <= most.cells, message: Count again.}}
    results: {high: {if: white > 2, action: Refer.}, low: {action: Go home.}}
"""


@pytest.mark.parametrize(
    ("required", "sentence"),
    [
        ("white <= age", "If White cells above Age: Count again."),
        ("white < age", "Check that: White cells below Age. If not: Count again."),
    ],
)
def test_a_check_of_one_reading_against_another_is_a_sentence(required, sentence):
    files = printed(definition := defined(CHECKED.replace("white <= most.cells", required)))
    page = fromstring(files["card-en.html"])
    assert texts(page, "loose-check") == [sentence]
    assert b"Table 1" not in files["card-en.html"]
    assert cross_tested(definition, files).cases
    files["card-en.html"] = files["card-en.html"].replace(b"Count again.", b"")
    with pytest.raises(ScoreformError, match="is nowhere on the page"):
        cross_tested(definition, files)


def test_a_check_is_printed_with_its_limits_and_compared():
    files = printed(definition := defined(CHECKED))
    for name in "card", "wall-chart":
        (check,) = texts(fromstring(files[f"{name}-en.html"]), "check")
        assert check.startswith("Check that: White cells A or less. If not: Count again.")
        assert check.endswith("A 4 7")
    files["card-en.html"] = files["card-en.html"].replace(b"</span> or less", b"</span> or more")
    with pytest.raises(ScoreformError, match="A check is wrong"):
        cross_tested(definition, files)


def test_a_dose_table_ends_where_the_phone_would_refuse_the_weight():
    page = card("""
        questions: {weight: {ask: Weight, unit: kg, range: 4 to 30, decimals: 1}}
        tables:
          dose: {by: [weight], rows: [{weight: 4 to under 10, n: 1}, {weight: 10 or more, n: 2}]}
        results:
          big: {if: weight > 25, action: Refer.}
          small: {action: "Give {dose.n} tablets."}
    """)
    assert lines(page, "value-block")[0] == ["Weight (kg)", "4 to under 10", "10 to 30"]


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        (">No danger sign<", ">Danger sign<", "The patient"),
        (">No danger sign<", ">No sign<", "is not explained before it is used"),
        ('class="defines"', 'class="other"', "is not explained before it is used"),
    ],
)
def test_a_misprinted_name_of_a_set_of_signs_is_caught(right, wrong, cause):
    files = printed(definition := defined(NAMED))
    files["card-en.html"] = files["card-en.html"].replace(right.encode(), wrong.encode())
    with pytest.raises(ScoreformError, match=cause):
        cross_tested(definition, files)
