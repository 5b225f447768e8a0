"""Every back end has a line for every operator."""

import pytest

from scoreform.expressions import intervals
from scoreform.expressions.operators import OPERATORS
from scoreform.logic.terms import OWN_OPERATORS
from scoreform.reference import evaluator
from scoreform.targets.paper import formulas
from scoreform.targets.polars import to_polars
from scoreform.targets.xlsform import xpath

LOWERED = (*OPERATORS, *OWN_OPERATORS)
BACK_ENDS = {
    "evaluator": (evaluator.OPERATIONS, OPERATORS),
    "bounds": (intervals.OPERATIONS, OPERATORS),
    "paper": (formulas.OPERATIONS, OPERATORS),
    "xpath": ({**xpath.INFIX, **xpath.FUNCTIONS}, LOWERED),
    "polars": ({**to_polars.COMPARISONS, **to_polars.OPERATIONS, "round_to": None}, LOWERED),
}


@pytest.mark.parametrize("back_end", BACK_ENDS)
def test_no_operator_is_missing(back_end):
    table, wanted = BACK_ENDS[back_end]
    assert set(wanted) - set(table) == set()
