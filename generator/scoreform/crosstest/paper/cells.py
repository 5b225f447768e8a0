"""Every cell of every printed table, against the evaluator."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from itertools import pairwise, product

from scoreform.crosstest.paper.text import MisprintError
from scoreform.expressions.nodes import PROBABILITY, TOTAL, Expression, Variable, names, to_text
from scoreform.expressions.numbers import plain
from scoreform.expressions.types import NO, YES
from scoreform.program.display import display_of, figure
from scoreform.program.grid import Grid
from scoreform.reference.evaluator import Evaluator, Value, number
from scoreform.targets.paper.sheet import PointsTable, Probabilities, Sheet, Strip

SLACK = Decimal("1e-9")


def check_cells(evaluator: Evaluator, sheet: Sheet) -> int:
    """How many there are. Raises `MisprintError` at the first that is wrong."""
    cells = _Cells(evaluator, sheet)
    count = sum(cells.strip(table) for table in sheet.tables if isinstance(table, Strip))
    error = Decimal(0)
    for item in sheet.items:
        tables = [line.points for line in item.lines if isinstance(line.points, PointsTable)]
        for_all = item.lines[0].test is None
        error += max((off for table in tables for off in cells.errors(table, for_all)), default=0)
        count += sum(len(table.starts) for table in tables)
    if error > (sheet.rounding.error if sheet.rounding else SLACK):
        raise MisprintError(f"The points tables can be out by {error:.3f}, more than is stated.")
    return count + (cells.probabilities(sheet.probabilities) if sheet.probabilities else 0)


def recorded_grids(evaluator: Evaluator, sheet: Sheet) -> dict[str, Grid]:
    questions = evaluator.program.measurements
    return {name: Grid.between(*questions[name].range, step) for name, step in sheet.precision}


class _Cells:
    def __init__(self, evaluator: Evaluator, sheet: Sheet) -> None:
        self.evaluator, self.program, self.sheet = evaluator, evaluator.program, sheet
        self.grids = recorded_grids(evaluator, sheet)
        self.settings = {name: part.value for name, part in evaluator.program.settings.items()}

    def strip(self, strip: Strip) -> int:
        """The limit meets the condition, and the next value past it does not."""
        grid, steps = self.grids[strip.name], self._steps(strip.condition)
        onward, start = (grid.step, grid[0]) if strip.at_most else (-grid.step, grid[-1])
        count = 0
        for cell in product(*(enumerate(axis.values) for axis in strip.axes)):
            keys = {axis.name: value for axis, (_, value) in zip(strip.axes, cell, strict=True)}
            limit = strip.limit(*(place for place, _ in cell))
            expected = {start: False} if limit is None else {limit: True, limit + onward: False}
            for value, holds in expected.items():
                if holds or grid[0] <= value <= grid[-1]:
                    given = {**keys, strip.name: value}
                    found = self.evaluator.truth(strip.condition, self._values(steps, given))
                    if found is not holds:
                        raise _wrong(strip.condition, given, "holds" if holds else "fails")
            count += 1
        return count

    def errors(self, table: PointsTable, for_all: bool) -> Iterator[Decimal]:
        """At both ends of each band. Its first value must round to the points printed.

        The last band runs to the top of the range only if the table is for all.
        """
        grid, steps = self.grids[table.name], self._steps(table.formula)
        half = self.sheet.rounding.step / 2 if self.sheet.rounding else 0
        bands = pairwise([*table.starts, (grid[-1] if for_all else table.starts[-1]) + grid.step])
        for (start, after), points in zip(bands, table.points, strict=True):
            for value in {start, after - grid.step}:
                exact = number(table.formula, self._values(steps, {table.name: value}))
                if exact is None or (value == start and abs(exact - points) > half + SLACK):
                    raise _wrong(table.formula, {table.name: value}, f"is {plain(points)}")
                yield abs(exact - points)

    def probabilities(self, table: Probabilities) -> int:
        display = display_of(self.program, PROBABILITY)
        steps = self._steps(Variable(PROBABILITY))
        for value, shares in table.rows:
            for total, share in zip(table.totals, shares, strict=True):
                given = {TOTAL: total} | ({table.setting: value} if table.setting else {})
                exact = self._values(steps, given)[PROBABILITY]
                assert isinstance(exact, Decimal)
                shown = figure(exact, display)
                if {"<": "0", ">": "100"}.get(shown[0], shown) != plain(share * 100):
                    raise _wrong(Variable(PROBABILITY), given, f"is {plain(share * 100)}%")
        return len(table.rows) * len(table.totals)

    def _steps(self, expression: Expression) -> list[str]:
        """The calculated values that it needs, short of what the total is made of."""
        program, wanted = self.program, set(names(expression))
        for name in reversed(program.order):
            if name in wanted and name in program.formulas:
                wanted.update(program.reads[name])
        return [name for name in program.order if name in wanted and name in program.formulas]

    def _values(self, steps: list[str], given: Mapping[str, Value]) -> dict[str, Value]:
        values: dict[str, Value] = {**self.settings, **given}
        for name in steps:
            branches = self.program.formulas[name].branches
            formula = branches[next(self.evaluator.possible(branches, values))[0]].then
            if self.program.nodes[name].answers:
                values[name] = YES if self.evaluator.truth(formula, values) else NO
            else:
                values[name] = number(formula, values)
        return values


def _wrong(expression: Expression, given: Mapping[str, Value], claim: str) -> MisprintError:
    at = ", ".join(f"{n} = {plain(v) if isinstance(v, Decimal) else v}" for n, v in given.items())
    return MisprintError(f"A table wrongly says that '{to_text(expression)}' {claim} at {at}.")
