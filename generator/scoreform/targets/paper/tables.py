"""Look-up tables in place of formulas."""

import math
from bisect import bisect_left
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import lru_cache
from itertools import chain, groupby, pairwise, product

from scoreform.expressions.nodes import Arithmetic, Comparison, Expression, Variable
from scoreform.program.bounds import Box
from scoreform.program.grid import Grid, grid_of
from scoreform.program.nodes import FirstMatch, Given, Item, Measurement, Node
from scoreform.program.program import Program, Threshold
from scoreform.targets.paper.bands import bands_from, pieces
from scoreform.targets.paper.formulas import Curved, Formulas, Signs
from scoreform.targets.paper.sheet import PHONE, PointsTable, Strip, TableAxis, Within, within

_MOST_COLUMNS = 130
_GRID_COLUMNS, _MOST_ROWS = 22, 14
"""A grid lists round values of two measurements."""
_MOST_STEPS = 30
"""Calculated values between a table's inputs and its formula."""
_MOST_TRIED = 20_000
_RUNGS = 24
"""The values at which a trend is tried, where it cannot be proved."""

_Along = Callable[[Mapping[str, Given]], Curved]


def strip_for(formulas: Formulas, condition: Comparison) -> Strip | None:
    """None unless one measurement moves it one way only, and the rest fit columns and rows."""
    program, inputs = formulas.program, plain_inputs(formulas, condition)
    if condition.operator in ("=", "!="):
        return None
    gap = Arithmetic("-", (condition.left, condition.right))
    grids = {name: grid_of(program, name) for name in inputs if name in program.measurements}
    trends = {name: formulas.trend(gap, name) for name in grids}
    inputs.sort(key=lambda name: -len(program.nodes[name].answers or grids[name]))
    solved = next((name for name in inputs if len(trends.get(name, ())) == 1), None)
    # A table's rows hide the trend, so a measurement that is no key of it is tried instead.
    keys = {
        key
        for name in formulas.reached(gap)
        if name in program.lookups
        for key in formulas.inputs(Variable(name))
    }
    solved = solved or next(
        (
            name
            for name in grids
            if keys and name not in keys and formulas.limits_on(gap, name) is None
        ),
        None,
    )
    if solved is None:
        return None
    inputs.remove(solved)
    if (axes := _axes(formulas, gap, inputs)) is None:
        return None
    samples = [[{a.name: sample(program, v)} for v in a.values] for a in axes]
    read = [program.nodes[name] for name in formulas.reached(gap)]
    return _strip(_Task(condition, solved, axes, samples, grids, trends, read, formulas))


@dataclass(frozen=True)
class _Task:
    """All that a strip rests on. An edit on the local page leaves most strips as they were."""

    condition: Comparison
    solved: str
    axes: list[TableAxis] = field(hash=False)
    samples: list[list[dict[str, Given]]] = field(hash=False)
    grids: dict[str, Grid] = field(hash=False)
    trends: dict[str, Signs] = field(hash=False)
    read: list[Node] = field(hash=False)
    formulas: Formulas = field(compare=False)


@lru_cache(maxsize=32)
def _strip(task: _Task) -> Strip | None:
    condition, solved, axes = task.condition, task.solved, task.axes
    grids, trends = task.grids, task.trends
    holds_at, grid = task.formulas.along(condition, solved), grids[solved]
    columns, *down = task.samples or [[{}]]
    rows = [dict(ChainMap(*parts)) for parts in product(*down)]
    if len(trends[solved]) == 1:
        at_most = (1 in trends[solved]) == (condition.operator in ("<", "<="))
    else:
        cells = ({**row, **column} for row in rows for column in columns)
        if len(directions := {*chain(*(_directions(holds_at, grid, cell) for cell in cells))}) != 1:
            return None
        at_most = directions.pop()

    def limit(others: Mapping[str, Given]) -> Given | None:
        try:
            return last_to_hold(grid, holds_at(others), at_most)
        except (ArithmeticError, ValueError):
            return PHONE  # The formula is only meant for some of its inputs' values.

    limits = tuple(tuple(limit({**row, **column}) for column in columns) for row in rows)
    known = [at for at in range(len(columns)) if any(row[at] != PHONE for row in limits)]
    if not known:
        return None
    strip = Strip(condition, solved, at_most, tuple(axes), limits)
    strip = cropped(strip, slice(known[0], known[-1] + 1)) if axes and axes[0].numbers else strip
    # Between two listed values of a measurement that can turn it either way, each one is tried.
    for axis in strip.axes:
        if 0 < len(axis.numbers) < len(grids.get(axis.name, ())) and len(trends[axis.name]) > 1:
            every = Grid.between(axis.numbers[0], axis.numbers[-1], grids[axis.name].step)
            if any(other.numbers for other in axes[1:]) or len(every) * len(rows) > _MOST_TRIED:
                return None
            between = ({**row, axis.name: value} for row in rows for value in every)
            if not all(_is_right(strip, holds_at, grid, others) for others in between):
                return None
    return strip


def _directions(holds_at: _Along, grid: Grid, others: Mapping[str, Given]) -> set[bool]:
    """True where the condition is seen to stop holding as the value rises, and False to start."""
    try:
        holds = holds_at(others)
        verdicts = [holds(grid[at]) for at in (*range(0, len(grid), len(grid) // _RUNGS + 1), -1)]
    except (ArithmeticError, ValueError):
        return set()
    return {before for before, after in pairwise(verdicts) if before != after}


def _axes(formulas: Formulas, formula: Expression, inputs: Sequence[str]) -> list[TableAxis] | None:
    """Round values of up to two measurements. Then choices, and measurements that act in bands."""
    program, listed, exact = formulas.program, [], []
    for name in inputs:
        if answers := program.nodes[name].answers:
            exact.append(TableAxis(name, answers))
        elif (limits := formulas.limits_on(formula, name)) is None:
            listed.append(name)
        else:
            exact.append(TableAxis(name, tuple(_bands_at(program, name, limits))))
    rows = math.prod(len(axis.values) for axis in exact[0 if listed else 1 :])
    if len(listed) > 2 or rows > _MOST_ROWS or (len(listed) == 2 and exact):
        return None
    most = (_GRID_COLUMNS, _MOST_ROWS) if len(listed) == 2 else (_MOST_COLUMNS,)
    spread = zip(listed, most, strict=False)
    return [*(TableAxis(n, tuple(grid_of(program, n).landmarks(m))) for n, m in spread), *exact]


def _bands_at(program: Program, name: str, limits: Sequence[Decimal]) -> Iterator[Within]:
    """Cut at each of the program's own limits on the measurement that is among these."""
    own = [
        within(t)
        for t in program.thresholds[name]
        if t.value in limits and t.operator not in ("=", "!=")
    ]
    points = {t.value for t in program.thresholds[name] if t.operator in ("=", "!=")}
    points |= {*limits} - {limit.value for test in own for limit in test.limits}

    def side(piece: tuple[Threshold, Decimal]) -> list[object]:
        value = piece[1]
        return [*(test.holds({name: value}) for test in own), *(value.compare(p) for p in points)]

    runs = groupby(pieces(program.measurements[name], limits), side)
    return bands_from(program.measurements[name], [next(run)[0] for _, run in runs])


def sample(program: Program, listed: Given | Within) -> Given:
    """A value that stands for a band."""
    if not isinstance(listed, Within):
        return listed
    cut = pieces(program.measurements[listed.name], [limit.value for limit in listed.limits])
    return next(value for _, value in cut if listed.holds({listed.name: value}))


def cropped(strip: Strip, columns: slice) -> Strip:
    across, *down = strip.axes
    axes = (replace(across, values=across.values[columns]), *down)
    return replace(strip, axes=axes, limits=tuple(row[columns] for row in strip.limits))


def _is_right(strip: Strip, holds_at: _Along, grid: Grid, keys: Mapping[str, Given]) -> bool:
    """Whether the condition agrees with the two neighbours, wherever they agree."""
    places = product(*(axis.places(keys[axis.name]) for axis in strip.axes))
    limits = [strip.limit(*place) for place in places]
    if PHONE in limits:
        return True
    onward = grid.step if strip.at_most else -grid.step
    before = grid[0 if strip.at_most else -1] - onward
    ends = sorted(
        (n if isinstance(n, Decimal) else before for n in limits), key=lambda n: n / onward
    )
    tried = {ends[0]: True, ends[-1] + onward: False}
    try:
        holds = holds_at(keys)
        return all(
            holds(value) == expected
            for value, expected in tried.items()
            if grid[0] <= value <= grid[-1]
        )
    except (ArithmeticError, ValueError):
        return False


def last_to_hold(
    values: Grid | Sequence[Decimal], holds: Callable[[Decimal], bool], going_up: bool
) -> Decimal | None:
    """Going up from the lowest value, or down from the highest. None if the first fails."""
    turn = bisect_left(values, True, key=lambda value: holds(value) != going_up)
    place = turn - 1 if going_up else turn
    return values[place] if 0 <= place < len(values) else None


def plain_inputs(formulas: Formulas, expression: Expression) -> list[str]:
    """Its questions, provided that it is unknown exactly when one of them is. Otherwise none."""
    program, inputs = formulas.program, formulas.inputs(expression)
    between = [name for name in formulas.reached(expression) if name in program.formulas]
    if program.sums.keys() & inputs or len(between) > _MOST_STEPS:
        return []

    def may_get_by(node: FirstMatch) -> bool:
        if program.uncertain.isdisjoint(node.reads):
            return False
        needed = program.uncertain.intersection(formulas.inputs(Variable(node.name)))
        cases = (formulas.inputs(formula) for _, formula in node.branches)
        return isinstance(node, Item) or bool(node.answers) or not all(map(needed.issubset, cases))

    return [] if any(may_get_by(program.formulas[name]) for name in between) else inputs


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
        return (high - low) / self.step < _MOST_COLUMNS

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
    program, inputs = formulas.program, plain_inputs(formulas, formula)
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
    if any(math.isnan(points) for _, points in samples):
        return None
    return Curve(formula, name, grid.step, at, samples)
