"""Every cell of every printed table, against the evaluator."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import chain, pairwise, product

from scoreform.crosstest.paper.text import MisprintError
from scoreform.expressions.nodes import Expression, Variable, names, to_text
from scoreform.expressions.numbers import plain
from scoreform.program.bounds import Bounds
from scoreform.program.display import Display, display_of, figure
from scoreform.program.grid import Grid
from scoreform.program.nodes import Given
from scoreform.program.program import Program
from scoreform.reference.evaluator import OPERATIONS, Evaluator, Value, number
from scoreform.targets.paper.bands import pieces
from scoreform.targets.paper.sheet import (
    Answered,
    Band,
    PointsTable,
    Probabilities,
    Prorated,
    Sheet,
    Strip,
    ValueTable,
    Within,
    names_read,
)
from scoreform.targets.paper.tables import sample
from scoreform.targets.paper.values import PRORATED_STEP, as_measurement

SLACK = Decimal("1e-9")


def check_cells(evaluator: Evaluator, decision: str, sheet: Sheet) -> int:
    """How many there are. Raises `MisprintError` at the first that is wrong."""
    cells = _Cells(evaluator, decision, sheet)
    count = sum(cells.strip(table) for table in sheet.leaves if isinstance(table, Strip))
    count += sum(map(cells.values, sheet.value_tables))
    count += _prorated(evaluator.program, sheet.total, sheet.prorated) if sheet.prorated else 0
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


def as_shown(display: Display | None, value: Value) -> Decimal | None:
    """The number that the phone's screen gives."""
    if not isinstance(value, Decimal):
        return None
    return display.rounded(value).scaleb(-2 if display.percent else 0) if display else value


def _prorated(program: Program, total: str, table: Prorated) -> int:
    rule = program.sums[total].prorated
    if not rule or ({*rule.items}, rule.up_to) != ({*table.items}, len(table.rows)):
        raise MisprintError("It is wrong about which answers may be missing.")
    for missing, row in enumerate(table.rows, 1):
        for known, cell in zip(table.sums, row, strict=False):
            exact = known * len(rule.items) / (len(rule.items) - missing)
            exact = OPERATIONS["round"](exact) if rule.rounds else exact
            if cell is not None and abs(cell - exact) > PRORATED_STEP / 2:
                raise MisprintError(f"With {missing} missing, {known} does not count as {cell}.")
    return len(table.sums) * len(table.rows)


class _Cells:
    def __init__(self, evaluator: Evaluator, decision: str, sheet: Sheet) -> None:
        self.probability = evaluator.program.decisions[decision].probability or ""
        self.evaluator, self.program, self.sheet = evaluator, evaluator.program, sheet
        self.grids = recorded_grids(evaluator, sheet)
        self.settings = {name: part.value for name, part in evaluator.program.settings.items()}

    def strip(self, strip: Strip) -> int:
        """The limit meets the condition, and the next value past it does not."""
        grid, steps = self.grids[strip.name], self._steps(strip.condition)
        onward, start = (grid.step, grid[0]) if strip.at_most else (-grid.step, grid[-1])
        count = 0
        for cell in product(*(enumerate(axis.values) for axis in strip.axes)):
            listed = zip(strip.axes, cell, strict=True)
            keys = {axis.name: sample(self.program, value) for axis, (_, value) in listed}
            if isinstance(limit := strip.limit(*(place for place, _ in cell)), str):
                continue
            expected = {start: False} if limit is None else {limit: True, limit + onward: False}
            for value, holds in expected.items():
                if holds or grid[0] <= value <= grid[-1]:
                    given = {**keys, strip.name: value}
                    found = self.evaluator.truth(strip.condition, self._values(steps, given))
                    if found is not holds:
                        raise _wrong(strip.condition, given, "holds" if holds else "fails")
            count += 1
        return count

    def values(self, table: ValueTable) -> int:
        """Each cell, and along each axis both sides of every limit, printed or not."""
        program, formula = self.program, Variable(table.name)
        display = display_of(program, table.name)
        table = replace(table, keys=())  # Those are strips, and are checked as such.
        steps, axes = self._steps(formula, names_read(table)), [*map(self._tried, table.axes)]
        inside = [
            [next((v for v in tried if band.holds({band.name: v})), tried[0]) for band in axis]
            for axis, tried in zip(table.axes, axes, strict=True)
        ]
        along = (product(*inside[:at], tried, *inside[at + 1 :]) for at, tried in enumerate(axes))
        for keys in dict.fromkeys(chain(*along)):
            given = dict(zip(names_read(table), keys, strict=True))
            exact = as_shown(display, self._values(steps, given)[table.name])
            if (printed := table.value(given)) != exact:
                raise _wrong(
                    formula, given, "is not known" if printed is None else f"is {plain(printed)}"
                )
        return len(table.cells)

    def _tried(self, axis: Sequence[Band]) -> list[Given]:
        program, name = self.program, axis[0].name
        if program.nodes[name].answers:
            return [
                answer for band in axis if isinstance(band, Answered) for answer in band.answers
            ]
        printed = [t.value for band in axis if isinstance(band, Within) for t in band.limits]
        if grid := self.grids.get(name):
            near = (grid.nearest(limit + n * grid.step) for limit in printed for n in (-1, 0, 1))
            return [*sorted({grid[0], grid[-1], *near})]
        question = program.measurements.get(name) or as_measurement(
            Bounds(program), program.nodes[name]
        )
        limits = [*printed, *(limit.value for limit in program.thresholds[name])]
        return [value for _, value in pieces(question, limits)]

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
        display = display_of(self.program, self.probability)
        steps = self._steps(Variable(self.probability))
        for value, shares in table.rows:
            for total, share in zip(table.totals, shares, strict=True):
                given = {self.sheet.total: total} | (
                    {table.setting: value} if table.setting else {}
                )
                exact = self._values(steps, given)[self.probability]
                assert isinstance(exact, Decimal)
                shown = figure(exact, display)
                if {"<": "0", ">": "100"}.get(shown[0], shown) != plain(share * 100):
                    raise _wrong(Variable(self.probability), given, f"is {plain(share * 100)}%")
        return len(table.rows) * len(table.totals)

    def _steps(self, expression: Expression, given: Sequence[str] = ()) -> list[str]:
        """The calculated values that it needs, short of what the total is made of."""
        program, wanted = self.program, set(names(expression))
        computed = (program.formulas.keys() | program.lookups.keys()) - {*given}
        for name in reversed(program.order):
            if name in wanted and name in computed:
                wanted.update(program.reads[name])
        return [name for name in program.order if name in wanted and name in computed]

    def _values(self, steps: list[str], given: Mapping[str, Value]) -> dict[str, Value]:
        values: dict[str, Value] = {**self.settings, **given}
        for name in steps:
            values[name] = self.evaluator.functions[name](values)
        return values


def _wrong(expression: Expression, given: Mapping[str, Value], claim: str) -> MisprintError:
    at = ", ".join(f"{n} = {plain(v) if isinstance(v, Decimal) else v}" for n, v in given.items())
    return MisprintError(f"A table wrongly says that '{to_text(expression)}' {claim} at {at}.")
