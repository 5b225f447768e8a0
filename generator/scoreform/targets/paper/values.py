"""Tables of the numbers that a nurse looks up: doses, limits by age, and risks."""

import math
from collections.abc import Sequence
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal
from itertools import groupby, product

from scoreform.expressions.nodes import COMPARED_PLACES, Variable
from scoreform.expressions.numbers import Span
from scoreform.program.bounds import Bounds
from scoreform.program.display import Display
from scoreform.program.grid import grid_of
from scoreform.program.nodes import Given, Measurement, Node
from scoreform.program.program import Program, Threshold
from scoreform.targets.paper.bands import as_counted, bands_from, pieces
from scoreform.targets.paper.formulas import Formulas
from scoreform.targets.paper.sheet import (
    Answered,
    Band,
    Prorated,
    SheetItem,
    ValueTable,
    Within,
    fixed_points,
)

_MOST_TRIED = 60_000
_MOST_CELLS, _MOST_BANDS = 3_000, 60
_MOST_SUMS = 64
PRORATED_STEP = Decimal("0.01")

_Cells = dict[tuple[int, ...], Decimal | None]


def value_table(formulas: Formulas, name: str, display: Display | None) -> ValueTable | None:
    """None if it would be too large. Neighbours with the same numbers become one band."""
    program, formula = formulas.program, Variable(name)
    inputs = formulas.inputs(formula)
    if name not in formulas.computed or not inputs or program.sums.keys() & inputs:
        return None
    # The choices run across the top with the last measurement, and the others run down the side.
    down = [read for read in inputs if read in program.measurements]
    down = down[:-1] if len(inputs) > 2 else []
    inputs.sort(key=lambda read: (read not in down, read in program.measurements))
    tried = [_tried(formulas, name, read) for read in inputs]
    if program.nodes[name].answers or math.prod(map(len, tried)) > _MOST_TRIED:
        return None
    function = formulas.function(formula)

    def cell(values: Sequence[Given]) -> Decimal | None:
        try:
            number = function(dict(zip(inputs, values, strict=True)))
        except (ArithmeticError, ValueError):
            return None
        return None if math.isnan(number) else shown(Decimal(f"{number:.12f}"), display)

    samples = product(*([value for _, value in axis] for axis in tried))
    cells = dict(
        zip(product(*(range(len(axis)) for axis in tried)), map(cell, samples), strict=True)
    )
    kept = [_bands(program, read, tried[at], cells, at) for at, read in enumerate(inputs)]
    if math.prod(map(len, kept)) > _MOST_CELLS or not all(0 < len(k) <= _MOST_BANDS for k in kept):
        return None
    listed = tuple(cells[place] for place in product(*kept))
    if display and display.percent and {0, 1} & {*listed}:
        return None  # No estimate is shown as nil or as certain.
    return ValueTable(name, tuple(tuple(axis.values()) for axis in kept), listed)


def closed(program: Program, table: ValueTable) -> ValueTable:
    """With no open band, since nothing on paper refuses a weight that the phone would."""

    def bounded(band: Band) -> Band:
        if isinstance(band, Answered) or not (question := program.measurements.get(band.name)):
            return band
        low, high = question.range
        lowest = Threshold(band.name, ">=", low) if low or not band.upper else None
        highest = Threshold(band.name, "<=", high)
        return as_counted(question, Within(band.name, band.lower or lowest, band.upper or highest))

    return replace(table, axes=tuple(tuple(map(bounded, axis)) for axis in table.axes))


def as_measurement(bounds: Bounds, node: Node) -> Measurement:
    """A calculated value as if it were measured."""
    low, high = bounds.of(node.name)
    span = Span(Decimal(math.floor(low)), Decimal(math.ceil(high)))
    return Measurement(name=node.name, label=node.label, ask="", range=span, other_units={})


def shown(number: Decimal, display: Display | None) -> Decimal:
    if display is None:
        return round(number, COMPARED_PLACES)
    return display.rounded(number).scaleb(-2 if display.percent else 0)


def stepped_inputs(formulas: Formulas, table: ValueTable) -> list[str]:
    """The measurements for which it holds only at the precision that they are recorded in."""
    measured = (axis[0].name for axis in table.axes if not isinstance(axis[0], Answered))
    measured = (name for name in measured if name in formulas.program.measurements)
    return [name for name in measured if formulas.limits_on(Variable(table.name), name) is None]


def _tried(formulas: Formulas, name: str, read: str) -> list[tuple[Threshold | None, Given]]:
    """Values of an input, each with where the stretch that it stands for starts."""
    program = formulas.program
    if answers := program.nodes[read].answers:
        return [(None, answer) for answer in answers]
    if (limits := formulas.limits_on(Variable(name), read)) is not None:
        return [*pieces(program.measurements[read], limits)]
    if len(grid := grid_of(program, read)) > _MOST_TRIED:
        return []
    return [(Threshold(read, ">=", value), value) for value in grid]


def _bands(
    program: Program,
    name: str,
    tried: Sequence[tuple[Threshold | None, Given]],
    cells: _Cells,
    axis: int,
) -> dict[int, Band]:
    """Each by the place of its first value. A band without any number is left out."""
    if name not in program.measurements:
        return {at: Answered(name, (str(answer),)) for at, (_, answer) in enumerate(tried)}
    slices: list[list[Decimal | None]] = [[] for _ in tried]
    for place, number in cells.items():
        slices[place[axis]].append(number)
    firsts = [next(run) for _, run in groupby(range(len(tried)), slices.__getitem__)]
    starts = [start for at in firsts if (start := tried[at][0])]
    bands = zip(firsts, bands_from(program.measurements[name], starts), strict=False)
    return {at: band for at, band in bands if any(number is not None for number in slices[at])}


def prorated(program: Program, items: Sequence[SheetItem]) -> Prorated | None:
    total = program.sums.get(program.decision.total or "")
    if not (total and (rule := total.prorated)):
        return None
    earned = [fixed_points(item) for item in items if item.name in rule.items]
    most = sorted(max(points, default=0) for points in earned)
    are_whole = all(points and all(n >= 0 and not n % 1 for n in points) for points in earned)
    if not are_whole or sum(most[1:]) >= _MOST_SUMS:
        return Prorated(rule.items, (), ((),) * rule.up_to)
    sums, step = [*map(Decimal, range(int(sum(most[1:])) + 1))], 1 if rule.rounds else PRORATED_STEP

    def counts_as(known: Decimal, missing: int) -> Decimal | None:
        scaled = known * len(earned) / (len(earned) - missing)
        return scaled.quantize(step, ROUND_HALF_UP) if known <= sum(most[missing:]) else None

    rows = (tuple(counts_as(n, missing) for n in sums) for missing in range(1, rule.up_to + 1))
    return Prorated(rule.items, tuple(sums), tuple(rows))
