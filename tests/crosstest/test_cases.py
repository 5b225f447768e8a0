"""The cases that the cross-test tries, against counts and patients worked out by hand."""

from dataclasses import replace
from datetime import date
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise, product

import pytest

from scoreform.cases.levels import can_enter, levels_of
from scoreform.cases.patterns import factors_of
from scoreform.cases.plan import plan_for
from scoreform.definition.library import load
from scoreform.program.answers import Born, InOtherUnit
from scoreform.reference.evaluator import Evaluator
from scoreform.system.errors import ScoreformError
from tests.support import defined

AULD, CHILD, SCREEN, FULL = (
    "tb-hiv-auld@1",
    "tb-child-who-a@1",
    "tbm-screen-dong@1",
    "tbm-full-dong@1",
)


@cache
def program_of(score):
    return load(score).program


@cache
def plan_of(score):
    return plan_for(program_of(score))


@cache
def outcomes_of(score):
    evaluator = Evaluator(program_of(score))
    return [(case, evaluator.evaluate(case)) for case in plan_of(score).cases()]


def exact_bmis():
    for case in plan_of(AULD).cases():
        if case["weight"] and case["height"]:
            yield Fraction(case["weight"]) / (Fraction(case["height"]) / 100) ** 2, case


def test_questions_that_feed_one_item_form_one_factor():
    assert {f.questions: len(f.patterns) for f in factors_of(program_of(AULD))} == {
        ("sex",): 2,
        ("ever_smoked",): 2,
        ("cough", "fever", "night_sweats", "weight_loss"): 2,
        ("temperature",): 3,
        ("weight", "height"): 3,
        ("haemoglobin",): 3,
    }


def test_auld_has_216_patterns_and_each_is_tried_once():
    plan, evaluator = plan_of(AULD), Evaluator(program_of(AULD))
    items = ["male", "smoked", "symptoms", "temperature", "underweight", "anaemia"]
    outcomes = map(evaluator.evaluate, plan.space.cases())
    tried = [tuple(outcome.exact(f"points.{item}") for item in items) for outcome in outcomes]
    assert plan.exhaustive
    assert plan.space.size == len(tried) == 216
    assert set(tried) == set(
        product((0, 1), (0, 1), (0, 7), (0, 6, None), (0, 2, None), (0, 3, None))
    )


def test_each_case_of_the_sweep_changes_one_factor():
    space = plan_of(AULD).space
    for before, after in pairwise(space.cases()):
        changed = [f for f in space.free if any(before[q] != after[q] for q in f.questions)]
        assert len(changed) == 1


@pytest.mark.parametrize("score", [AULD, "tb-child-who-b@1"])
def test_the_sweep_is_the_same_when_workers_share_it(score):
    space = plan_of(score).space
    shares = [case for start in range(0, space.size, 7) for case in space.cases(start, start + 7)]
    assert shares == list(space.cases())


def test_a_gate_cuts_off_the_patterns_behind_it():
    program = defined("""
        questions:
          danger: {ask: Danger}
          cough: {ask: Cough}
          fever: {ask: Fever}
        points:
          cough: {if: cough, add: 1}
          fever: {if: fever, add: 1}
        rules: [{if: danger, result: refer, stop: yes}]
        results:
          refer: {from: 2, action: Refer.}
          home: {action: Go home.}
    """).program
    assert [case["danger"] for case in plan_for(program).space.cases()] == ["yes", *["no"] * 4]


def test_a_threshold_is_tried_on_it_and_a_step_and_a_hair_to_each_side():
    tried = {case["temperature"] for case in plan_of(AULD).cases()}
    wanted = "30", "37.4", "37.499999", "37.5", "37.500001", "37.6", "43"
    assert tried >= {None, *map(Decimal, wanted)}


def test_a_threshold_is_tried_in_each_other_unit():
    # The top band begins at 22 days, which lies between three weeks and four.
    tried = {case["symptom_days"] for case in plan_of(SCREEN).cases()}
    assert tried >= {InOtherUnit(Decimal(weeks), "weeks") for weeks in (1, 3, 4, 52)}


def test_an_age_is_tried_on_the_birthday_and_the_day_before():
    visit = date(2028, 1, 15)
    tried = {case.get("age") for case in plan_of(CHILD).cases()}
    assert tried >= {Born(date(2018, 1, 15), visit), Born(date(2018, 1, 16), visit)}


def test_an_exact_bmi_of_18_5_that_trips_floating_point_is_tried():
    on_it = [case for bmi, case in exact_bmis() if bmi == Fraction("18.5")]
    assert any(float(c["weight"]) / (float(c["height"]) / 100) ** 2 < 18.5 for c in on_it)


def test_a_bmi_is_tried_on_each_side_of_the_eighth_place_and_never_where_that_is_in_doubt():
    short_by = {(Fraction("18.5") - bmi) * 10**8 for bmi, _ in exact_bmis()}
    assert any(0.05 < gap < 0.5 for gap in short_by)
    assert any(0.5 < gap < 5 for gap in short_by)
    assert not any(0.49 < abs(gap) < 0.51 for gap in short_by)


def test_a_probability_is_tried_on_its_cut_off_alone_and_as_the_top_of_a_range():
    spans = [outcome.span("probability") for _, outcome in outcomes_of(FULL)]
    on_it = [span for span in spans if span and round(span.high, 8) == Decimal("0.36")]
    assert {span.low == span.high for span in on_it} == {True, False}


@pytest.mark.parametrize("score", [SCREEN, FULL])
def test_every_pair_of_answers_is_tried(score):
    program = program_of(score)
    answers = [(name, a) for name in program.place for a in levels_of(program, name).coarse]
    wanted = {frozenset(pair) for pair in combinations(answers, 2) if pair[0][0] != pair[1][0]}
    cases = plan_of(score).listed["pairs"]
    assert wanted <= {frozenset(pair) for case in cases for pair in combinations(case.items(), 2)}


def test_behind_gates_every_pair_of_signs_is_tried_on_someone_who_is_asked_for_them():
    signs = [item.short_name for item in program_of(CHILD).items.values()]
    asked = [case for case, outcome in outcomes_of(CHILD) if outcome.verdict.scored]
    for one, other in combinations(signs, 2):
        assert len({(case[one], case[other]) for case in asked}) == 4


def test_every_rule_and_every_result_is_reached_without_a_sweep():
    outcomes = [outcome for _, outcome in outcomes_of(CHILD)]
    assert {outcome.verdict.rule for outcome in outcomes} == {None, 0, 1, 2, 3, 4}
    assert {o.verdict.result for o in outcomes} == {
        *program_of(CHILD).decision.results,
        "undecided",
    }


def test_the_totals_on_each_side_of_a_cut_off_are_reached_without_a_sweep():
    assert {outcome.exact("total") for _, outcome in outcomes_of(CHILD)} >= {-1, 10, 11, 76}
    assert {outcome.exact("total") for _, outcome in outcomes_of(SCREEN)} >= {Decimal("13.5"), 14}


def test_a_plan_claims_to_be_exhaustive_only_when_it_sweeps():
    # 6 bands of days, 5 signs, 4 bands of coma, 3 answers that may be unknown, and the X-ray.
    assert plan_of(SCREEN).space.size == 6 * 2**5 * 4 * 3**3 * 4
    assert not plan_of(SCREEN).exhaustive
    assert plan_for(program_of(SCREEN), exhaustive=True).exhaustive
    assert not plan_of(AULD).sample(100).exhaustive


def test_a_sweep_of_sampled_patterns_is_not_called_exhaustive():
    signs = [f"sign_{n}" for n in range(11)]
    program = defined(
        f"questions: {{{', '.join(f'{sign}: {{ask: Sign}}' for sign in signs)}}}\n"
        f"points: {{any: {{if: {' or '.join(signs)}, add: 1}}}}\n"
        "results: {refer: {from: 1, action: Refer.}, home: {action: Go home.}}\n"
    ).program
    assert plan_for(program).sweeps
    assert not plan_for(program).exhaustive
    assert plan_for(program, exhaustive=True).exhaustive


def test_a_space_too_large_to_sweep_is_refused():
    with pytest.raises(ScoreformError, match="over the limit"):
        plan_for(program_of(FULL), exhaustive=True)


@pytest.mark.parametrize("score", [AULD, FULL])
def test_every_number_can_be_typed_into_collect(score):
    questions = program_of(score).questions
    for name, answer in {answer for case in plan_of(score).cases() for answer in case.items()}:
        if isinstance(answer, Decimal):
            assert can_enter(questions[name], answer)
            assert len(f"{answer:f}") <= 15


def test_the_cases_are_the_same_each_time():
    # A copy, because the tests remember each program's plan.
    assert list(plan_for(replace(program_of(AULD))).cases()) == list(plan_of(AULD).cases())
