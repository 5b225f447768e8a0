"""Several classifications, used scores, questionnaires and checks, worked by hand."""

import re
from dataclasses import replace
from decimal import Decimal

import pytest

from scoreform import ScoreformError, api
from scoreform.cases.plan import plan_for
from scoreform.targets.xlsform import forms
from tests.support import MADE_UP, defined, text_of

CHILD = MADE_UP / "sick-child.yaml"
WELL = dict.fromkeys(["convulsions", "no_drink", "sleepy", "cough", "diarrhoea", "fever"], False)
WELL |= {"age": 18, "muac": 140}
ILL = WELL | {"cough": True, "breaths": 44, "diarrhoea": True, "fever": True, "rdt": True}
ILL |= {"weight": 10}
AMOXICILLIN = "Give amoxicillin, 2 tablets twice a day for 5 days."
ZINC = "Give ORS, and zinc, 1 tablet a day for 10 days."
ANTIMALARIAL = "Give the antimalarial, 1 tablets twice a day for 3 days."


@pytest.mark.parametrize(
    ("changes", "actions"),
    [
        ({}, [AMOXICILLIN, ZINC, ANTIMALARIAL]),
        ({"convulsions": True}, ["Refer now."]),
        ({"rdt": None}, [AMOXICILLIN, ZINC, "Refer for a malaria test."]),
        ({"breaths": 39, "rdt": False}, [ZINC, "Advise on fluids. Follow up in 3 days."]),
    ],
)
def test_a_child_gets_every_action_once_and_the_most_urgent_first(changes, actions):
    assert list(api.evaluate(CHILD, ILL | changes).actions) == actions


def test_a_question_is_asked_only_while_a_classification_needs_it():
    asked = []

    def ask(name, _):
        asked.append(name)
        return {"age": Decimal(18), "muac": Decimal(100)}.get(name, "no")

    assert api.evaluate(CHILD, {}, ask=ask).actions == ("Refer now.",)
    assert {"breaths", "rdt", "weight", "diarrhoea"}.isdisjoint(asked)


def test_a_classification_without_its_answers_is_left_empty_and_that_is_said():
    found = api.evaluate(CHILD, {n: a for n, a in ILL.items() if n != "breaths"})
    assert found.results == {
        "danger": "none",
        "breathing": None,
        "stool": "diarrhoea",
        "malaria": "malaria",
    }
    assert "Cough: NOT ASSESSED, as there is no answer to breaths." in found.reasons


def test_independent_classifications_are_tried_side_by_side():
    signs = "\n".join(f"  s{n}: {{ask: Sign {n}}}" for n in range(20))
    parts = "\n".join(
        f"  c{n}: {{results: {{ill: {{if: s{n}, action: Do {n}.}}, none: {{}}}}}}"
        for n in range(20)
    )
    visit = defined(f"questions:\n{signs}\nclassifications:\n{parts}\n")
    plan = plan_for(visit.program)
    assert (plan.exhaustive, plan.space.size) == (True, 3)


def test_a_wrong_dose_on_the_screen_is_caught(monkeypatch):
    def with_the_wrong_field(*arguments):
        form = right(*arguments)
        return replace(
            form, xml=re.sub(r'(<output value=" /data/shown__)zinc', r"\1antimalarial", form.xml)
        )

    right = forms.score_form
    monkeypatch.setattr(forms, "score_form", with_the_wrong_field)
    assert api.crosstest(CHILD).mismatches


USING = """
    questions:
      walks: {ask: Can walk}
    classifications:
      tb: {use: tb-hiv-auld@1}
      other: {use: %s}
"""
MAN = dict.fromkeys(["ever_smoked", "fever", "night_sweats", "weight_loss"], "no")
MAN |= {"walks": "yes", "sex": "male", "cough": "yes", "temperature": 37, "weight": 64}
MAN |= {"height": 170, "haemoglobin": 12}


def test_used_scores_share_their_questions_and_bring_their_examples():
    visit = defined(USING % "tb-symptoms-who@1")
    found = api.evaluate(visit, MAN)
    assert (found.results, found.totals) == (
        {"tb": "moderate", "other": "positive"},
        {"tb": 8, "other": 1},
    )
    assert len(found.actions) == 1
    assert list(visit.program.questions).count("cough") == 1
    used = (api.check(f"{id}@1").examples for id in ("tb-hiv-auld", "tb-symptoms-who"))
    assert api.check(visit).examples == sum(used)


SELDOM_WEIGHED = "ask: Weight, unit: kg, range: 15 to 250, ask_if: walks"
OTHER = """
    questions:
      weight: {ask: Weight, unit: %s, range: 15 to 250}
    results:
      thin: {if: weight < 40, action: Give food.}
      well: {action: Praise.}
"""


@pytest.mark.parametrize(
    ("unit", "own", "beside", "refusal"),
    [
        ("kg", "", "", "Define 'weight' under 'questions' in this file, or keep them apart"),
        ("kg", "weight: {ask: Weight, unit: kg, range: 15 to 250}", "", None),
        ("lb", "weight: {ask: Weight, unit: kg, range: 15 to 250}", "", "differ in unit"),
        ("kg", "weight: {ask: Weight, unit: kg, range: 2 to 250}", "", "differ in range"),
        ("kg", f"weight: {{{SELDOM_WEIGHED}, if_not_asked: 60}}", "", "differ in ask_if"),
        ("lb", "", ", rename: {weight: pounds}", None),
    ],
)
def test_a_shared_question_must_mean_the_same(tmp_path, unit, own, beside, refusal):
    (tmp_path / "other.yaml").write_text(text_of(OTHER % unit))
    body = (USING % f"other.yaml{beside}").replace("      walks:", f"      {own}\n      walks:")
    (tmp_path / "visit.yaml").write_text(text_of(body))
    if refusal:
        with pytest.raises(ScoreformError, match=refusal):
            api.load(tmp_path / "visit.yaml")
    else:
        thin = MAN | {"pounds" if beside else "weight": 39}
        assert api.evaluate(tmp_path / "visit.yaml", thin).results["other"] == "thin"


ADULTS = """
    settings: {limit: {value: 38, range: 37 to 39}}
    questions:
      age: {ask: Age, range: 0 to 99}
      heat: {ask: Temperature, range: 30 to 45}
    applies_if: age >= 15
    if_not_applicable: Use the chart for children.
    results: {hot: {if: heat >= limit, action: Test.}, well: {action: Praise.}}
    classifications:
      pain: {results: {treat: {if: heat >= 39, action: Give the adult dose.}, none: {}}}
      danger: {for_everyone: yes, results: {refer: {if: heat >= 41, action: Refer.}, none: {}}}
"""


@pytest.mark.parametrize("is_used", [False, True])
def test_a_files_limit_holds_for_its_classifications_unless_one_is_for_everyone(tmp_path, is_used):
    (tmp_path / "adults.yaml").write_text(text_of(ADULTS))
    (tmp_path / "visit.yaml").write_text(text_of("classifications: {a: {use: adults.yaml}}\n"))
    file = tmp_path / ("visit.yaml" if is_used else "adults.yaml")
    child, adult = (api.evaluate(file, {"age": age, "heat": 41}).actions for age in (3, 30))
    assert {*child} == {"Use the chart for children.", "Refer."}
    assert {*adult} == {"Test.", "Give the adult dose.", "Refer."}


@pytest.mark.parametrize(
    ("keys", "refusal"),
    [
        ("applies_if: age >= 20", "'applies_if' goes with 'results'"),
        ("settings: {limit: {value: 5, range: 1 to 9}}", "each have their own 'limit'"),
    ],
)
def test_a_visits_own_key_that_would_misfire_is_refused(tmp_path, keys, refusal):
    (tmp_path / "adults.yaml").write_text(text_of(ADULTS))
    body = f"{keys}\nclassifications: {{a: {{use: adults.yaml}}}}\n"
    (tmp_path / "visit.yaml").write_text(text_of(body))
    with pytest.raises(ScoreformError, match=refusal):
        api.load(tmp_path / "visit.yaml")


@pytest.mark.parametrize("second", ["*first", "{<<: *first, title: Again}"])
def test_a_use_may_come_through_an_alias(tmp_path, second):
    (tmp_path / "adults.yaml").write_text(text_of(ADULTS))
    body = f"classifications: {{a: &first {{use: adults.yaml}}, b: {second}}}\n"
    (tmp_path / "visit.yaml").write_text(text_of(body))
    results = api.evaluate(tmp_path / "visit.yaml", {"age": 30, "heat": 38}).results
    assert (results["a"], results["b"], results["b_pain"]) == ("hot", "hot", "none")


@pytest.mark.parametrize(
    "written",
    [
        "[{use: sepsis-qsofa}, {use: pneumonia-crb65}]",
        "{a: {use: tb-symptoms-who, rename: cough}}",
        "{a: {use: tb-symptoms-who, rename: [cough: coughs]}}",
    ],
)
def test_a_list_or_a_word_in_place_of_a_visits_keys_is_refused(written):
    with pytest.raises(ScoreformError, match="must hold keys"):
        defined(f"classifications: {written}\n")


def test_for_everyone_no_means_the_same_as_leaving_it_out():
    written = ADULTS.replace("pain: {", "pain: {for_everyone: no, ")
    visit = defined(written.replace("heat >= 41", "result.pain is not_applicable"))
    assert api.evaluate(visit, {"age": 3, "heat": 37}).results["danger"] == "refer"


def test_a_used_scores_check_holds_only_where_the_score_applies(tmp_path):
    check = "    checks: {adult: {require: weight >= 30, message: Weigh again.}}\n"
    (tmp_path / "other.yaml").write_text(text_of(OTHER % "kg" + check))
    body = "questions: {adult: {ask: Adult}}\n"
    body += "classifications: {a: {use: other.yaml, applies_if: adult}}\n"
    (visit := tmp_path / "visit.yaml").write_text(text_of(body))
    assert api.evaluate(visit, {"adult": False, "weight": 20}).results == {"a": "not_applicable"}
    with pytest.raises(ScoreformError, match="Weigh again"):
        api.evaluate(visit, {"adult": True, "weight": 20})


DOSED = """
    questions:
      weight: {ask: Weight, range: 2 to 20}
    calculated:
      dose: {%s}
    results:
      small: {if: weight < 10, action: "Give {dose} ml."}
      big: {action: Refer.}
"""


def test_a_small_dose_is_not_rounded_away():
    score = defined(DOSED % "formula: weight * 0.01")
    assert api.evaluate(score, {"weight": 3.5}).actions == ("Give 0.035 ml.",)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("formula: weight * 0.01", "0.02 as 0"),
        ("cases: [{if: weight < 5, value: 0.75}, {value: 1}]", "0.75 as 0.8"),
    ],
)
def test_decimals_that_would_change_a_dose_are_refused(keys, cause):
    with pytest.raises(ScoreformError, match=f"An action would give {cause}"):
        defined(DOSED % f"decimals: 1, {keys}")


def test_a_visit_cannot_use_itself(tmp_path):
    (tmp_path / "visit.yaml").write_text(text_of(USING % "visit.yaml"))
    with pytest.raises(ScoreformError, match="circle"):
        api.load(tmp_path / "visit.yaml")


ITEMS = ["interest", "sad", "sleep", "tired", "appetite", "failure", "focus", "slow", "harm"]


@pytest.mark.parametrize(
    ("missing", "low", "high", "result"),
    [(0, 16, 16, "severe"), (1, 16, 16, "severe"), (2, 15, 15, "severe"), (3, 10, 19, "undecided")],
)
def test_up_to_two_missing_items_are_prorated(missing, low, high, result):
    # Two points each but for the last: 14 x 9 / 8 is 15.75, and 12 x 9 / 7 is 15.4.
    answers = dict.fromkeys(ITEMS[missing:], "often") | {"harm": "never"}
    found = api.evaluate(MADE_UP / "mood.yaml", answers)
    assert (found.total_min, found.total_max, found.result) == (low, high, result)
    assert any("average" in line for line in found.reasons) == (missing in (1, 2))


def test_a_safety_item_is_raised_beside_the_severity():
    found = api.evaluate(MADE_UP / "mood.yaml", dict.fromkeys(ITEMS, "never") | {"harm": "some"})
    assert found.actions == (
        "Do not leave the person alone. Call the nurse now.",
        "Ask again in 3 months.",
    )


BABY = {"age": 20, "temperature": 37, "glucose": 5, "white_cells": 9, "lymphocytes": 9}


@pytest.mark.parametrize(
    ("glucose", "low", "high"), [("too_low", 3, 3), ("Too high", 1, 1), (None, 0, 3)]
)
def test_a_reading_off_the_scale_is_not_one_that_was_not_taken(glucose, low, high):
    found = api.evaluate(MADE_UP / "bedside.yaml", BABY | {"glucose": glucose})
    assert (found.total_min, found.total_max) == (low, high)


def test_answers_that_contradict_each_other_get_the_authors_message():
    with pytest.raises(ScoreformError, match="Lymphocytes cannot exceed white cells"):
        api.evaluate(MADE_UP / "bedside.yaml", BABY | {"lymphocytes": 10})


def test_an_authors_wording_takes_its_number_from_the_logic():
    score = defined("""
        questions:
          breaths: {ask: Breaths, range: 0 to 99, whole: yes}
        rules: [{if: breaths >= 50, say: "Fast breathing, {breaths}", result: high}]
        results: {high: {action: Refer.}, low: {action: Reassure.}}
    """)
    assert "Because: Fast breathing, 50 or more" in api.evaluate(score, {"breaths": 60}).reasons


def test_an_authors_wording_turns_its_limit_round_under_not():
    score = defined("""
        questions:
          oxygen: {ask: Oxygen, range: 50 to 100}
        rules: [{if: not oxygen >= 90, say: "Level {oxygen}", result: high}]
        results: {high: {action: Refer.}, low: {action: Reassure.}}
    """)
    assert "Because: Level below 90" in api.evaluate(score, {"oxygen": 89}).reasons


ASSUMING = """
    questions:
      x: {ask: Reading, unit: years, range: 0 to 99, optional: yes, %s}
    points:
      low: {if: %s, add: 1, if_unknown: 0}
    results: {high: {from: 1, action: "%s"}, low: {action: Reassure.}}
"""
BORN = "from_birth_date: years, other_units: {months: value / 12}"


@pytest.mark.parametrize(
    ("keys", "test", "action", "refusal"),
    [
        (BORN, "x < 0.5", "Refer.", "cannot decide 'x < 0.5'"),
        (BORN, "x > 5", "Refer.", "cannot decide 'x > 5'"),
        (BORN, "x >= 5", "Refer.", None),
        ("too_low: 20", "x * 2 < 60", "Refer.", "off the scale"),
        ("too_low: 20", "x < 10", "Refer.", "off the scale"),
        ("too_low: 20", "x < 30", "Refer.", None),
        ("if_unknown: 20", "x < 30", "Give {x} mg.", "from this assumed value"),
        ("if_unknown: 20", "x < 30", "Total {total}.", None),
    ],
)
def test_a_coarse_or_assumed_value_cannot_pass_for_the_patients_own(keys, test, action, refusal):
    score = defined(ASSUMING % (keys, test, action))
    if refusal:
        with pytest.raises(ScoreformError, match=refusal):
            api.check(score)
    else:
        assert api.check(score).fingerprint
