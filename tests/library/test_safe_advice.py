"""What holds across the library. Each score's own patients are its worked examples."""

import csv
from decimal import Decimal
from random import Random

import pytest

from scoreform import ScoreformError, api
from scoreform.definition.versions import library_ids, versions_of
from scoreform.expressions.nodes import RESULT
from scoreform.program.nodes import Measurement
from scoreform.reference.evaluator import Evaluator

CORRECTED = [id for id in library_ids() if len(versions_of(id)) > 1]
QUALIFIED = ("Only if there is no", "Unless you refer urgently")
UNCONDITIONAL = ("A clinician must decide today", "Refer now", "Act now")
NO_SYMPTOM = dict.fromkeys(["cough", "fever", "night_sweats", "weight_loss"], "no")
WOMAN = NO_SYMPTOM | {"sex": "female", "ever_smoked": "no", "weight": 60, "height": 160}


def any_answer(question, random):
    if question.optional and random.random() < 0.1:
        return None
    if isinstance(question, Measurement):
        low, high = map(float, question.range)
        places = 0 if question.whole else 1
        return max(question.range.low, Decimal(f"{random.uniform(low, high):.{places}f}"))
    return random.choice([*question.answers, *(["no"] * 4 if "no" in question.answers else [])])


def figures(outcome):
    return outcome.verdicts[RESULT].result, outcome.span("total"), outcome.span("probability")


@pytest.mark.parametrize("id", CORRECTED)
def test_the_answers_of_version_1_give_the_same_total_and_result(id):
    first, latest = (Evaluator(api.load(name).program) for name in (f"{id}@1", id))
    random, results = Random(1), set()
    for _ in range(1_000):
        answers = {name: any_answer(q, random) for name, q in first.program.questions.items()}
        if not (now := latest.evaluate(answers)).contradicted:
            assert figures(now) == figures(first.evaluate(answers)), answers
            results.add(figures(now)[0])
    assert len(results - {None}) > 1


@pytest.mark.parametrize("id", library_ids())
def test_a_green_action_that_can_stand_beside_an_emergency_is_qualified(id):
    decisions = api.load(id).program.decisions
    red = {n for n, d in decisions.items() if any(r.colour == "red" for r in d.results.values())}
    unqualified = [
        result.action
        for name, decision in decisions.items()
        for result in decision.results.values()
        if red - {name} and result.colour == "green" and result.action
        if not result.action.startswith(QUALIFIED)
    ]
    assert unqualified == []


def test_an_emergency_is_raised_from_the_scores_own_answers_and_comes_first():
    found = api.evaluate("tb-hiv-auld", WOMAN | {"temperature": 40.5, "haemoglobin": 4})

    assert (found.result, found.results["serious"]) == ("moderate", None)
    assert found.actions[0].startswith("Get a clinician now")
    assert "severe anaemia" in found.actions[1]


def test_a_classification_is_no_answer_in_place_of_the_scores_own_result():
    with pytest.raises(ScoreformError, match="no answer to: sex, ever_smoked, cough"):
        api.evaluate("tb-hiv-auld", {"temperature": 37})


@pytest.mark.parametrize("days", [1, 30, None])
def test_every_result_of_the_meningitis_screen_comes_with_antibiotics(days):
    signs = dict.fromkeys(["headache", "fever", "neck_stiffness", "nerve_palsy"], "yes")
    others = dict.fromkeys(["psychosis", "tb_symptoms", "tb_contact", "hiv"], "no")
    given = signs | others | {"gcs": 15, "xray": "neither", "symptom_days": days}

    found = api.evaluate("tbm-screen-dong", given)

    assert found.result == {1: "less_likely", 30: "suspected", None: "undecided"}[days]
    assert any(action.startswith("Give antibiotics") for action in found.actions)


def test_more_lymphocytes_than_white_cells_are_refused():
    typical = api.load("tbm-full-dong").program.examples[0]
    with pytest.raises(ScoreformError, match="more lymphocytes than white cells"):
        api.evaluate("tbm-full-dong", {**typical, "csf_lymphocytes": 281})


def test_an_old_register_of_children_may_spell_fast_pulse_and_breathing_as_yes_or_no(tmp_path):
    first = api.load("tb-child-who-b@1").program
    child = dict.fromkeys(first.questions, "N") | {"age": "1", "rapid_test": "not_done"}
    spellings = ("Y", "N"), ("0", "1"), ("true", "yes"), ("counted", "N")
    with (tmp_path / "in.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, child)
        writer.writeheader()
        writer.writerows(child | {"tachycardia": a, "tachypnoea": b} for a, b in spellings)

    api.batch("tb-child-who-b", tmp_path / "in.csv", tmp_path / "out.csv")

    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8").splitlines()))
    assert [row["total"] for row in rows] == ["4", "2", "6", ""]
    assert rows[-1]["problem"] == "pulse: an answer is needed, and the table has no column for it"
    assert api.evaluate("tb-child-who-b", child | {"tachycardia": "Y"}).total == 4


def test_the_visit_asks_nothing_more_than_auld_and_gives_a_shared_action_once():
    visit, auld = (api.load(id).program for id in ("tb-hiv-visit", "tb-hiv-auld"))
    given = WOMAN | {"serious_signs": "no", "cough": "yes", "temperature": 37, "haemoglobin": 12}

    assert list(visit.questions) == list(auld.questions)
    assert api.evaluate("tb-hiv-visit", given).actions == (
        "Test for TB. Wait for the result before starting preventive therapy.",
    )


@pytest.mark.parametrize(
    ("id", "given"),
    [
        ("pneumonia-crb65", {"age": 40, "confusion": "yes", "respiratory_rate": 20}),
        ("pneumonia-crb65", {"age": 40, "confusion": "no", "respiratory_rate": 36}),
        ("pneumonia-crb65", {"age": 70, "confusion": "yes", "systolic": 120, "diastolic": 80}),
        ("sepsis-qsofa", {"respiratory_rate": 20, "gcs": 10}),
    ],
)
def test_a_missing_measurement_does_not_delay_the_clinician(id, given):
    actions = api.evaluate(id, given).actions

    assert "In any case: Get a clinician now, or refer now. This may be sepsis." in actions
    assert actions[0].startswith(("In any case", "Act on any danger sign first"))


@pytest.mark.parametrize("id", ["tb-hiv-auld", "tb-hiv-auld-no-hb", "tb-hiv-visit"])
@pytest.mark.parametrize("temperature", [32, 39.5])
def test_a_clinician_now_comes_before_a_clinician_today(id, temperature):
    given = WOMAN | {"serious_signs": "no", "cough": "yes", "temperature": temperature}

    assert api.evaluate(id, given).actions[0].startswith("Get a clinician now")


@pytest.mark.slow_except("tb-hiv-auld", "tb-child-who-a", "tb-hiv-visit", "sepsis-qsofa")
@pytest.mark.parametrize("id", library_ids())
def test_someone_whose_possible_results_are_all_urgent_is_told_what_to_do_in_any_case(id):
    program = api.load(id).program
    evaluator, random = Evaluator(program), Random(1)
    for _ in range(500):
        answers = {
            name: None if q.optional and random.random() < 0.3 else any_answer(q, random)
            for name, q in program.questions.items()
        }
        for name, verdict in evaluator.evaluate(answers).verdicts.items():
            decision = program.decisions[name]
            if verdict.result == "undecided" and all(
                decision.results[result].colour in ("red", "orange") for result in verdict.possible
            ):
                assert decision.in_any_case(verdict.possible) or decision.if_undecided.startswith(
                    UNCONDITIONAL
                ), (name, verdict.possible)


@pytest.mark.parametrize("id", ["tb-child-who-a", "tb-child-who-b"])
@pytest.mark.parametrize(("pulse", "breaths"), [(59, 30), (100, 11)])
def test_a_child_with_a_very_slow_count_is_not_sent_home(id, pulse, breaths):
    child = dict.fromkeys(api.load(id).program.questions, "no") | {
        "age": 1,
        "rapid_test": "not_done",
        "tachycardia": "counted",
        "tachypnoea": "counted",
    }
    with pytest.raises(ScoreformError, match="If it is right, refer now"):
        api.evaluate(id, child | {"pulse": pulse, "respiratory_rate": breaths})
