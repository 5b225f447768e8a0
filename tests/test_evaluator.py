"""The meaning of a score, against tables worked by hand."""

from decimal import Decimal

import pytest

from scoreform import ScoreformError
from scoreform.authoring.scoring import evaluate
from tests.support import MADE_UP, defined

WELL_WOMAN = {
    **dict.fromkeys(["ever_smoked", "cough", "fever", "night_sweats", "weight_loss"], False),
    "sex": "female",
    "temperature": 36.8,
    "weight": 60,
    "height": 160,
    "haemoglobin": 12,
}
RESULTS = """
    results:
      high: {%s, action: Act.}
      low: {action: Wait.}
    if_undecided: Ask again.
"""


def auld(**changes):
    return evaluate("tb-hiv-auld", WELL_WOMAN | changes)


@pytest.mark.parametrize(
    ("condition", "a", "result"),
    [
        ("a or b", True, "high"),
        ("a or b", False, "undecided"),
        ("a and b", True, "undecided"),
        ("a and b", False, "low"),
        ("a and not b", True, "undecided"),
        ("not (a and b)", False, "high"),
    ],
)
def test_conditions_are_three_valued(condition, a, result):
    score = defined(
        "\n    questions: {a: {ask: A}, b: {ask: B, optional: yes}}" + RESULTS % f"if: {condition}"
    )
    assert evaluate(score, {"a": a, "b": None}).result == result


def test_a_well_woman_without_haemoglobin_is_told_what_to_measure():
    outcome = auld(haemoglobin=None)
    assert (outcome.result, outcome.total, outcome.total_min, outcome.total_max) == (
        "undecided",
        None,
        0,
        3,
    )
    assert (outcome.possible, outcome.needed) == (("moderate", "low"), ("haemoglobin",))
    assert outcome.actions[0].startswith("Take the missing measurement")


def test_a_coughing_man_without_haemoglobin_is_tested_in_any_case():
    outcome = auld(sex="male", cough=True, haemoglobin=None)
    assert (outcome.total_min, outcome.total_max) == (8, 11)
    assert outcome.actions[0].startswith("In any case: Test for TB.")


def test_only_the_missing_half_of_a_bmi_is_asked_for():
    assert auld(height=None).needed == ("height",)


def test_an_unknown_danger_sign_never_falls_through():
    score = defined("""
        questions: {danger: {ask: Danger, optional: yes}, sign: {ask: Sign, optional: yes}}
        points: {sign: {if: sign, add: 1, if_unknown: 0}}
        rules: [{if: danger, result: refer, stop: yes}]
        results: {refer: {action: Refer.}, treat: {from: 1, action: Treat.}, home: {action: Go.}}
        if_undecided: Look again.
    """)
    outcome = evaluate(score, {})
    assert (outcome.possible, outcome.needed) == (("refer", "home"), ("danger",))
    assert evaluate(score, {"danger": True, "sign": True}).total_max is None


def test_an_item_spans_its_first_true_case_and_the_unknown_ones_before_it():
    well = {"breaths": 16, "pulse": 70}
    on_oxygen = evaluate(MADE_UP / "early-warning.yaml", well | {"oxygen": True})
    on_air = evaluate(MADE_UP / "early-warning.yaml", well | {"oxygen": False})
    assert (on_oxygen.total_min, on_oxygen.total_max) == (1, 3)
    assert (on_air.total_min, on_air.total_max) == (0, 3)


def test_a_falling_probability_spans_the_two_ends_of_the_total():
    score = defined(
        """
    questions: {a: {ask: A, optional: yes}}
    points: {a: {if: a, add: 3}}
    probability: 1 / (2 + total)"""
        + RESULTS % "if: probability > 0.3"
    )
    outcome = evaluate(score, {})
    assert (outcome.probability, outcome.result) == (None, "undecided")
    assert (outcome.probability_min, outcome.probability_max) == (Decimal("0.2"), Decimal("0.5"))


def test_a_question_behind_an_unknown_condition_is_unknown_rather_than_its_default():
    child = {"convulsions": False, "age": 20, "breaths": 20}
    assert evaluate(MADE_UP / "tree.yaml", child | {"temperature": 36}).result == "home"
    assert evaluate(MADE_UP / "tree.yaml", child).possible == ("refer", "treat", "home")


def test_someone_who_may_be_eligible_is_scored():
    score = defined(
        """
    questions: {adult: {ask: Adult, optional: yes}, a: {ask: A}}
    applies_if: adult
    if_not_applicable: Use another.
    points: {a: {if: a, add: 1}}"""
        + RESULTS % "from: 1"
    )
    assert evaluate(score, {"a": True}).result == "high"
    assert evaluate(score, {"adult": False}).actions == ("Use another.",)


def test_a_rule_for_missing_values_is_reported():
    reasons = evaluate("hcv-hiv-buyze", {"age": 60}).reasons
    assert "Platelets: not known. Points by the score's rule: 0" in reasons


@pytest.mark.parametrize(
    ("weight", "height", "shown", "points"),
    [
        (47.36, 160, "18.5", 0),
        (53.4, 170, "18.4", 2),
        (53.465, 170, "18.5", 0),
        (53.5, 170, "18.5", 0),
    ],
)
def test_a_shown_bmi_never_contradicts_its_points(weight, height, shown, points):
    outcome = auld(weight=weight, height=height)
    assert f"BMI: {shown} kg/m²" in outcome.reasons
    assert outcome.points["underweight"] == points


@pytest.mark.parametrize(
    ("birth", "visit", "points"),
    [
        ("1960-02-29", "2025-02-28", 0),
        ("1960-02-29", "2025-03-01", 1),
        ("1960-12-31", "2025-12-30", 0),
    ],
)
def test_an_age_counts_completed_years(birth, visit, points):
    answers = {"age": birth, "visit_date": visit, "confusion": False}
    assert evaluate("pneumonia-crb65", answers).points["age"] == points


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ({"temperature": 375}, "375 °C is outside the range 20 to 46 °C"),
        ({"temperature": "37,5"}, "point for decimals"),
        ({"height": 1.7}, "outside the range"),
        ({"haemoglobin": "80 g/L"}, "Give the number in g/dL"),
        ({"cough": None}, "needs an answer"),
        ({"cough": 2}, "neither yes nor no"),
        ({"hemoglobin": 9}, "Did you mean 'haemoglobin'"),
        ({"weight": float("nan")}, "not a number"),
    ],
)
def test_a_doubtful_answer_is_refused(answers, message):
    with pytest.raises(ScoreformError, match=message):
        auld(**answers)


def test_answers_may_be_typed_in_any_case_and_with_their_unit():
    assert auld(sex="MALE", cough="Y", temperature="38.0°C").total == 14


def test_micrograms_are_not_grams():
    score = defined(
        "\n    questions: {x: {ask: X, unit: µg/L, range: 0 to 9}}" + RESULTS % "if: x > 1"
    )
    assert evaluate(score, {"x": "2 ug/L"}).result == "high"
    with pytest.raises(ScoreformError, match="not a unit of this question"):
        evaluate(score, {"x": "2 g/L"})
