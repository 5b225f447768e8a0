"""Scores near the limits of size: every part is still tested, with a bounded number of cases."""

from dataclasses import replace

import pytest

from scoreform.cases.plan import plan_for
from scoreform.crosstest.session import FormSession, Job
from scoreform.crosstest.shares import try_listed
from scoreform.engines.xform import XForm
from scoreform.reference.evaluator import Evaluator
from scoreform.releasing.release import prepare
from scoreform.targets.xlsform.forms import score_form
from tests.support import defined

RESULTS = """
results:
  high: {%s action: Refer.}
  low: {action: Review.}
if_undecided: Ask again.
"""


def signs(count):
    """Every fifth may be unknown."""
    lines = (
        f"  s{n}: {{ask: Sign {n}, optional: {'no' if n % 5 else 'yes'}}}" for n in range(count)
    )
    return "\n".join(["questions:", *lines])


def with_rules(count, stop="no"):
    rules = (
        f"  - {{if: s{2 * n} and s{2 * n + 1}, result: high, stop: {stop}}}" for n in range(count)
    )
    return defined("\n".join([signs(2 * count), "rules:", *rules, RESULTS % ""]))


def with_items(count):
    """Sign n gives n + 1 points."""
    items = (f"  p{n}: {{if: s{n}, add: {n + 1}}}" for n in range(count))
    return defined("\n".join([signs(count), "points:", *items, RESULTS % "from: 10,"]))


def job_for(definition):
    release = prepare(definition)
    return Job(XForm.parse(score_form(release.localisations).xml, "form"), release.localisations)


@pytest.mark.parametrize("stop", ["no", "yes"])
def test_the_last_of_many_rules_is_tried_with_each_answer_deciding(stop):
    program = with_rules(30, stop).program
    evaluator, plan = Evaluator(program), plan_for(program)
    verdicts = [(case, evaluator.evaluate(case).verdict) for case in plan.listed["thresholds"]]

    assert {verdict.rule for _, verdict in verdicts} == {None, *range(30)}
    # s55 is the second sign of the 28th rule, and may be unknown.
    decided = {(case["s55"], v.result) for case, v in verdicts if case["s54"] == "yes"}
    assert decided >= {("yes", "high"), ("no", "low"), (None, "undecided")}


def test_a_long_sum_gives_its_range_and_waits_for_the_last_answer():
    everything = {f"s{n}": "yes" for n in range(40)}
    with FormSession(job_for(with_items(40))) as session:

        def totals(answers):
            assert session.check(answers) is None
            return [session.record.read()[row] for row in ("total_min", "total", "total_max")]

        assert totals(everything) == [820, 820, 820]
        assert totals({**everything, "s39": "no", "s0": None, "s35": None}) == [743, "", 780]
        del everything["s38"]
        assert totals(everything) == ["", "", ""]


def test_shares_of_a_test_add_up_to_the_whole():
    definition = with_items(6)
    job, plan = job_for(definition), plan_for(definition.program)
    whole = try_listed(job, plan, True, 0, 1)
    shared, *others = (try_listed(job, plan, True, share, 3) for share in range(3))
    for other in others:
        shared.add(other)

    assert whole.cases["patterns"] == 3 * 3 * 2**4
    assert replace(shared, first_mismatches=[]) == whole


def test_long_lists_of_choices_do_not_multiply_the_cases():
    choices = ", ".join(f"c{n}: Choice {n}" for n in range(100))
    table = ", ".join(f"c{n}: {n % 3}" for n in range(100))
    questions = (f"  q{n}: {{ask: Place {n}, choices: {{{choices}}}}}" for n in range(30))
    items = (f"  p{n}: {{by: q{n}, table: {{{table}}}}}" for n in range(30))
    text = "\n".join(["questions:", *questions, "points:", *items, RESULTS % "from: 9,"])
    cases = list(plan_for(defined(text).program).cases())

    assert len(cases) < 10_000
    assert len({answer for case in cases for answer in case.items()}) == 3_000


def test_each_rule_that_shares_a_question_is_tried_with_it_unknown():
    rules = ["s0 and s1", *(f"s{n}" for n in range(2, 24)), "s24 and not s0"]
    listed = (f"  - {{if: {rule}, result: high}}" for rule in rules)
    program = defined("\n".join([signs(25), "rules:", *listed, RESULTS % ""])).program
    wanted = {**{f"s{n}": "no" for n in range(25)}, "s0": None, "s24": "yes"}

    assert wanted in plan_for(program).cases()


def test_a_cut_off_is_tried_on_people_who_meet_no_rule():
    rules = (f"  - {{if: not s{n}, result: high}}" for n in range(20))
    items = (f"  p{n}: {{if: s{n}, add: 1}}" for n in range(20, 40))
    text = "\n".join([signs(40), "rules:", *rules, "points:", *items, RESULTS % "from: 17,"])
    program = defined(text).program
    outcomes = map(Evaluator(program).evaluate, plan_for(program).cases())

    assert {o.exact("total") for o in outcomes if o.verdict.rule is None} >= set(range(21))
