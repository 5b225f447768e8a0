"""Every back end has a line for every operator."""

import pytest

from scoreform import api
from scoreform.expressions import intervals
from scoreform.expressions.operators import OPERATORS
from scoreform.logic.terms import OWN_OPERATORS
from scoreform.reference import evaluator
from scoreform.targets.paper import formulas
from scoreform.targets.polars import to_polars
from scoreform.targets.xlsform import xpath
from tests.support import defined
from tests.tables.agreeing import as_typed, require_rows_to_agree

LOWERED = (*OPERATORS, *OWN_OPERATORS)
BACK_ENDS = {
    "evaluator": (evaluator.OPERATIONS, OPERATORS),
    "bounds": (intervals.OPERATIONS, OPERATORS),
    "paper": (formulas.OPERATIONS, OPERATORS),
    "xpath": ({**xpath.INFIX, **xpath.FUNCTIONS, "pick": None}, LOWERED),
    "polars": (
        {**to_polars.COMPARISONS, **to_polars.OPERATIONS, "round_to": None, "pick": None},
        LOWERED,
    ),
}


@pytest.mark.parametrize("back_end", BACK_ENDS)
def test_no_operator_is_missing(back_end):
    table, wanted = BACK_ENDS[back_end]
    assert set(wanted) - set(table) == set()


ROUNDING = """
    questions:
      x: {ask: X, range: -9 to 9}
    calculated:
      down: {formula: floor(x * 100), show: yes}
      near: {formula: round(x), show: yes}
      cents: {formula: "round(x, 2)", decimals: 2, show: yes}
    points:
      steps: {add: floor(x)}
    results:
      high: {if: near >= 3 or cents = 1.01 or down = 29, action: Refer.}
      low: {action: Reassure.}
    examples:
      - {case: Noise, given: {x: 0.29}, expect: {total: 0, calculated: {down: 29, near: 0}}}
      - {case: A half, given: {x: 2.5}, expect: {total: 2, calculated: {near: 3}}}
      - {case: Below zero, given: {x: -2.5}, expect: {total: -3, calculated: {near: -3}}}
      - {case: Places, given: {x: 1.005}, expect: {calculated: {cents: 1.01, down: 100}}}
      - {case: Whole, given: {x: -3}, expect: {total: -3, calculated: {down: -300}}}
"""


def test_floor_and_round_give_what_one_gets_by_hand_on_every_target(tmp_path):
    (built,) = api.build(defined(ROUNDING), out=tmp_path)
    assert built.crosstest.cases_by_purpose["examples"] == 5
    require_rows_to_agree(defined(ROUNDING), as_typed, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["web-forms", "enketo"])
def test_they_agree_on_the_web_engines(engine):
    assert api.crosstest(defined(ROUNDING), engine=engine).mismatches == 0
