"""Look-up tables in place of formulas."""

import math
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby, pairwise

from scoreform.expressions.nodes import TOTAL, Arithmetic, Comparison, Expression
from scoreform.program.bounds import Box
from scoreform.program.grid import Grid, grid_of
from scoreform.program.nodes import Given, Measurement
from scoreform.targets.paper.formulas import Formulas
from scoreform.targets.paper.sheet import PointsTable, Strip, TableAxis

_MOST_LISTED: Mapping[int, tuple[int, ...]] = {0: (), 1: (130,), 2: (22, 14)}
"""How many values each axis may list, by the number of axes."""
_MOST_STEPS = 30
"""Calculated values between a table's inputs and its formula."""


def strip_for(formulas: Formulas, condition: Comparison) -> Strip | None:
    """None unless one measurement moves it one way only, and it has at most two other inputs."""
    program, inputs = formulas.program, _plain_inputs(formulas, condition)
    if condition.operator in ("=", "!=") or len(inputs) - 1 not in _MOST_LISTED:
        return None
    gap = Arithmetic("-", (condition.left, condition.right))
    answers = {name: program.nodes[name].answers for name in inputs}
    grids = {name: grid_of(program, name) for name in inputs if not answers[name]}
    trends = {name: formulas.trend(gap, name) for name in grids}
    inputs.sort(key=lambda name: -len(answers[name] or grids[name]))
    solved = next((name for name in inputs if len(trends.get(name, ())) == 1), None)
    if solved is None:
        return None

    inputs.remove(solved)
    axes = []
    for name, most in zip(inputs, _MOST_LISTED[len(inputs)], strict=True):
        if name in grids and len(grids[name]) > most and len(trends[name]) > 1:
            return None  # Between two listed values, anything could happen.
        axes.append(TableAxis(name, tuple(answers[name] or grids[name].landmarks(most))))
    at_most = (1 in trends[solved]) == (condition.operator in ("<", "<="))
    holds = formulas.function(condition)

    def limit(keys: Mapping[str, Given]) -> Decimal | None:
        return last_to_hold(grids[solved], lambda value: holds({**keys, solved: value}), at_most)

    listed = [[{axis.name: value} for value in axis.values] for axis in axes]
    listed += [[{}], [{}]]
    columns, rows = listed[:2]
    try:
        limits = tuple(tuple(limit({**row, **column}) for column in columns) for row in rows)
    except (ArithmeticError, ValueError):
        return None  # The formula is only meant for some of its inputs' values.
    return Strip(condition, solved, at_most, tuple(axes), limits)


def last_to_hold(
    values: Grid | Sequence[Decimal], holds: Callable[[Decimal], bool], going_up: bool
) -> Decimal | None:
    """Going up from the lowest value, or down from the highest. None if the first fails."""
    turn = bisect_left(values, True, key=lambda value: holds(value) != going_up)
    place = turn - 1 if going_up else turn
    return values[place] if 0 <= place < len(values) else None


def _plain_inputs(formulas: Formulas, expression: Expression) -> list[str]:
    """Its questions, provided that it is unknown exactly when one of them is. Otherwise none."""
    program, inputs = formulas.program, formulas.inputs(expression)
    between = [name for name in formulas.reached(expression) if name in program.formulas]
    if TOTAL in inputs or len(between) > _MOST_STEPS:
        return []
    may_get_by = any(
        len(program.formulas[name].branches) > 1
        or name in program.items
        or program.nodes[name].answers
        for name in between
        if not program.uncertain.isdisjoint(program.reads[name])
    )
    return [] if may_get_by else inputs


@dataclass(frozen=True)
class Curve:
    """A continuous term along its one input."""

    formula: Expression
    name: str
    step: Decimal
    at: Callable[[Decimal], float]
    samples: tuple[tuple[Decimal, float], ...]

    @property
    def travel(self) -> float:
        return math.fsum(abs(b - a) for (_, a), (_, b) in pairwise(self.samples))

    @property
    def is_short(self) -> bool:
        """Whether a table can list every value of its input."""
        (low, _), (high, _) = self.samples[0], self.samples[-1]
        return (high - low) / self.step < _MOST_LISTED[1][0]

    def table(self, rounding: Decimal) -> tuple[PointsTable, float]:
        """The table, and its worst error."""
        size = float(rounding)
        starts, points = [], []
        errors: list[float] = []
        for multiple, band in groupby(self.samples, lambda sample: round(sample[1] / size)):
            values, exact = zip(*band, strict=True)
            errors += (abs(multiple * size - number) for number in exact)
            starts.append(values[0])
            points.append(multiple * rounding)
        for earned, after in zip(points, starts[1:], strict=False):
            errors.append(abs(float(earned) - self.at(after - self.step)))
        return PointsTable(self.formula, self.name, tuple(starts), tuple(points)), max(errors)


def curve_for(formulas: Formulas, formula: Expression, reached: Sequence[Box]) -> Curve | None:
    """None unless it reads one measurement. It covers the values that can reach this case."""
    program, inputs = formulas.program, _plain_inputs(formulas, formula)
    if len(inputs) != 1 or not isinstance(program.questions[inputs[0]], Measurement):
        return None
    (name,) = inputs
    function, whole = formulas.function(formula), grid_of(program, name)
    ends = [end for box in reached for end in box.get(name) or formulas.bounds.of(name)]
    low, high = (Decimal(str(pick(ends))) for pick in (min, max))
    if not (grid := Grid.between(low, high, whole.step)):
        return None

    def at(value: Decimal) -> float:
        return float(function({name: value}))

    try:
        samples = tuple((value, at(value)) for value in grid.three_figure_values())
    except (ArithmeticError, ValueError):
        return None
    return Curve(formula, name, grid.step, at, samples)
